// A kernel whose loads follow its rows, forwards or backwards, as under a flip. A lane makes a run of pixels,
// and loads their sources together as words. Its planes start at the first pixel that it makes.
template <class Program, class Config>
struct Runs {
  static constexpr int pixels = Config::pixels, samples = Config::Outputs::samples;

  template <class P>
  using Writer = SpanWriter<P, pixels>;

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int start = blockIdx.x * Config::columns, x = start + lane() * pixels;
    const int y = (frame.first_block_row + blockIdx.y) * Config::rows + threadIdx.x / 32;
    if (y >= frame.height) return;

    // Words reach into the sources of the pixels on either side, so those have to exist.
    // Lanes past the row's end repeat its last pixel, since they may have to help with the stores.
    u32 out[pixels][samples];
    if (x > 0 && frame.width - x >= pixels + Config::margin) {
      Program::run(args, nullptr, frame.left + x, frame.top + y, out[0]);
    } else {
#pragma unroll
      for (int p = 0; p < pixels; ++p)
        Program::head(args, nullptr, frame.left + min(x + p, frame.width - 1), frame.top + y, out[p]);
    }
    typename Config::Outputs::template With<Writer> writers;
#pragma unroll
    for (int p = 0; p < pixels; ++p) repack(writers, p, out[p]);
    writers.each([&](auto& writer, int plane, int) {
      writer.finish(step_on(args.row(plane, y), start, writer.pixel_bytes), frame.width - start,
                    warp_stage<Config::stage_bytes>());
    });
  }
};
