// A resize of floats whose outputs have at most four taps each way, as when it enlarges.
//
// First a thread marches down one source column, with the latest sources in registers, and leaves the sums
// for the block's rows in shared memory. Then it takes target columns, and sums across.

// The taps of one output. Those that it lacks weigh 0.
struct alignas(16) ShortTaps {
  static constexpr int most = 4;
  float weights[most], scale;
  int first;

  template <class Axis>
  INLINE static ShortTaps of(const auto& args, int output) {
    const Reach reach = Axis::reach(args, output);
    ShortTaps taps;
    float total = 0;
#pragma unroll
    for (int k = 0; k < most; ++k)
      total += taps.weights[k] = k < reach.count ? as_float(Axis::weight(args, output, k)) : 0;
    taps.scale = Axis::finish(1.f, total);
    taps.first = reach.first;
    return taps;
  }

  template <class Axis, class Pixel>
  INLINE Pixel sum(const Pixel* sources) const {
    Pixel sums = {};
#pragma unroll
    for (int c = 0; c < Pixel::channels; ++c) {
#pragma unroll
      for (int k = 0; k < most; ++k) {
        if (weights[k] != 0) sums.values[c] = fmaf(weights[k], sources[k].values[c], sums.values[c]);
      }
      if (Axis::normalizes) sums.values[c] *= scale;
    }
    return sums;
  }
};

template <class Program, class Config>
struct EnlargeFloats {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int threads = Config::threads, rows = Config::rows, taps = ShortTaps::most;

  struct alignas(widest(4 * Program::channels, 16)) Pixel {
    static constexpr int channels = Program::channels;
    float values[channels];
  };
  struct Shared {
    ShortTaps down[rows];
    Pixel sums[rows][threads];
  };
  static_assert(sizeof(Shared) == Config::block_bytes);

  template <class P>
  using Reader = DirectReader<P, 1>;

  INLINE static void sum_down(const auto& args, Shared& shared, int x, int height) {
    const int end = shared.down[height - 1].first + Y::most_taps(args);
    const auto row = [&](int source) { return Y::source(min(source, end - 1), args.frame.height); };
    int next = shared.down[0].first;
#pragma unroll 4
    for (int source = next + 1; source < end; ++source)
      Config::Inputs::each_size(
          [&](int plane, int bytes) { prefetch(step_on(args.row(plane, row(source)), x, bytes)); });

    typename Config::Inputs::template With<Reader> readers;
    const auto fetch = [&] {
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(step_on(args.row(plane, row(next)), x, reader.pixel_bytes));
      });
    };
    fetch();
    Pixel latest[taps] = {};
#pragma unroll 1
    for (int i = 0; i < height; ++i) {
      const ShortTaps down = shared.down[i];
#pragma unroll 1
      while (next < down.first + taps) {
        Sample in[Config::Inputs::samples];
        u32 out[Pixel::channels];
        unpack(readers, 0, in);
        Program::head(args, in, x, row(next++), out);
        fetch();
#pragma unroll
        for (int k = 0; k + 1 < taps; ++k) latest[k] = latest[k + 1];
#pragma unroll
        for (int c = 0; c < Pixel::channels; ++c) latest[taps - 1].values[c] = as_float(out[c]);
      }
      shared.sums[i][threadIdx.x] = down.sum<Y>(latest);
    }
  }

  INLINE static void sum_across(const auto& args, const Shared& shared, int x, int origin, int top,
                                int height) {
    const ShortTaps across = ShortTaps::of<X>(args, x);
    int columns[taps];
#pragma unroll
    for (int k = 0; k < taps; ++k) columns[k] = X::source(across.first + k, args.frame.width) - origin;
#pragma unroll 2
    for (int i = 0; i < height; ++i) {
      Pixel sources[taps];
#pragma unroll
      for (int k = 0; k < taps; ++k) {
        if (across.weights[k] != 0) sources[k] = shared.sums[i][columns[k]];
      }
      const Pixel sums = across.sum<X>(sources);
      u32 in[Pixel::channels];
#pragma unroll
      for (int c = 0; c < Pixel::channels; ++c) in[c] = as_int(sums.values[c]);
      store_pixel<Program, Config>(args, x, top + i, in);
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int left = frame.left + blockIdx.x * frame.columns, right = min(left + frame.columns, frame.right);
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * rows,
              height = min(frame.bottom - top, rows);
    if (left >= right || height <= 0) return;

    Shared& shared = *reinterpret_cast<Shared*>(shared_memory());
    if (threadIdx.x < height) shared.down[threadIdx.x] = ShortTaps::of<Y>(args, top + threadIdx.x);
    const int origin = X::source(X::reach(args, left).first, frame.width);
    const int last = X::source(X::reach(args, right - 1).first + X::most_taps(args) - 1, frame.width);
    __syncthreads();
    if (origin + int(threadIdx.x) <= last) sum_down(args, shared, origin + threadIdx.x, height);
    __syncthreads();
#pragma unroll 1
    for (int x = left + threadIdx.x; x < right; x += threads)
      sum_across(args, shared, x, origin, top, height);
  }
};
