// Sums, maxima or counts of what the head makes. A row of the grid takes a tile. Each block adds up its share
// in shared memory, and adds that to the tile's totals in global memory. The last block to do so writes the
// result.

template <class Program, class Config>
struct Reduce {
  using u64 = unsigned long long;
  enum { sum, maximum, counts, running_counts };

  static constexpr int total = Program::total, channels = Program::channels, words = Program::words;
  static constexpr int threads = Config::threads, warps = threads / 32;
  static constexpr int output = Config::Inputs::planes, scratch = output + 1;
  // Otherwise all blocks count straight into global memory.
  static constexpr bool is_private = Program::is_private;

  // What one thread has seen.
  struct Tally {
    u32* bins;
    i64 sums[channels] = {};
    u32 latest[channels] = {};  // A maximum, a sum of narrow values, or the bin of the latest run.
    u32 runs[channels] = {};    // So that a flat image sends few atomics to global memory.

    INLINE void add(const u32* values) {
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        if (total == sum && Program::bits < 32) latest[c] += values[c];
        if (total == sum && Program::bits == 32) sums[c] += int(values[c]);
        if (total == maximum) latest[c] = max(latest[c], values[c]);
        if (total >= counts && is_private) count(c, values[c], 1);
        if (total < counts || is_private) continue;
        if (values[c] != latest[c]) end_run(c), latest[c] = values[c];
        ++runs[c];
      }
    }

    INLINE void count(int c, u32 value, u32 times) const {
      if (u64(words) >> Program::bits != 0 || value < words) atomicAdd(bins + c * words + value, times);
    }

    INLINE void end_run(int c) {
      if (runs[c] > 0) count(c, latest[c], runs[c]);
      runs[c] = 0;
    }

