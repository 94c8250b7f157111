// A kernel whose loads do not follow its rows, as under a turn or a warp. A warp makes a patch of pixels that
// load from few cache lines: a column under a quarter turn, and 8x4 at any other angle. The block gathers its
// pixels in shared memory, and then stores them row by row. Its planes start at the first pixel that it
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

  INLINE static void make(const auto& args, int left, int top) {
    const Frame& frame = args.frame;
    constexpr int across = columns / patch_columns, each = columns * rows / threads;
    const int first = threadIdx.x / 32 * each;
#pragma unroll 1
    for (int base = first; base < first + each; base += Config::depth) {
      const int column = base % across * patch_columns + lane() % patch_columns,
                row = base / across * patch_rows + lane() / patch_columns;
      u32 out[Config::depth][Config::Outputs::samples];
#pragma unroll
      for (int d = 0; d < Config::depth; ++d) {
        const int x = min(left + column + d * patch_columns, frame.width - 1),
                  y = min(top + row, frame.height - 1);
        Program::head(args, nullptr, frame.left + x, frame.top + y, out[d]);
      }
      u8* stage = shared_memory() + 4;
      Stages().each([&]<class S>(S, int, int first_sample) {
        constexpr int access = widest(S::pixel_bytes, 4);
#pragma unroll
        for (int i = 0; i < Config::depth * S::pixel_bytes; i += access) {
          const int d = i / S::pixel_bytes, at = i % S::pixel_bytes;
          const u32 bits = piece<access, S::sample_bytes>(out[d] + first_sample, at / access);
          store<access>(stage + row * S::pitch + (column + d * patch_columns) * S::pixel_bytes + at, &bits);
        }
        stage += S::size;
      });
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
    make(args, left, top);
    __syncthreads();
    const u8* stage = shared_memory() + 4;
    Stages().each([&]<class S>(S, int plane, int) {
      store_rows<S>(stage, step_on(args.row(plane, top), left, S::pixel_bytes), args.planes[plane].pitch,
                    min(frame.width - left, columns) * S::pixel_bytes, min(frame.height - top, rows));
      stage += S::size;
    });
  }
};
