// How a warp moves a span of one row, of which each lane owns `Pixels` pixels.
//
// Lanes whose share is 16 aligned bytes or fewer access global memory directly. Otherwise the span is
// staged in shared memory, so that global accesses are contiguous, aligned 16-byte chunks whatever the
// pixel size and the address. The ragged bytes before the first chunk and after the last go one a lane.

// A span's bytes, counted from the 16-byte boundary at or before its start.
template <int Alignment>
struct Chunks {
  int skew, end;

  INLINE Chunks() = default;
  INLINE Chunks(const u8* start, int bytes)
      : skew(Alignment == 16 ? 0 : int(reinterpret_cast<i64>(start)) & 15), end(skew + bytes) {}

  // The offset of this lane's chunk number k, and whether all of that chunk is in the span.
  INLINE static int offset(int k) { return 16 * (32 * k + lane()); }
  INLINE bool whole(int k) const { return (k > 0 || offset(k) >= skew) && offset(k) + 16 <= end; }

  // The offset of this lane's ragged byte, or -1.
  INLINE int ragged() const {
    const int at = lane() < 16 ? lane() : (end & ~15) + lane() - 16;
    const bool mine = lane() < 16 ? skew > 0 && at >= skew : (end & ~15) >= skew;
    return mine && at < end ? at : -1;
  }
};

// `Words` words of shared memory from `skew` bytes, 0 to 15, past `from`. The skew is the same for the
// whole warp, so the switch does not diverge. It reads up to 16 bytes too many.
template <int Words, int Alignment>
INLINE void read_skewed(const u8* from, int skew, u32* to) {
  constexpr int access = widest(4 * Words, 16);
  if constexpr (Alignment == 16) {
    UNROLL for (int at = 0; at < 4 * Words; at += access) load<access>(from + at, to + at / 4);
  } else {
    u32 wide[Words + access / 4];
    UNROLL for (int at = 0; at <= 4 * Words; at += access)
        load<access>(from + (skew & -access) + at, wide + at / 4);
    const auto take = [&](int word) {
      UNROLL for (int i = 0; i < Words; ++i) {
        const int low = word % (access / 4) + i;
        to[i] = Alignment == 4 ? wide[low] : __funnelshift_r(wide[low], wide[low + 1], 8 * skew);
      }
    };
    switch (skew % access / 4) {
      case 0: take(0); break;
      case 1: take(1); break;
      case 2: take(2); break;
      default: take(3); break;
    }
  }
}

template <class P, int Pixels, bool = P::staged>
struct SpanReader : DirectReader<P, Pixels> {
  INLINE void start(const u8* span, int pixels) {
    this->fetch(span + lane() * this->bytes, pixels - lane() * Pixels);
  }
  INLINE void finish(u8*) {}
};

template <class P, int Pixels>
struct SpanReader<P, Pixels, true> : P {
  static constexpr int bytes = Pixels * P::pixel_bytes, chunks_a_lane = ceil_div(bytes, 16);
  Chunks<P::alignment> chunks;
  u32 run[4 * chunks_a_lane], loose;

  // Starts the loads of a span that has `pixels` pixels, or more, or none.
  INLINE void start(const u8* span, int pixels) {
    chunks = {span, min(pixels, 32 * Pixels) * P::pixel_bytes};
    span -= chunks.skew;
    UNROLL for (int k = 0; k < chunks_a_lane; ++k) {
      if (chunks.whole(k)) load<16>(span + chunks.offset(k), run + 4 * k);
    }
    if (chunks.ragged() >= 0) loose = span[chunks.ragged()];
  }

  INLINE void finish(u8* stage) {
    __syncwarp();
    UNROLL for (int k = 0; k < chunks_a_lane; ++k) {
      if (chunks.whole(k)) store<16>(stage + chunks.offset(k), run + 4 * k);
    }
    if (chunks.ragged() >= 0) stage[chunks.ragged()] = u8(loose);
    __syncwarp();
    read_skewed<bytes / 4, P::alignment>(stage + lane() * bytes, chunks.skew, run);
  }

  INLINE u32 sample(int i) const { return sample_of<P::sample_bytes, 4>(run, i); }
};

// `finish` stores a span that has `pixels` pixels, or more, or none. `finish_whole` takes one that ends
// with a lane, and in which this lane has place number `share`, if that lies inside it.
template <class P, int Pixels, bool = P::staged>
struct SpanWriter : DirectWriter<P, Pixels> {
  static constexpr int bytes = Pixels * P::pixel_bytes;

  INLINE void finish(u8* span, int pixels, u8*) const { this->put(span + lane() * bytes, pixels - lane() * Pixels); }
  INLINE void finish_whole(u8* span, int pixels, int share, u8*) const {
    if (u32(share * Pixels) < u32(pixels)) this->put(span + share * bytes, Pixels);
  }
};

template <class P, int Pixels>
struct SpanWriter<P, Pixels, true> : DirectWriter<Port<P::sample_bytes, P::samples, 16>, Pixels> {
  static constexpr int bytes = Pixels * P::pixel_bytes;

  INLINE void finish(u8* span, int pixels, u8* stage) const { finish_whole(span, min(pixels, 32 * Pixels), lane(), stage); }

  INLINE void finish_whole(u8* span, int pixels, int share, u8* stage) const {
    // The span starts 16 bytes in, so that its first chunk can start before it.
    __syncwarp();
    if (share >= 0) this->put(stage + 16 + share * bytes, Pixels);
    __syncwarp();
    const Chunks<P::alignment> chunks(span, pixels * P::pixel_bytes);
    span -= chunks.skew;
    const int back = 16 - chunks.skew;
    UNROLL for (int k = 0; k < ceil_div(bytes, 16); ++k) {
      if (!chunks.whole(k)) continue;
      u32 chunk[4];
      read_skewed<4, P::alignment>(stage + (back & 16) + chunks.offset(k), back & 15, chunk);
      store<16>(span + chunks.offset(k), chunk);
    }
    if (chunks.ragged() >= 0) span[chunks.ragged()] = stage[back + chunks.ragged()];
  }
};

// A warp's own shared memory, which its ports use in turn.
template <int Bytes>
INLINE u8* warp_stage() {
  return shared_memory() + (threadIdx.y * blockDim.x + threadIdx.x) / 32 * Bytes;
}
