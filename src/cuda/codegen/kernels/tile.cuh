// Any filter: wide taps, large steps, and windows that differ for each output. A block makes a tile of
// four target rows. First each thread sums a few source columns down to those rows, in registers, so a
// source pixel is converted once for all four. Then each takes target columns, and sums across shared
// memory. Source columns that do not fit there go chunk by chunk.

template <class Program, class Config>
struct Tile {
  using X = typename Program::X;
  using Y = typename Program::Y;
  using Sum = typename Program::Sum;
  static constexpr int channels = Program::channels, pixels = Config::pixels, rows = 4;
  static constexpr int threads = Config::threads, chunk = threads * pixels;

  struct alignas(16) Column {
    Sum row[rows];
  };

  // Source rows go in batches of `threads`.
  struct Shared {
    Column weights[threads];   // What each row weighs in the four target rows, or `skip`.
    int sources[2 * threads];  // Which row to load for it. Those past the batch repeat the last.
    Column sums[channels][chunk + chunk / 8];
  };
  static_assert(sizeof(Shared) == Config::stage_bytes * threads / 32);

  // A gap after every eighth column keeps threads that are four columns apart on different banks.
  INLINE static int padded(int column) { return column + (column >> 3); }

  Shared& shared;
  int top;  // The first target row.
  int first_row, end_row;

  // Each thread looks after the taps of one target row.
  INLINE static int own_row() { return threadIdx.x % rows; }
  INLINE static Reach own_taps(const auto& args, int top) {
    return top + own_row() < args.frame.bottom ? Y::reach(args, top + own_row()) : Reach{0, 0};
  }

  INLINE void weigh_rows(const auto& args, int begin, int count) const {
    const Reach taps = own_taps(args, top);
#pragma unroll 1
    for (int i = threadIdx.x / rows; i < count + Config::depth; i += threads / rows) {
      if (own_row() == 0) shared.sources[i] = Y::source(begin + min(i, count - 1), args.frame.height);
      if (i >= count) break;
      const int k = begin + i - taps.first;
      const Sum none = from_bits<Sum>(skip<Sum>);
      const Sum weight =
          u32(k) < u32(taps.count) ? unlike_skip<Sum>(Y::weight(args, top + own_row(), k)) : none;
      shared.weights[i].row[own_row()] = Y::skips(weight) ? none : weight;
    }
  }

  // Starts a warp's first 16 rows on their way, four places in each, while the weights are worked out.
  INLINE void prefetch_rows(const auto& args, int begin, int end) const {
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      const int x = begin + lane() % 4 * 10 * pixels, y = first_row + lane() / 4 + 8 * k;
      if (x >= end || y >= end_row || u32(x) >= args.frame.width || u32(y) >= args.frame.height) return;
      Config::Inputs::each_size(
          [&](int plane, int bytes) { prefetch(step_on(args.row(plane, y), x, bytes)); });
    }
  }

  // A row's registers take the loads of a later one as soon as they are unpacked.
  template <bool AtEdge, int Depth>
  INLINE void add_rows(const auto& args, int x, int begin, int count, Column (*sums)[channels],
                       Sum* totals) const {
    const int width = args.frame.width, height = args.frame.height;
    int columns[pixels];
#pragma unroll
    for (int p = 0; p < pixels; ++p) columns[p] = AtEdge ? X::source(x + p, width) : x + p;
    typename Config::Inputs::template With<Columns<pixels, AtEdge>::template Reader> readers[Depth];
    const u8* origins[most(Config::Inputs::planes, 1)];
    Config::Inputs::each_size(
        [&](int plane, int bytes) { origins[plane] = step_on(args.row(plane, 0), AtEdge ? 0 : x, bytes); });
    const auto start = [&](int d, int i) {
      readers[d].each([&](auto& reader, int plane, int) {
        reader.start(origins[plane] + u32(shared.sources[i]) * args.planes[plane].pitch, columns);
      });
    };
#pragma unroll
    for (int d = 0; d < Depth; ++d) start(d, d);

#pragma unroll 1
    for (int base = 0;; base += Depth) {
#pragma unroll
      for (int d = 0; d < Depth; ++d) {
        const int i = base + d;
        if (i >= count) return;
        Sum values[pixels][channels];
#pragma unroll
        for (int p = 0; p < pixels; ++p) {
          Sample in[Config::Inputs::samples];
          u32 out[channels];
          unpack(readers[d], p, in);
          for (Sample& sample : in) sample.number = code_to_float(sample.bits);  // Quicker here.
          Program::head(args, in, columns[p], shared.sources[i], out);
#pragma unroll
          for (int c = 0; c < channels; ++c)
            values[p][c] = Y::or_fill(args.u, begin + i, height, c, from_bits<Sum>(out[c]));
        }
        start(d, i + Depth);
        const Column weights = shared.weights[i];
#pragma unroll
        for (int r = 0; r < rows; ++r) {
          if (to_bits(weights.row[r]) == skip<Sum>) continue;
          totals[r] += weights.row[r];
#pragma unroll
          for (int j = 0; j < pixels * channels; ++j) {
            Sum& sum = sums[j / channels][j % channels].row[r];
            sum = add_product(weights.row[r], values[j / channels][j % channels], sum);
          }
        }
      }
    }
  }

  // Leaves in shared memory the vertical sums of the chunk that starts at column `left`, up to `right`.
  // Until then their place is free, and holds what the thread has `carried` from earlier chunks.
  INLINE void sum_down(const auto& args, int left, int right, Column* carried) const {
    const int x = left + threadIdx.x * pixels, warp_x = x - lane() * pixels, width = args.frame.width;
    const int warp_end = min(warp_x + 32 * pixels, (right + pixels - 1) & -pixels);
    const bool at_edge = warp_x < Config::margin || warp_end + Config::margin > width;
    const int place = padded(threadIdx.x * pixels);
    Column sums[pixels][channels];
    Sum totals[rows] = {};
#pragma unroll
    for (int i = 0; i < pixels * channels * rows; ++i)
      sums[i / rows / channels][i / rows % channels].row[i % rows] = Y::start;

    prefetch_rows(args, warp_x, warp_end);
    __syncthreads();
#pragma unroll
    for (int c = 0; c < channels; ++c) shared.sums[c][place] = carried[c];
#pragma unroll 1
    for (int begin = first_row; begin < end_row; begin += threads) {
      const int count = min(threads, end_row - begin);
      if (begin > first_row) __syncthreads();
      weigh_rows(args, begin, count);
      __syncthreads();
      if (x >= right) continue;
      if (at_edge) {
        add_rows<true, Config::edge_depth>(args, x, begin, count, sums, totals);
      } else {
        add_rows<false, Config::depth>(args, x, begin, count, sums, totals);
      }
    }

#pragma unroll
    for (int c = 0; c < channels; ++c) carried[c] = shared.sums[c][place];
#pragma unroll
    for (int i = 0; i < pixels * channels; ++i) {
      const int p = i / channels, c = i % channels;
      Column column;
#pragma unroll
      for (int r = 0; r < rows; ++r)
        column.row[r] = X::or_fill(args.u, x + p, width, c, Y::finish(sums[p][c].row[r], totals[r]));
      shared.sums[c][place + p] = column;
    }
    __syncthreads();
  }

  INLINE void store_column(const auto& args, int x, const Column* sums, Sum total) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (top + r >= args.frame.bottom) return;
      u32 in[channels];
