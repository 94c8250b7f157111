// A filter without reuse: a thread makes one target pixel, tap by tap, and leaves its neighbours' loads
// to the cache. It serves the edges of a march, and images too small to march on.

// Nearby promises that the image is larger than the filter's reach.
template <class Program, class Config, bool Nearby = false>
struct Gather {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels;
  template <class P>
  using Reader = DirectReader<P, 1>;

  template <class Axis>
  INLINE static int source(int i, int size) {
    return Nearby ? Axis::nearby_source(i, size) : Axis::source(i, size);
  }

  // Adding to -0 changes no bit, so the first tap needs no case of its own.
  INLINE static void clear(float* sums) {
#pragma unroll
    for (int c = 0; c < channels; ++c) sums[c] = -0.f;
  }

  INLINE static void sum_column(const auto& args, int column, int y, float* sums) {
    clear(sums);
#pragma unroll(Config::unroll_y)
    for (int k = 0; k < Y::count; ++k) {
      if (Y::skips(Y::tap(args.u, k))) continue;
      const int i = y * Y::step - Y::anchor + k, row = source<Y>(i, args.frame.height);
      typename Config::Inputs::template With<Reader> readers;
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(args.row(plane, row) + i64(column) * reader.pixel_bytes);
      });
      Sample in[Config::Inputs::samples];
      u32 out[channels];
      unpack(readers, 0, in);
      Program::head(args, in, column, row, out);
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        sums[c] =
            fmaf(Y::tap(args.u, k), Y::or_fill(args.u, i, args.frame.height, c, as_float(out[c])), sums[c]);
      }
    }
  }

  INLINE static void make(const auto& args, int x, int y) {
    float sums[channels];
    clear(sums);
#pragma unroll(Config::unroll_x)
    for (int k = 0; k < X::count; ++k) {
      if (X::skips(X::tap(args.u, k))) continue;
      const int i = x * X::step - X::anchor + k;
      float column[channels];
      sum_column(args, source<X>(i, args.frame.width), y, column);
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        sums[c] = fmaf(X::tap(args.u, k), X::or_fill(args.u, i, args.frame.width, c, column[c]), sums[c]);
      }
    }

    u32 in[channels];
#pragma unroll
    for (int c = 0; c < channels; ++c) in[c] = as_int(sums[c]);
    store_pixel<Program, Config>(args, x, y, in);
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const u32 x = frame.left + 32 * warp_column() + lane(), y = frame.top + warp_row(frame);
    if (x < frame.right && y < frame.bottom) make(args, x, y);
  }
};
