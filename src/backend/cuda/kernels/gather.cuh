// A filter too wide for registers, along one axis. A thread makes one target pixel, tap by tap, and
// leaves the reuse of its neighbours' loads to the cache.

template <class Program, class Form>
struct Gather {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels;
  template <class P>
  using Reader = DirectReader<P, 1>;
  template <class P>
  using Writer = DirectWriter<P, 1>;

  // Visits tap 0 apart from the rest, which leaves no test in the loop.
  template <class Axis>
  INLINE static void each_tap(auto visit) {
    visit(0);
    _Pragma("unroll 4") for (int k = 1; k < Axis::count; ++k) visit(k);
  }

  INLINE static void sum_column(const auto& args, int column, int y, float* sums) {
    each_tap<Y>([&](int k) {
      const int i = y * Y::step - Y::anchor + k, row = Y::source(i, args.frame.height);
      typename Form::Inputs::template With<Reader> readers;
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(args.row(plane, row) + i64(column) * reader.pixel_bytes);
      });
      u32 in[Form::Inputs::samples], out[channels];
      unpack(readers, 0, in);
      Program::head(args.u, in, column, row, out);
      UNROLL for (int c = 0; c < channels; ++c) {
        sums[c] = Y::add(args.u, k, Y::or_fill(args.u, i, args.frame.height, c, as_float(out[c])), sums[c]);
      }
    });
  }

  INLINE static void run(const auto& args) {
    const int x = 32 * warp_column() + lane(), y = warp_row(args.frame), width = int(args.frame.width);
    if (x >= args.frame.target_width || y >= args.frame.target_height) return;
    float sums[channels] = {};
    each_tap<X>([&](int k) {
      const int i = x * X::step - X::anchor + k;
      float column[channels] = {};
      sum_column(args, X::source(i, width), y, column);
      UNROLL for (int c = 0; c < channels; ++c) sums[c] =
          X::add(args.u, k, X::or_fill(args.u, i, width, c, column[c]), sums[c]);
    });

    u32 in[channels], out[Form::Outputs::samples];
    UNROLL for (int c = 0; c < channels; ++c) in[c] = as_int(sums[c]);
    Program::tail(args.u, in, x, y, out);
    typename Form::Outputs::template With<Writer> writers;
    repack(writers, 0, out);
    writers.each([&](auto& writer, int plane, int) {
      writer.put(args.row(Form::Inputs::planes + plane, y) + i64(x) * writer.pixel_bytes, 1);
    });
  }
};