    INLINE void widen_sums() {
#pragma unroll
      for (int c = 0; total == sum && c < channels; ++c) sums[c] += latest[c], latest[c] = 0;
    }
  };

  template <int Pixels>
  struct Chunk {
    template <class P>
    using Reader = DirectReader<P, Pixels>;
    typename Config::Inputs::template With<Reader> readers;
    u32 x, y;

    // That one among those of a box.
    INLINE void fetch(const auto& args, u32 index, u32 across, u32 left, u32 top) {
      const u32 row = index < across ? 0 : index / across;
      x = left + (index - row * across) * Pixels;
      y = top + row;
      readers.each([&](auto& reader, int plane, int) {
        reader.fetch(args.row(plane, y) + i64(x) * reader.pixel_bytes);
      });
    }

    INLINE void add_to(Tally& tally, const auto& args) {
#pragma unroll
      for (int p = 0; p < Pixels; ++p) {
        u32 in[Config::Inputs::samples], values[channels];
        unpack(readers, p, in);
        Program::head(args, in, x + p, y, values);
        tally.add(values);
      }
      tally.widen_sums();
    }
  };

  // This thread's share of a box that is `across` chunks wide.
  template <int Pixels, int Depth>
  INLINE static void visit(const auto& args, u32 left, u32 top, u32 across, Tally& tally) {
    const u32 chunks = across * args.frame.height, step = args.frame.whole_shares * threads;
    for (u32 index = blockIdx.x * threads + threadIdx.x; index < chunks; index += Depth * step) {
      Chunk<Pixels> chunk[Depth];
#pragma unroll
      for (int d = 0; d < Depth; ++d) {
        if (index + d * step < chunks) chunk[d].fetch(args, index + d * step, across, left, top);
      }
#pragma unroll
      for (int d = 0; d < Depth; ++d) {
        if (index + d * step < chunks) chunk[d].add_to(tally, args);
      }
    }
  }

  INLINE static u32 from_lane(u32 value, int lane) { return __shfl_sync(~0u, int(value), lane); }

  // Leaves the block's sums or maxima in `own`.
  INLINE static void join_threads(const Tally& tally, u32* own) {
    __shared__ u64 of_warps[warps][channels];
    const auto join = [](u64 a, u64 b) { return total == sum ? a + b : max(a, b); };
#pragma unroll
    for (int c = 0; c < channels; ++c) {
      u64 value = total == sum ? tally.sums[c] : tally.latest[c];
#pragma unroll
      for (int away = 16; away > 0; away /= 2) {
        const u64 high = total == sum ? from_lane(value >> 32, lane() ^ away) : 0;
        value = join(value, high << 32 | from_lane(value, lane() ^ away));
      }
      if (lane() == 0) of_warps[threadIdx.x / 32][c] = value;
    }
    __syncthreads();
    if (threadIdx.x >= channels) return;
    u64 value = 0;
    for (int warp = 0; warp < warps; ++warp) value = join(value, of_warps[warp][threadIdx.x]);
    for (int i = 0; i < words; ++i) own[threadIdx.x * words + i] = value >> 32 * i;
  }

  // Says whether this block is the tile's last. The word after the totals counts the blocks.
  INLINE static bool join_blocks(const u32* own, u32* all, u32 blocks) {
    __shared__ bool is_last;
    for (int i = threadIdx.x; is_private && i < (total < counts ? channels : channels * words);
         i += threads) {
      if (total == sum) atomicAdd(reinterpret_cast<u64*>(all) + i, u64(own[2 * i + 1]) << 32 | own[2 * i]);
      if (total == maximum) atomicMax(all + i, own[i]);
      if (total >= counts && own[i] != 0) atomicAdd(all + i, own[i]);
    }
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicAdd(all + channels * words, 1u) == blocks - 1;
    __syncthreads();
    if (is_last) __threadfence();
    return is_last;
  }

  // Each thread takes a run of one channel's bins, and starts from the total of the runs before it.
  INLINE static void store_running(const u32* totals, u32 cap, const auto& row_of) {
    __shared__ u32 of_warps[warps];
    constexpr int team_warps = most(warps / channels, 1), team = 32 * team_warps, run = ceil_div(words, team);
    static_assert(channels <= warps);
    const int c = threadIdx.x / team, first = threadIdx.x % team * run,
              end = c < channels ? min(first + run, words) : 0;
    u32 own = 0;
    for (int i = first; i < end; ++i) own += min(totals[c * words + i], cap);
    u32 running = own;
#pragma unroll
    for (int away = 1; away < 32; away *= 2) {
      const u32 earlier = from_lane(running, max(lane() - away, 0));
      if (lane() >= away) running += earlier;
    }
    if (lane() == 31) of_warps[threadIdx.x / 32] = running;
    __syncthreads();
    running -= own;
    for (int warp = c * team_warps; warp < threadIdx.x / 32; ++warp) running += of_warps[warp];
    for (int i = first; i < end; ++i) row_of(c)[i] = running += min(totals[c * words + i], cap);
  }

  // The frame has the size of a tile, the tiles across as its columns, and the blocks of a tile as its
  // shares.
  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const u32 blocks = frame.whole_shares, tile = frame.first_block_row + blockIdx.y;
    if (blockIdx.x >= blocks) return;
    __shared__ u32 own[is_private ? channels * words : 1];
    for (int i = threadIdx.x; total >= counts && is_private && i < channels * words; i += threads) own[i] = 0;
    if (total >= counts) __syncthreads();

    const bool is_alone = is_private && blocks == 1;
    u32* const all = is_alone ? nullptr : reinterpret_cast<u32*>(args.row(scratch, tile));
    Tally tally{is_private ? own : all};
    const u32 column = tile % frame.columns, row = tile / frame.columns;
    const u32 left = column * frame.width, top = row * frame.height, rest = frame.width % Config::pixels;
    visit<Config::pixels, Config::depth>(args, left, top, frame.width / Config::pixels, tally);
    if (Config::pixels > 1) visit<1, 1>(args, left + frame.width - rest, top, rest, tally);
#pragma unroll
    for (int c = 0; !is_private && c < channels; ++c) tally.end_run(c);
    if constexpr (total < counts) join_threads(tally, own);
    __syncthreads();
    if (!is_alone && !join_blocks(own, all, blocks)) return;

    const u32* const totals = is_alone ? own : all;
    const auto row_of = [&](int c) {
      return reinterpret_cast<u32*>(args.row(output, row * channels + c)) + column * words;
    };
    if constexpr (total == running_counts) {
      store_running(totals, args.u[Program::cap], row_of);
    } else {
      for (int i = threadIdx.x; i < channels * words; i += threads) row_of(i / words)[i % words] = totals[i];
    }
  }
};
