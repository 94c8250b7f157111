// A filter with many fixed taps, of floats or of integers that are only added. A thread makes a line of sums
// at once, in registers, so each value that it loads serves them all. First it sums one source column down to
// the block's rows. Then it sums a part of one of those rows across shared memory.
template <class Program, class Config>
struct Wide {
  using X = typename Program::X;
  using Y = typename Program::Y;
  using Sum = typename Program::Sum;
  static constexpr bool only_adds = Sum(0.5f) == 0;
  static constexpr int channels = Program::channels, threads = Config::threads, line = Config::rows;
  static constexpr int columns = Config::columns, depth = Config::depth;
  static constexpr int pitch = threads + 1;  // So that the threads of a warp use different banks.

  template <class P>
  using Reader = DirectReader<P, 1>;
  using Readers = typename Config::Inputs::template With<Reader>;

  INLINE static Sum* place(int row, int column, int channel) {
    return reinterpret_cast<Sum*>(shared_memory()) + (channel * line + row) * pitch + column;
  }

  // Sum i takes the sources from i on. `take` gives the values of a source, given its place in its group of
  // `depth`. Only the groups at the ends miss some sums, and those are unrolled.
  template <class Axis>
  INLINE static void sum_line(const auto& u, Sum (*sums)[channels], auto take) {
    constexpr int sources = line + Axis::count - 1;
    constexpr int begin = ceil_div(line - 1, depth) * depth, end = most(Axis::count / depth * depth, begin);
    Sum shared[channels] = {};  // Integers add in any order, so what all sums take is added once.
    const auto add = [&](int source, int d, bool is_inner) {
      Sum values[channels];
      take(source, d, values);
      if (only_adds && (is_inner || (source >= line - 1 && source < Axis::count))) {
#pragma unroll
        for (int c = 0; c < channels; ++c) shared[c] += values[c];
        return;
      }
#pragma unroll
      for (int i = 0; i < line; ++i) {
        const int k = source - i;
        if ((!is_inner && u32(k) >= Axis::count) || Axis::skips(Axis::tap(u, k))) continue;
        const Sum weight = only_adds ? Sum(1) : Sum(Axis::tap(u, k));
#pragma unroll
        for (int c = 0; c < channels; ++c) sums[i][c] = add_product(weight, values[c], sums[i][c]);
      }
    };
#pragma unroll
    for (int i = 0; i < line * channels; ++i) sums[i / channels][i % channels] = Sum(Axis::start);
#pragma unroll
    for (int source = 0; source < least(begin, sources); ++source) add(source, source % depth, false);
#pragma unroll 1
    for (int first = begin; first < end; first += depth) {
#pragma unroll
      for (int d = 0; d < depth; ++d) add(first + d, d, true);
    }
#pragma unroll
    for (int source = end; source < sources; ++source) add(source, source % depth, false);
    if constexpr (only_adds) {
#pragma unroll
      for (int i = 0; i < line * channels; ++i) sums[i / channels][i % channels] += shared[i % channels];
    }
  }

  // `rows` has the source row to load for each tap. A row's registers take a later one as soon as they are
  // unpacked.
  INLINE static void sum_down(const auto& args, int column, int top, const int* rows) {
    const int x = X::source(column, args.frame.width);
    const u8* origins[most(Config::Inputs::planes, 1)];
    Config::Inputs::each_size(
        [&](int plane, int bytes) { origins[plane] = step_on(args.row(plane, 0), x, bytes); });
    Readers readers[depth];
    const auto start = [&](int source, int d) {
      readers[d].each([&](auto& reader, int plane, int) {
        reader.fetch(step_on(origins[plane], rows[source], args.planes[plane].pitch));
      });
    };
#pragma unroll
    for (int d = 0; d < depth; ++d) start(d, d);
    Sum sums[line][channels];
    sum_line<Y>(args.u, sums, [&](int source, int d, Sum* values) {
      Sample in[Config::Inputs::samples];
      u32 out[channels];
      unpack(readers[d], 0, in);
      Program::head(args, in, x, rows[source], out);
      start(source + depth, d);
#pragma unroll
      for (int c = 0; c < channels; ++c)
        values[c] =
            Y::or_fill(args.u, top - Y::anchor + source, args.frame.height, c, from_bits<Sum>(out[c]));
    });
#pragma unroll
    for (int i = 0; i < line * channels; ++i) {
      const int row = i / channels, c = i % channels;
      *place(row, threadIdx.x, c) = X::or_fill(args.u, column, args.frame.width, c, sums[row][c]);
    }
  }

  INLINE static void sum_across(const auto& args, int width) {
    const int row = threadIdx.x % line, first = threadIdx.x / line * line;
    Sum sums[line][channels];
    if (first < width) {
      sum_line<X>(args.u, sums, [&](int source, int, Sum* values) {
#pragma unroll
        for (int c = 0; c < channels; ++c) values[c] = *place(row, first + source, c);
      });
    }
    __syncthreads();
    if (first >= width) return;
#pragma unroll
    for (int i = 0; i < line * channels; ++i)
      *place(row, first + i / channels, i % channels) = sums[i / channels][i % channels];
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int left = frame.left + blockIdx.x * columns, width = min(frame.right - left, columns);
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * line,
              height = min(frame.bottom - top, line);
    if (width <= 0 || height <= 0) return;

    // Sources past those that the block needs may not exist, and repeat the last.
    int* const rows = reinterpret_cast<int*>(place(0, 0, channels));
#pragma unroll 1
    for (int i = threadIdx.x; i < line + Y::count - 1 + depth; i += threads)
      rows[i] = Y::source(top - Y::anchor + min(i, height + Y::count - 2), frame.height);
    __syncthreads();
    if (threadIdx.x < width + X::count - 1) sum_down(args, left - X::anchor + threadIdx.x, top, rows);
    __syncthreads();
    sum_across(args, width);
    __syncthreads();
    if (threadIdx.x >= width) return;
#pragma unroll 1
    for (int row = 0; row < height; ++row) {
      u32 in[channels];
#pragma unroll
      for (int c = 0; c < channels; ++c) in[c] = to_bits(*place(row, threadIdx.x, c));
      store_pixel<Program, Config>(args, left + threadIdx.x, top + row, in);
    }
  }
};
