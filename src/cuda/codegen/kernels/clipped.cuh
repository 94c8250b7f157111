// Stores a warp's pixels, of which each lane has `Pixels` side by side, and each row takes `Lanes` lanes.
template <class P, int Pixels, int Lanes>
struct ClippedWriter : LaneWriter<P, Pixels> {
  static constexpr int bytes = Pixels * P::pixel_bytes;

  // The last may be only partly the lane's.
  INLINE u32 word(int i) const {
    if (4 * i + 4 <= bytes) return this->template packed<4>(i);
    u32 result = 0;
#pragma unroll
    for (int at = 4 * i; at < bytes; ++at) result |= (this->template packed<1>(at) & 0xFF) << 8 * (at % 4);
    return result;
  }

  // Only so many rows from `corner` on exist, and of those only the columns from `begin` up to `end`.
  INLINE void finish(u8* corner, i64 pitch, int begin, int end, int rows, u8* stage) const {
    const int row = lane() / Lanes, share = lane() % Lanes;
    u8* const own = corner + row * pitch + share * bytes;
    if (begin > 0 || end < Lanes * Pixels) {
      constexpr int grain = widest(P::pixel_bytes, least(P::alignment, 4));
      constexpr int words = ceil_div(bytes, 4);
      u32 run[words + 1] = {};
#pragma unroll
      for (int i = 0; i < words; ++i) run[i] = word(i);
#pragma unroll 1
      for (int at = 0; at < bytes && row < rows; at += grain) {
        const int column = share * Pixels + at / P::pixel_bytes;
        if (column >= begin && column < end) store<grain>(own + at, run);
#pragma unroll
        for (int i = 0; i < words; ++i)
          run[i] = grain == 4 ? run[i + 1] : __funnelshift_r(run[i], run[i + 1], 8 * grain);
      }
    } else if constexpr (P::staged) {
      constexpr int chunks = Lanes * bytes / 16;  // To a row.
      __syncwarp();
      this->put(stage + lane() * bytes, Pixels);
      __syncwarp();
#pragma unroll
      for (int first = 0; first < 2 * bytes; first += 32) {
        const u32 i = first + lane();
        if (i >= 2 * bytes || int(i / chunks) >= rows) continue;
        u32 chunk[4];
        load<16>(stage + 16 * i, chunk);
        store<16>(corner + i / chunks * pitch + i % chunks * 16, chunk);
      }
    } else {
      LaneWriter<P, Pixels>::finish(own, share, row < rows ? Lanes : 0);
    }
  }
};
