// Windows that shrink a large image. A block walks down a strip of it, so that each source row is loaded
// and converted only once. A thread owns four source columns, and sums them for the four target rows that
// are under way. Row j has slot j % 4, which it leaves for shared memory as soon as its last tap is in.
// After every four rows, each thread takes target pixels and sums across.
//
// Weights are worked out beforehand, into tables. What those cannot hold, and a row whose slot is not
// free in time, starts a further pass. The image is aligned, and its width is a multiple of four.

template <class Program, class Config>
struct Strip {
  using X = typename Program::X;
  using Y = typename Program::Y;
  using Sum = typename Program::Sum;
  static constexpr int channels = Program::channels, threads = Config::threads, pixels = 4, slots = 4;
  static constexpr int most_rows = 64, rows_ahead = 4;

  template <class P>
  using Reader = DirectReader<P, pixels>;

  struct alignas(16) Quad {
    Sum at[4];
  };

  // Which entries of its table a target column or row sums, and what then multiplies the sum.
  struct Target {
    int first, end;
    Sum scale;
  };

  struct Shared {
    // Rows lie two quads apart in the banks, and neighbouring columns start at quads of unlike parity. So
    // the eight lanes that read at once, which have two columns of four rows, never meet in a bank.
    Quad sums[channels][slots][1 + threads + 1];
    Quad across[Config::across_quads];  // The first weights of each column, then the next, and so on.
    Quad down[Config::down_quads];      // What each source row weighs in each slot.
    Target columns[threads], rows[most_rows];
    int fitting, right;
  };
  static_assert(sizeof(Shared) <= Config::stage_bytes * threads / 32);

  // A sum that starts at +0 is not changed by 0 times a finite number.
  static constexpr u32 idle = Config::finite ? 0 : skip<Sum>;

  Shared& shared;
  int begin, columns;  // The target columns of this pass.
  int left, right;     // Their source columns.
  Sum sums[slots][pixels][channels];

  // How many threads, of the first `count`, come before the first that does not fit.
  INLINE int count_fitting(int count, bool fits) const {
    if (threadIdx.x == 0) shared.fitting = count;
    __syncthreads();
    if (!fits) atomicMin(&shared.fitting, threadIdx.x);
    __syncthreads();
    return shared.fitting;
  }

  // Gives `put` each source index of target i with its weight, and returns the scale.
  template <class Axis>
  INLINE static Sum weigh(const auto& args, int i, Reach taps, auto put) {
    Sum total = 0;
#pragma unroll 1
    for (int k = 0; k < taps.count; ++k) {
      const Sum weight = unlike_skip<Sum>(Axis::weight(args, i, k));
      if (!Axis::skips(weight)) put(taps.first + k, weight);
      total += weight;
    }
    return Axis::finish(Sum(1), total);
  }

  // Sets out a pass over as many of the columns before `end` as fit.
  INLINE void weigh_columns(const auto& args, int end) {
    const int i = threadIdx.x;
    const Reach taps = X::reach(args, min(begin + i, end - 1));
    left = X::reach(args, begin).first & -pixels;
    if (i == 0) shared.right = left;
    fill(shared.across, skip<Sum>);
    columns = count_fitting(end - begin, taps.first + taps.count <= left + threads * pixels);
    if (i < columns) {
      const int origin = left - 4, nearest = (taps.first - origin) / 4, first = nearest - ((nearest ^ i) & 1);
      const Sum scale = weigh<X>(args, begin + i, taps, [&](int x, Sum weight) {
        const u32 k = x - origin - 4 * first;
        shared.across[k / 4 * columns + i].at[k % 4] = weight;
      });
      shared.columns[i] = {first, ceil_div(taps.first + taps.count - origin, 4), scale};
      atomicMax(&shared.right, taps.first + taps.count);
    }
    __syncthreads();
    right = shared.right;
  }

  // Likewise over rows, and returns how many those are.
  INLINE int weigh_rows(const auto& args, int top, int bottom) const {
    const int j = threadIdx.x, y = min(top + j, bottom - 1), origin = Y::reach(args, top).first;
    const Reach taps = Y::reach(args, y), before = Y::reach(args, max(y - slots, top));
    const bool has_slot = j < slots || before.first + before.count <= taps.first;
    fill(shared.down, idle);
    const int rows = count_fitting(min(bottom - top, most_rows),
                                   has_slot && taps.first + taps.count <= origin + Config::down_quads);
    if (j < rows) {
      const Sum scale = weigh<Y>(args, y, taps, [&](int source, Sum weight) {
        shared.down[source - origin].at[j % slots] = weight;
      });
      shared.rows[j] = {taps.first, taps.first + taps.count, scale};
    }
    __syncthreads();
    return rows;
  }

  template <int Count>
  INLINE static void fill(Quad (&table)[Count], u32 bits) {
    const Sum value = from_bits<Sum>(bits);
#pragma unroll 1
    for (int i = threadIdx.x; i < Count; i += threads) table[i] = {value, value, value, value};
  }

