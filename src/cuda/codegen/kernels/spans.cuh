// How a warp moves a span of one row, of which each lane owns `Pixels` pixels.
//
// Each lane accesses its own pixels, unless the port is staged in shared memory. Then global accesses
// are consecutive, aligned 16-byte chunks, whatever the address and the size of a pixel. The ragged bytes
// before the first chunk and after the last go one a lane.

// A span's bytes, counted from the 16-byte boundary at or before its start.
struct Chunks {
  int skew, end;

  INLINE Chunks() = default;
  INLINE Chunks(const u8* start, int bytes)
      : skew(int(reinterpret_cast<i64>(start)) & 15), end(skew + bytes) {}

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
  u32 wide[Words + access / 4];
#pragma unroll
  for (int at = 0; at <= 4 * Words; at += access) load<access>(from + (skew & -access) + at, wide + at / 4);
  const auto take = [&](int word) {
#pragma unroll
    for (int i = 0; i < Words; ++i) {
      const int low = word % (access / 4) + i;
      to[i] = Alignment >= 4 ? wide[low] : __funnelshift_r(wide[low], wide[low + 1], 8 * skew);
    }
  };
  switch (skew % access / 4) {
    case 0: take(0); break;
    case 1: take(1); break;
    case 2: take(2); break;
    default: take(3); break;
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
  Chunks chunks;
  u32 run[4 * chunks_a_lane], loose;

  // Starts the loads of a span that has `pixels` pixels, or more, or none.
  INLINE void start(const u8* span, int pixels) {
    chunks = {span, min(pixels, 32 * Pixels) * P::pixel_bytes};
    span -= chunks.skew;
#pragma unroll
    for (int k = 0; k < chunks_a_lane; ++k) {
      if (chunks.whole(k)) load<16>(span + chunks.offset(k), run + 4 * k);
    }
    if (chunks.ragged() >= 0) loose = span[chunks.ragged()];
  }

  INLINE void finish(u8* stage) {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < chunks_a_lane; ++k) {
      if (chunks.whole(k)) store<16>(stage + chunks.offset(k), run + 4 * k);
    }
    if (chunks.ragged() >= 0) stage[chunks.ragged()] = u8(loose);
    __syncwarp();
    read_skewed<bytes / 4, P::alignment>(stage + lane() * bytes, chunks.skew, run);
  }

  INLINE Sample sample(int i) const { return sample_of<P::sample_bytes, 4>(run, i); }
};

// `finish` stores a span that has `pixels` pixels, or more, or none.
template <class P, int Pixels, bool = P::staged>
struct SpanWriter : DirectWriter<P, Pixels> {
  INLINE void finish(u8* span, int pixels, u8*) const {
    this->put(span + lane() * Pixels * P::pixel_bytes, pixels - lane() * Pixels);
  }
};

template <class P, int Pixels>
struct SpanWriter<P, Pixels, true> : DirectWriter<Port<P::sample_bytes, P::samples, 16>, Pixels> {
  static constexpr int bytes = Pixels * P::pixel_bytes;

  INLINE void finish(u8* span, int pixels, u8* stage) const {
    // The span starts 16 bytes in, so that its first chunk can start before it.
    __syncwarp();
    this->put(stage + 16 + lane() * bytes, Pixels);
    __syncwarp();
    const Chunks chunks(span, min(pixels, 32 * Pixels) * P::pixel_bytes);
    span -= chunks.skew;
    const int back = 16 - chunks.skew;
#pragma unroll
    for (int k = 0; k < ceil_div(bytes, 16); ++k) {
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
