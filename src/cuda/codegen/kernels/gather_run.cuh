// Like `gather`, in a run of `Pixels` that the program loads. Where that takes fewer loads, it reads the
// aligned words that hold them, and so up to 3 bytes on either side.
template <class P, int Pixels>
INLINE u32 gather_in_run(const auto& args, int plane, u32 x, u32 y, int sample) {
  constexpr int bytes = Pixels * P::pixel_bytes, last = (bytes + 2) / 4;
  if constexpr (last + 1 >= bytes / widest(P::pixel_bytes, most(P::alignment, 1))) {
    return gather<P>(args, plane, x, y, sample);
  } else {
    const u8* const start = pixel_at<P>(args, plane, x, y);
    const u32 skew = u32(reinterpret_cast<i64>(start)) & 3;
    const auto word = [&](int i) {
      u32 bits = 0;
      if (i <= last) load<4, true>(start - skew + (i < last ? 4 * i : (skew + bytes - 1) & -4), &bits);
      return bits;
    };
    const int at = sample * P::sample_bytes;
    const u32 own = __funnelshift_r(word(at / 4), word(at / 4 + 1), 8 * skew);
    if constexpr (P::sample_bytes == 4) return own;
    return __byte_perm(own, 0, P::sample_bytes == 1 ? 0x4440 + at % 4 : 0x4410 + 0x11 * (at % 4));
  }
}
