// How the lanes of a filter move their pixels at any alignment, without shared memory.

// Whether a lane's pixels are whole words that may lie at any byte.
template <class P, int Pixels>
constexpr bool is_shifted = P::alignment < 4 && Pixels * P::pixel_bytes % 4 == 0;

template <class P, int Pixels, bool = is_shifted<P, Pixels>>
struct LaneReader : DirectReader<P, Pixels> {};

// Loads the aligned words that hold the pixels, and so up to 4 bytes on either side of them.
template <class P, int Pixels>
struct LaneReader<P, Pixels, true> : P {
  static constexpr int words = Pixels * P::pixel_bytes / 4;
  u32 run[words + 1];
  int skew;

  INLINE void fetch(const u8* from) {
    skew = int(reinterpret_cast<i64>(from)) & 3;
#pragma unroll
    for (int i = 0; i <= words; ++i) load<4>(from - skew + 4 * i, run + i);
  }

  INLINE u32 word(int i) const { return __funnelshift_r(run[i], run[i + 1], 8 * skew); }

  INLINE Sample sample(int i) const {
    constexpr int each = 4 / P::sample_bytes;
    const u32 own = word(i / each);
    return sample_of<P::sample_bytes, 4>(&own, i % each);
  }
};

// Readers of a lane's columns in one row. They start at the first column or, at an edge, where the border
// decides each column, at the row.
template <int Pixels, bool AtEdge>
struct Columns {
  template <class P>
  struct Reader : LaneReader<P, Pixels> {
    INLINE void start(const u8* from, const int*) { this->fetch(from); }
  };
};

template <int Pixels>
struct Columns<Pixels, true> {
  template <class P>
  struct Reader : P {
    DirectReader<P, 1> pixels[Pixels];

    INLINE void start(const u8* row, const int* columns) {
#pragma unroll
      for (int p = 0; p < Pixels; ++p) pixels[p].fetch(row + i64(columns[p]) * P::pixel_bytes);
    }
    INLINE Sample sample(int i) const { return pixels[i / P::samples].sample(i % P::samples); }
  };
};

// `finish` stores share number `share` of a span, if the span's `shares` include it.
template <class P, int Pixels, bool = is_shifted<P, Pixels>>
struct LaneWriter : DirectWriter<P, Pixels> {
  INLINE void finish(u8* to, int share, int shares) const {
    if (u32(share) < u32(shares)) this->put(to, Pixels);
  }
};

// Stores aligned words, the first of which starts with the last bytes of the lane before. Only the two
// ends of the span go as bytes.
template <class P, int Pixels>
struct LaneWriter<P, Pixels, true> : DirectWriter<P, Pixels> {
  static constexpr int words = Pixels * P::pixel_bytes / 4;

  INLINE void finish(u8* to, int share, int shares) const {
    u32 run[1 + words];
#pragma unroll
    for (int i = 0; i < words; ++i) run[1 + i] = this->template packed<4>(i);
    run[0] = as_int(__shfl_up_sync(~0u, as_float(run[words]), 1));
    if (u32(share) >= u32(shares)) return;
    const int skew = int(reinterpret_cast<i64>(to)) & 3;
#pragma unroll
    for (int i = 0; i < words; ++i) {
      const u32 word = __funnelshift_l(run[i], run[i + 1], 8 * skew);
      if (i > 0 || share > 0 || skew == 0) store<4>(to - skew + 4 * i, &word);
    }
#pragma unroll
    for (int b = 1; b < 4; ++b) {
      if (share == 0 && skew > 0 && skew + b <= 4) to[b - 1] = u8(run[1] >> 8 * (b - 1));
      if (share == shares - 1 && b <= skew) to[4 * words - b] = u8(run[words] >> 8 * (4 - b));
    }
  }
};
