// A kernel without a filter. Each warp takes Config::depth consecutive spans of one row, and starts all of
// their loads before it uses any. It stores only pixels that it has loaded, so it can work in place.
// Its planes start at the first pixel that it makes.

template <class Program, class Config>
struct Pointwise {
  static constexpr int span = 32 * Config::pixels;
  template <class P>
  using Reader = SpanReader<P, Config::pixels>;
  template <class P>
  using Writer = SpanWriter<P, Config::pixels>;

  INLINE static void make(const auto& args, u32 warp, u32 y) {
    const i64 x = i64(warp) * (span * Config::depth);
    const int pixels = warp == args.frame.whole_shares ? args.frame.width : span * Config::depth;
    if (pixels == 0) return;
    u8* const stage = warp_stage<Config::stage_bytes>();

    typename Config::Inputs::template With<Reader> readers[Config::depth];
#pragma unroll
    for (int k = 0; k < Config::depth; ++k) {
      readers[k].each([&](auto& reader, int plane, int) {
        reader.start(args.row(plane, y) + (x + k * span) * reader.pixel_bytes, pixels - k * span);
      });
    }

#pragma unroll
    for (int k = 0; k < Config::depth; ++k) {
      readers[k].each([&](auto& reader, int, int) { reader.finish(stage); });
      typename Config::Outputs::template With<Writer> writers;
#pragma unroll
      for (int p = 0; p < Config::pixels; ++p) {
        u32 in[Config::Inputs::samples], out[Config::Outputs::samples];
        unpack(readers[k], p, in);
        // A program may load by its position, so lanes past the row's end repeat the last.
        const u32 column = u32(x) + min(k * span + lane() * Config::pixels + p, pixels - 1);
        Program::head(args, in, args.frame.left + column, args.frame.top + y, out);
        repack(writers, p, out);
      }
      writers.each([&](auto& writer, int plane, int) {
        u8* const row = args.row(Config::Inputs::planes + plane, y);
        writer.finish(row + (x + k * span) * writer.pixel_bytes, pixels - k * span, stage);
      });
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    if constexpr (Config::strides) {
      for (u32 y = warp_row(frame); y < frame.height; y += gridDim.y * blockDim.y) {
        for (u32 warp = warp_column(); warp <= frame.whole_shares; warp += gridDim.x * blockDim.x / 32)
          make(args, warp, y);
      }
    } else if (warp_column() <= frame.whole_shares && warp_row(frame) < frame.height) {
      make(args, warp_column(), warp_row(frame));
    }
  }
};