  INLINE void add_row(const Quad& weights, const Sum (*values)[channels]) {
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (!Config::finite && to_bits(weights.at[slot]) == idle) continue;
#pragma unroll
      for (int i = 0; i < pixels * channels; ++i) {
        Sum& sum = sums[slot][i / channels][i % channels];
        sum = add_product(weights.at[slot], values[i / channels][i % channels], sum);
      }
    }
  }

  INLINE void vacate(int slot, Sum scale) {
#pragma unroll
    for (int c = 0; c < channels; ++c) {
      Quad done;
#pragma unroll
      for (int p = 0; p < pixels; ++p) {
        done.at[p] = sums[slot][p][c] * scale;
        sums[slot][p][c] = 0;
      }
      shared.sums[c][slot][1 + threadIdx.x] = done;
    }
  }

  // Goes on from source row `y` until `count` target rows are in shared memory. A row's registers take the
  // loads of the next as soon as they are unpacked, and those further on are called into the cache.
  INLINE void sum_down(const auto& args, int x, int& y, int height, const Target* targets, int count) {
    typename Config::Inputs::template With<Reader> readers;
    const u8* origins[most(Config::Inputs::planes, 1)];
    Config::Inputs::each_size(
        [&](int plane, int bytes) { origins[plane] = step_on(args.row(plane, 0), x, bytes); });
    const auto start = [&](int row) {
      readers.each([&](auto& reader, int plane, int) {
        const auto at = [&](int i) {
          return origins[plane] + u32(Y::source(i, height)) * args.planes[plane].pitch;
        };
        reader.fetch(at(row));
        prefetch(at(row + rows_ahead));
      });
    };
    start(y);

    const Quad* weights = shared.down + (y - shared.rows[0].first);
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (slot >= count) return;
      const Target target = targets[slot];
#pragma unroll 1
      for (; y < target.end; ++y) {
        Sum values[pixels][channels];
#pragma unroll
        for (int p = 0; p < pixels; ++p) {
          Sample in[Config::Inputs::samples];
          u32 out[channels];
          unpack(readers, p, in);
          Program::head(args, in, x + p, Y::source(y, height), out);
#pragma unroll
          for (int c = 0; c < channels; ++c) values[p][c] = from_bits<Sum>(out[c]);
        }
        start(y + 1);
        add_row(Quad(*weights++), values);
      }
      vacate(slot, target.scale);
    }
  }

  // A thread past an edge has summed the nearest four columns, and the outermost stands for all of its own.
  INLINE void replicate(int outermost) const {
#pragma unroll 1
    for (int i = 0; i < channels * slots; ++i) {
      Quad& quad = shared.sums[i / slots][i % slots][1 + threadIdx.x];
      const Sum sum = quad.at[outermost];
      quad = {sum, sum, sum, sum};
    }
  }

  INLINE void sum_across(const auto& args, int top, int count) const {
    const int slot = threadIdx.x % slots;
    if (slot >= count) return;
#pragma unroll 1
    for (int i = threadIdx.x / slots; i < columns; i += threads / slots) {
      const Target target = shared.columns[i];
      Sum totals[channels] = {};
#pragma unroll 1
      for (int quad = target.first, entry = i; quad < target.end; ++quad, entry += columns) {
        const Quad weights = shared.across[entry];
#pragma unroll
        for (int c = 0; c < channels; ++c) {
          const Quad values = shared.sums[c][slot][quad];
#pragma unroll
          for (int k = 0; k < 4; ++k) {
            if (to_bits(weights.at[k]) != skip<Sum>)
              totals[c] = add_product(weights.at[k], values.at[k], totals[c]);
          }
        }
      }
      u32 in[channels];
#pragma unroll
      for (int c = 0; c < channels; ++c) in[c] = to_bits(totals[c] * target.scale);
      store_pixel<Program, Config>(args, begin + i, top + slot, in);
    }
  }

  INLINE void make_rows(const auto& args, int top, int count) {
    const int x = left + threadIdx.x * pixels, nearest = max(0, min(x, args.frame.width - pixels));
    // Loads that run ahead stop here, as further rows may not exist.
    const int height =
        Y::source(shared.rows[count - 1].first + Y::most_taps(args) - 1, args.frame.height) + 1;
    int y = shared.rows[0].first;
#pragma unroll 1
    for (int j = 0; j < count; j += slots) {
      if (x < right) sum_down(args, nearest, y, height, shared.rows + j, count - j);
      if (x < right && x != nearest) replicate(x < 0 ? 0 : pixels - 1);
      __syncthreads();
      sum_across(args, top + j, count - j);
      __syncthreads();
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int begin = frame.left + blockIdx.x * frame.columns, end = min(begin + frame.columns, frame.right);
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * frame.rows;
    const int bottom = min(top + frame.rows, frame.bottom);
    if (top >= bottom) return;
#pragma unroll 1
    for (Strip strip{*reinterpret_cast<Shared*>(shared_memory()), begin}; strip.begin < end;
         strip.begin += strip.columns) {
      strip.weigh_columns(args, end);
#pragma unroll 1
      for (int y = top, count = 0; y < bottom; y += count) {
        count = strip.weigh_rows(args, y, bottom);
        strip.make_rows(args, y, count);
      }
    }
  }
};