#pragma unroll
      for (int c = 0; c < channels; ++c) in[c] = to_bits(X::finish(sums[c].row[r], total));
      store_pixel<Program, Config>(args, x, top + r, in);
    }
  }

  // Makes the target columns from `begin` up to `end`.
  INLINE void make(const auto& args, int begin, int end) const {
    const int width = args.frame.width;
    const int left = X::column(X::reach(args, begin).first, width) & -pixels;
    const int right = X::column(X::reach(args, end - 1).first + X::most_taps(args) - 1, width) + 1;
    const bool one_chunk = right - left <= chunk;

#pragma unroll 1
    for (int base = begin; base < end; base += threads) {
      const int x = base + threadIdx.x;
      const Reach across = x < end ? X::reach(args, x) : Reach{0, 0};
      Column sums[channels];
      Sum total = 0;
#pragma unroll
      for (int i = 0; i < channels * rows; ++i) sums[i / rows].row[i % rows] = X::start;

      int k = 0;
#pragma unroll 1
      for (int at = left; at < right; at += chunk) {
        if (base == begin || !one_chunk) sum_down(args, at, right, sums);
        const int stop = right - at <= chunk ? across.count : min(across.count, at + chunk - across.first);
#pragma unroll 2
        for (; k < stop; ++k) {
          const Sum weight = from_bits<Sum>(X::weight(args, x, k));
          const int place = padded(X::column(across.first + k, width) - at);
          total += weight;
          if (X::skips(weight)) continue;
#pragma unroll
          for (int c = 0; c < channels; ++c) {
            const Column column = shared.sums[c][place];
#pragma unroll
            for (int r = 0; r < rows; ++r)
              sums[c].row[r] = add_product(weight, column.row[r], sums[c].row[r]);
          }
        }
      }
      if (x < end) store_column(args, x, sums, total);
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const u32 begin = frame.left + blockIdx.x * frame.columns;
    const u32 top = frame.top + (frame.first_block_row + blockIdx.y) * rows;
    if (begin >= frame.right || top >= frame.bottom) return;

    // What is shuffled from one lane is known to be the same in all, which makes branches on it cheaper.
    const Reach own = own_taps(args, top);
    Tile tile{*reinterpret_cast<Shared*>(shared_memory()), int(top), 0x7FFFFF00, -0x7FFFFF00};
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Reach taps{__shfl_sync(~0u, own.first, r), __shfl_sync(~0u, own.count, r)};
      if (taps.count <= 0) continue;
      tile.first_row = min(tile.first_row, taps.first);
      tile.end_row = max(tile.end_row, taps.first + taps.count);
    }
    tile.make(args, begin, min(int(begin) + frame.columns, frame.right));
  }
};
