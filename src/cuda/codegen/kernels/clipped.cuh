// Stores a warp's pixels, of which each lane has `Pixels` side by side, and each row takes `Lanes` lanes.
template <class P, int Pixels, int Lanes>
struct ClippedWriter : LaneWriter<P, Pixels> {
  static constexpr int bytes = Pixels * P::pixel_bytes;

  // Only so many rows from `corner` on exist, and of those only the columns from `begin` up to `end`.
  INLINE void finish(u8* corner, i64 pitch, int begin, int end, int rows, u8* stage) const {
    const int row = lane() / Lanes, share = lane() % Lanes;
    u8* const own = corner + row * pitch + share * bytes;
    if (begin > 0 || end < Lanes * Pixels) {
      constexpr int grain = widest(P::pixel_bytes, P::alignment);
#pragma unroll
      for (int at = 0; at < bytes; at += grain) {
        const int column = share * Pixels + at / P::pixel_bytes;
        if (row < rows && column >= begin && column < end) this->template put_one<grain>(own, at);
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
