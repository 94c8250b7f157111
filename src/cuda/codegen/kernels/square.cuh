// A kernel whose loads do not follow its rows, as under a turn, a warp or a table of colours. A warp makes a
// patch of pixels that load from few cache lines, such as a column under a quarter turn. The block gathers
// its pixels in shared memory, and then stores them row by row. Its planes start at the first pixel that it
// makes.
template <class Program, class Config>
struct Square {
  static constexpr int columns = Config::columns, rows = Config::rows, threads = Config::threads;
  static constexpr int patch_columns = Config::lanes, patch_rows = 32 / patch_columns;

  // A row has a word to spare before it, which also puts a column's pixels on different banks.
  template <class P>
  struct Stage : P {
    static constexpr int words = columns * P::pixel_bytes / 4, pitch = 4 * (words + 1),
                         size = pitch * rows + 4;
  };
  using Stages = typename Config::Outputs::template With<Stage>;

  template <class P>
  using Reader = DirectReader<P, 1>;

  // One of the block's pixels, or the nearest that exists.
  struct Pixel {
    u32 x, y, in[Config::Inputs::samples];

    INLINE Pixel() = default;
    INLINE Pixel(const auto& args, int column, int row) {
      const Frame& frame = args.frame;
      column = min(int(blockIdx.x) * columns + column, frame.width - 1);
      row = min(int(frame.first_block_row + blockIdx.y) * rows + row, frame.height - 1);
      typename Config::Inputs::template With<Reader> readers;
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(step_on(args.row(plane, row), column, reader.pixel_bytes));
      });
      unpack(readers, 0, in);
      x = frame.left + column, y = frame.top + row;
    }
  };

  INLINE static void keep(int column, int row, const u32* out) {
    u8* stage = shared_memory() + 4;
    Stages().each([&]<class S>(S, int, int first_sample) {
      constexpr int access = widest(S::pixel_bytes, 4);
#pragma unroll
      for (int at = 0; at < S::pixel_bytes; at += access) {
        const u32 bits = piece<access, S::sample_bytes>(out + first_sample, at / access);
        store<access>(stage + row * S::pitch + column * S::pixel_bytes + at, &bits);
      }
      stage += S::size;
    });
  }

  // Makes `depth` pixels at once, if `Program::interior` serves them all.
  INLINE static bool make_interior(const auto& args, int column, int row) {
    Pixel pixels[Config::depth];
    u32 are_inside = 1, out[Config::depth][Config::Outputs::samples];
#pragma unroll
    for (int d = 0; d < Config::depth; ++d) {
      pixels[d] = {args, column + d * patch_columns, row};
      Program::is_interior(args, pixels[d].in, pixels[d].x, pixels[d].y, out[d]);
      are_inside &= out[d][0];
    }
    if (!are_inside) return false;
#pragma unroll
    for (int d = 0; d < Config::depth; ++d)
      Program::interior(args, pixels[d].in, pixels[d].x, pixels[d].y, out[d]);
#pragma unroll
    for (int d = 0; d < Config::depth; ++d) keep(column + d * patch_columns, row, out[d]);
    return true;
  }

  INLINE static void make(const auto& args) {
    constexpr int across = columns / patch_columns, each = columns * rows / threads;
    const int first = threadIdx.x / 32 * each;
#pragma unroll 1
    for (int base = first; base < first + each; base += Config::depth) {
      const int column = base % across * patch_columns + lane() % patch_columns,
                row = base / across * patch_rows + lane() / patch_columns;
      if (make_interior(args, column, row)) continue;
#pragma unroll 1
      for (int at = column; at < column + Config::depth * patch_columns; at += patch_columns) {
        const Pixel pixel(args, at, row);
        u32 out[Config::Outputs::samples];
        Program::head(args, pixel.in, pixel.x, pixel.y, out);
        keep(at, row, out);
      }
    }
  }

  // Aligned words wherever a row has them whole, and bytes at its ends.
  template <class S>
  INLINE static void store_rows(const u8* stage, u8* corner, i64 pitch, int bytes, int height) {
    constexpr int words = S::words + (S::alignment < 4 ? 1 : 0);
#pragma unroll 4
    for (u32 i = threadIdx.x; i < words * height; i += threads) {
      u8* const row = corner + i / words * pitch;
      const int skew = S::alignment < 4 ? int(reinterpret_cast<i64>(row)) & 3 : 0, at = i % words * 4 - skew;
      const u32* const from = reinterpret_cast<const u32*>(stage + i / words * S::pitch) + i % words;
      const u32 word = skew == 0 ? from[0] : __funnelshift_l(from[-1], from[0], 8 * skew);
      if (at >= 0 && at + 4 <= bytes) {
        store<4>(row + at, &word);
      } else {
#pragma unroll 1
        for (int b = max(-at, 0); b < min(bytes - at, 4); ++b) row[at + b] = u8(word >> 8 * b);
      }
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int left = blockIdx.x * columns, top = (frame.first_block_row + blockIdx.y) * rows;
    if (left >= frame.width || top >= frame.height) return;
    make(args);
    __syncthreads();
    const u8* stage = shared_memory() + 4;
    Stages().each([&]<class S>(S, int plane, int) {
      plane += Config::Inputs::planes;
      store_rows<S>(stage, step_on(args.row(plane, top), left, S::pixel_bytes), args.planes[plane].pitch,
                    min(frame.width - left, columns) * S::pixel_bytes, min(frame.height - top, rows));
      stage += S::size;
    });
  }
};
