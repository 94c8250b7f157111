// A resize of bytes in fixed point whose outputs have at most four taps each way, as when it enlarges.
//
// A block takes its sources through the head into shared memory, a word to a pixel or a byte to a grey one.
// Each warp then marches down a share of the rows. A lane sums its columns across each source row, and keeps
// the latest sums in registers.

// The whole weights of one output. They cover `taps` sources that all exist, as those beyond the edge join
// the one at the edge.
struct alignas(16) ShortWindow {
  int weights[4];
};

template <class Program, class Config>
struct Enlarge {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels, pixels = Config::pixels, threads = Config::threads;
  static constexpr int warps = threads / 32, columns = 32 * pixels;
  static constexpr int quad_words = channels == 1 ? 1 : 4;  // Of four pixels in shared memory.

  template <class P>
  using Reader = DirectReader<P, 4>;
  template <class P>
  using Writer = ClippedWriter<P, pixels, 32>;

  int taps, left, top, bottom;
  int source_left, source_top, pitch;
  ShortWindow* windows;  // Of the columns, and then of the rows.
  int* firsts;           // Likewise.
  u32* sources;
  int first_row, last_row;  // Other source rows need not exist, and have no weight.

  template <class Axis>
  INLINE int first_source(const auto& args, int output, int size) const {
    return max(min(Axis::reach(args, output).first, size - taps), 0);
  }

  template <class Axis>
  INLINE void weigh(const auto& args, int entry, int output, int size) const {
    const Reach reach = Axis::reach(args, output);
    const int first = firsts[entry] = first_source<Axis>(args, output, size);
    windows[entry] = {};
    Axis::each_whole_weight(args, output, reach.count, [&](int k, u32 weight) {
      windows[entry].weights[Axis::source(reach.first + k, size) - first] += weight;
    });
  }

  // Four pixels at a time.
  INLINE void load_sources(const auto& args, int rows) const {
    const u32 quads = pitch / 4, rows_on = threads / quads, quads_on = threads % quads;
    u32 row = threadIdx.x / quads, quad = threadIdx.x % quads;
#pragma unroll 1
    for (u32* to = sources + quad_words * threadIdx.x; row < rows;
         to += quad_words * Config::depth * threads) {
      typename Config::Inputs::template With<Reader> readers[Config::depth];
      int x[Config::depth], y[Config::depth];
#pragma unroll
      for (int d = 0; d < Config::depth; ++d) {
        x[d] = source_left + 4 * quad,
        y[d] = row < rows ? max(first_row, min(int(source_top + row), last_row)) : -1;
        readers[d].each([&](auto& reader, int plane, int) {
          if (y[d] >= 0)
            reader.fetch(step_on(args.row(plane, y[d]), x[d], reader.pixel_bytes), args.frame.width - x[d]);
        });
        row += rows_on, quad += quads_on;
        if (quad >= quads) ++row, quad -= quads;
      }
#pragma unroll
      for (int d = 0; d < Config::depth; ++d) {
        if (y[d] < 0) break;
        u32 words[4];
#pragma unroll
        for (int p = 0; p < 4; ++p) {
          Sample in[Config::Inputs::samples];
          u32 out[4] = {};
          unpack(readers[d], p, in);
          Program::head(args, in, min(x[d] + p, args.frame.width - 1), y[d], out);
          words[p] = piece<(channels > 2 ? 4 : channels), 1>(out, 0);
        }
        if (channels == 1) words[0] = piece<4, 1>(words, 0);
        store<4 * quad_words>(reinterpret_cast<u8*>(to + quad_words * d * threads), words);
      }
    }
  }

