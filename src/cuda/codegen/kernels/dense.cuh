// A kernel without a filter, on aligned images that are one unbroken run of pixels. On a small image
// every instruction before the first load shows in the time, and this has no rows or batch to index.

template <class Program, class Config>
struct Dense {
  template <int Pixels>
  struct Move {
    template <class P>
    using Reader = DirectReader<P, Pixels>;
    template <class P>
    using Writer = DirectWriter<P, Pixels>;

    INLINE static void at(const auto& args, i64 x) {
      typename Config::Inputs::template With<Reader> readers;
      typename Config::Outputs::template With<Writer> writers;
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(args.planes[plane].data + x * reader.pixel_bytes);
      });
#pragma unroll
      for (int p = 0; p < Pixels; ++p) {
        u32 in[Config::Inputs::samples], out[Config::Outputs::samples];
        unpack(readers, p, in);
        Program::head(args, in, 0, 0, out);
        repack(writers, p, out);
      }
      writers.each([&](auto& writer, int plane, int) {
        writer.put(args.planes[Config::Inputs::planes + plane].data + x * writer.pixel_bytes, Pixels);
      });
    }
  };

  // The pixels after the last whole share go one a lane, to a warp of their own.
  INLINE static void run(const auto& args) {
    const u32 thread = blockIdx.x * blockDim.x + threadIdx.x, shares = args.frame.whole_shares;
    if (__builtin_expect(thread < shares, true))
      return Move<Config::pixels>::at(args, i64(thread) * Config::pixels);
    const u32 rest = thread - (shares + 31) / 32 * 32;
    if (rest < args.frame.width) Move<1>::at(args, i64(shares) * Config::pixels + rest);
  }
};