  template <int Taps>
  INLINE void march(const auto& args) const {
    const int share = ceil_div(bottom - top, warps),
              begin = __shfl_sync(~0u, int(threadIdx.x / 32), 0) * share;
    const int end = min(begin + share, bottom - top), x = left + lane() * pixels;
    if (begin >= end) return;
    int next = firsts[columns + begin];  // The first source row that is yet to be summed across.
    u32 from[pixels], skews[pixels];     // Where in shared memory its taps start.
    u32 pairs[pixels][Taps / 2];
#pragma unroll
    for (int p = 0; p < pixels; ++p) {
      const ShortWindow window = windows[32 * p + lane()];
      const u32 start = ((next - source_top) * pitch + firsts[32 * p + lane()] - source_left) * quad_words;
      from[p] = opaque(reinterpret_cast<u8*>(sources) - shared_memory() + (start & -4));
      skews[p] = 8 * start;
#pragma unroll
      for (int k = 0; k < Taps; k += 2)
        pairs[p][k / 2] = __byte_perm(window.weights[k], window.weights[k + 1], 0x5410);
    }

    int across[Taps][pixels][channels] = {};
#pragma unroll 1
    for (int row = begin; row < end; ++row) {
      const ShortWindow down = windows[columns + row];
      const int first = firsts[columns + row];
#pragma unroll 1
      for (; next < first + Taps; ++next) {
        int sums[pixels][channels];
#pragma unroll
        for (int i = 0; i < pixels * Taps / 2; ++i) {
          const int p = i / (Taps / 2), k = i % (Taps / 2);
          const u32* const words = reinterpret_cast<const u32*>(shared_memory() + from[p]);
#pragma unroll
          for (int c = 0; c < channels; ++c) {
            const u32 bytes = channels == 1
                                  ? __funnelshift_r(words[0], words[1], skews[p])
                                  : __byte_perm(words[2 * k], words[2 * k + 1], c < 2 ? 0x5140 : 0x7362);
            sums[p][c] = add_two_products(pairs[p][k], bytes, channels == 1 ? k : c % 2,
                                          k == 0 ? args.u[Program::bias] : sums[p][c]);
          }
        }
#pragma unroll
        for (u32& place : from) place += pitch * quad_words;
#pragma unroll
        for (int i = 0; i < Taps * pixels * channels; ++i) {
          const int k = i / channels / pixels, p = i / channels % pixels, c = i % channels;
          across[k][p][c] = k < Taps - 1 ? across[k + 1][p][c] : sums[p][c] >> args.u[Program::shift];
        }
      }

      typename Config::Outputs::template With<Writer> writers;
#pragma unroll
      for (int p = 0; p < pixels; ++p) {
        u32 totals[channels] = {}, out[Config::Outputs::samples];
#pragma unroll
        for (int i = 0; i < channels * Taps; ++i)
          totals[i / Taps] += u32(down.weights[i % Taps]) * across[i % Taps][p][i / Taps];
        Program::tail(args, totals, column_in(args.frame, x + p), top + row, out);
        repack(writers, p, out);
      }
      writers.each([&](auto& writer, int plane, int) {
        writer.finish(step_on(args.row(Config::Inputs::planes + plane, top + row), left, writer.pixel_bytes),
                      0, args.frame.left - left, args.frame.right - left, 1,
                      shared_memory() + threadIdx.x / 32 * Config::stage_bytes);
      });
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    Enlarge block;
    block.taps = max(X::most_taps(args), Y::most_taps(args)) <= 2 ? 2 : 4;
    const int left = block.left = (frame.left / columns + blockIdx.x) * columns;
    const int top = block.top = frame.top + (frame.first_block_row + blockIdx.y) * frame.rows;
    const int bottom = block.bottom = min(top + frame.rows, frame.bottom);
    if (left >= frame.right || top >= bottom) return;

    block.windows = reinterpret_cast<ShortWindow*>(shared_memory() + warps * Config::stage_bytes);
    block.firsts = reinterpret_cast<int*>(block.windows + columns + frame.rows);
    block.sources = reinterpret_cast<u32*>(block.firsts + columns + frame.rows);
    block.source_left = block.first_source<X>(args, column_in(frame, left), frame.width) & -4;
    block.source_top = block.first_source<Y>(args, top, frame.height);
    block.pitch = (block.first_source<X>(args, column_in(frame, left + columns - 1), frame.width) +
                   block.taps - block.source_left + 3) &
                  -4;
    block.first_row = Y::source(Y::reach(args, top).first, frame.height);
    block.last_row = Y::source(Y::reach(args, bottom - 1).first + Y::most_taps(args) - 1, frame.height);
    block.load_sources(args,
                       block.first_source<Y>(args, bottom - 1, frame.height) + block.taps - block.source_top);
#pragma unroll 1
    for (int i = threadIdx.x; i < columns; i += threads)
      block.weigh<X>(args, i, column_in(frame, left + i % 32 * pixels + i / 32), frame.width);
#pragma unroll 1
    for (int i = threads - 1 - threadIdx.x; i < bottom - top; i += threads)
      block.weigh<Y>(args, columns + i, top + i, frame.height);
    __syncthreads();
    block.taps == 2 ? block.march<2>(args) : block.march<4>(args);
  }
};
