// A filter of bytes in fixed point, as two products of banded matrices on the tensor cores.
//
// A block marches down its columns, 16 source rows at a time. All its threads take those through the head,
// into shared memory. A warp then sums its tiles of 16 target columns across, and keeps the rounded sums in a
// ring. When the ring has all that 16 target rows read, it sums down. Rows and columns are numbered so that a
// lane's sums across are its own part of the next product, and it ends with four pixels side by side in two
// rows.
template <class Program, class Config>
struct Banded {
  using Source = Planes<Program, Config>;
  static constexpr int channels = Program::channels, threads = Config::threads, warps = threads / 32;
  // The bytes of a weight and of a sum across.
  static constexpr int limbs = Program::weight_bytes, parts = Program::clamps_between ? 1 : 2;
  // The channels whose sums the registers hold at once.
  static constexpr int together = channels % 2 == 0 ? 2 : (channels == 3 ? 3 : 1);

  using Across = Weights<typename Program::X, limbs, true>;
  using Down = Weights<typename Program::Y, limbs, false>;

  // A slot of a ring has 16 rows of sums across: for each channel, and each half of the columns, a block of
  // each part.
  static constexpr int channel_bytes = 2 * parts * 128, slot_bytes = channels * channel_bytes;

  // Sixteen columns of a warp, and this lane's places in shared memory for them.
  struct Tile {
    int x, steps;
    u32 sources, weights, ring_to_store, ring_to_load;
  };

  Across across;
  Down down;
  int slots;
  u32 weights_down = opaque(down.place(0));
  u32 bias[4];

  INLINE static int g() { return lane() / 4; }
  INLINE static int t() { return lane() % 4; }

  INLINE Tile tile_at(int number, const u8* planes, const u8* rings) const {
    const auto band = across.band(number);
    const u32 ring = rings - shared_memory() + number * slots * slot_bytes;
    return {across.corner + 16 * number,
            across.steps_in(band),
            opaque(planes - shared_memory() + Source::place(g(), band.start + 8 * t())),
            opaque(across.place(number)),
            opaque(ring + store_blocks_offset<2 * parts>()),
            opaque(ring + load_blocks_offset())};
  }

  INLINE void sum_across(const auto& args, const Tile& tile, int slot) const {
    constexpr u32 zeros[4] = {};
    const u8* const sources = shared_memory() + tile.sources;
#pragma unroll
    for (int base = 0; base < channels; base += together) {
      u32 sums[together][2][limbs][4];
      Across::each_step(tile.weights, tile.steps, [&](bool is_first, int step, const auto& weights) {
#pragma unroll
        for (int i = 0; i < 2 * together; ++i) {
          u32 bytes[2];
          load<8>(sources + step * Source::chunk_bytes + (2 * base + i) * 256, bytes);
#pragma unroll
          for (int l = 0; l < limbs; ++l) {
            u32* const own = sums[i / 2][i % 2][l];
            multiply_add<false>(weights[l], bytes[0], bytes[1], own, !is_first ? own : l == 0 ? bias : zeros);
          }
        }
      });
#pragma unroll
      for (int c = 0; c < together; ++c)
        keep(sums[c], args.u[Program::shift],
             tile.ring_to_store + slot * slot_bytes + (base + c) * channel_bytes);
    }
  }

  INLINE static void keep(const u32 (*sums)[limbs][4], int shift, u32 to) {
    u32 words[2][parts];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      u32 rows[4] = {};
#pragma unroll
      for (int r = 0; r < 4; ++r) {
#pragma unroll
        for (int l = limbs - 1; l >= 0; --l) rows[r] = rows[r] * 256 + sums[r / 2][l][2 * half + r % 2];
        rows[r] = int(rows[r]) >> shift;
      }
      if constexpr (parts == 1) {
        words[half][0] = saturated_bytes(rows);
      } else {
        const u32 upper = __byte_perm(rows[0], rows[1], 0x5140),
                  lower = __byte_perm(rows[2], rows[3], 0x5140);
        words[half][0] = __byte_perm(upper, lower, 0x5410);
        words[half][1] = __byte_perm(upper, lower, 0x7632);
      }
    }
    store_blocks<2 * parts>(to, words[0]);
  }

  // Makes the pixels where a tile across meets one down, whose band starts in that slot.
  INLINE void sum_down(const auto& args, const Tile& tile, int row_tile, typename Down::Band band,
                       int first_slot) const {
    constexpr int together =
        Program::Y::is_window ? 1 : Banded::together;  // A window has fewer registers to spare.
    u32 totals[2][4][channels];
#pragma unroll
    for (int base = 0; base < channels; base += together) {
      u32 sums[together][2][limbs + parts - 1][4] = {};
      int slot = first_slot + lane() / 8 % 2;
      Down::each_step(
          weights_down + down.offset(row_tile), down.steps_in(band), [&](bool, int, const auto& weights) {
            slot = min(u32(slot), u32(slot - slots));
#pragma unroll
            for (int c = 0; c < together; ++c) {
              u32 words[4 * parts];  // For each half and each part, the upper rows' and the lower rows'.
#pragma unroll
              for (int i = 0; i < parts; ++i)
                load_blocks(tile.ring_to_load + slot * slot_bytes + (base + c) * channel_bytes + 256 * i,
                            words + 4 * i);
#pragma unroll
              for (int i = 0; i < 2 * limbs; ++i) {
                const int half = i / limbs, l = i % limbs;
                const u32* const own = words + 2 * parts * half;
                multiply_add<false>(weights[l], own[0], own[1], sums[c][half][l], sums[c][half][l]);
                if constexpr (parts == 2)
                  multiply_add<true>(weights[l], own[2], own[3], sums[c][half][l + 1], sums[c][half][l + 1]);
              }
            }
            slot += 2;
          });
#pragma unroll
      for (int i = 0; i < 8 * together; ++i) {
        const int c = i / 8, row = i / 4 % 2, p = i % 4;
        u32& total = totals[row][p][base + c] = 0;
#pragma unroll
        for (int l = limbs + parts - 2; l >= 0; --l) total = total * 256 + sums[c][p / 2][l][2 * row + p % 2];
      }
    }
#pragma unroll
    for (int row = 0; row < 2; ++row)
      finish_rows(args, tile.x, down.corner + 16 * row_tile + 8 * row, totals[row]);
  }

  template <class P>
  using Writer = ClippedWriter<P, 4, 4>;

  // Takes 16x8 pixels through the tail, and stores those that are the block's.
  INLINE void finish_rows(const auto& args, int x, int y, const u32 (*totals)[channels]) const {
    typename Config::Outputs::template With<Writer> writers;
#pragma unroll
    for (int p = 0; p < 4; ++p) {
      u32 out[Config::Outputs::samples];
      Program::tail(args, totals[p], column_in(args.frame, x + 4 * t() + p), row_in(args.frame, y + g()),
                    out);
      repack(writers, p, out);
    }
    writers.each([&](auto& writer, int plane, int) {
      plane += Config::Inputs::planes;
      writer.finish(step_on(args.row(plane, y), x, writer.pixel_bytes), args.planes[plane].pitch,
                    across.begin - x, across.end - x, down.end - y,
                    shared_memory() + threadIdx.x / 32 * Config::stage_bytes);
    });
  }

  INLINE void march(const auto& args, Source& source, int bottom, const u8* rings) const {
    // What is shuffled from one lane is known to be the same in all, which makes branches on it cheaper.
    const int warp = __shfl_sync(~0u, int(threadIdx.x / 32), 0);
    Tile tiles[Config::tiles];
#pragma unroll
    for (int i = 0; i < Config::tiles; ++i)
      tiles[i] = tile_at(min(warp + i * warps, across.tiles() - 1), source.memory, rings);
    const auto each_tile = [&](auto make) {
#pragma unroll
      for (int i = 0; i < Config::tiles; ++i) {
        if (warp + i * warps < across.tiles()) make(tiles[i]);
      }
    };
    int row_tile = 0;
    auto band = down.band(0);
#pragma unroll 1
    for (int latest = 0, slot = 0;; latest += 16, slot = slot + 1 == slots ? 0 : slot + 1) {
      const int top = down.origin + latest;
      source.finish(args, top);
      __syncthreads();
      source.start(args, top + 16, bottom);
      source.prefetch(args, top + 32, bottom);
      each_tile([&](const Tile& tile) { sum_across(args, tile, slot); });
      __syncthreads();
#pragma unroll 1
      for (; band.end <= latest + 16; band = down.band(row_tile)) {
        const int first = slot - u32(latest - band.start) / 16;
        each_tile([&](const Tile& tile) {
          sum_down(args, tile, row_tile, band, first < 0 ? first + slots : first);
        });
        if (++row_tile == down.tiles()) return;
      }
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int left = (frame.left & -min(frame.columns, 16)) + blockIdx.x * frame.columns;
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * frame.rows;
    const int begin = max(left, frame.left), right = min(left + frame.columns, frame.right);
    const int bottom = min(top + frame.rows, frame.bottom);
    if (begin >= right || top >= bottom) return;

    u8* const planes = shared_memory() + warps * Config::stage_bytes;
    u8* const weights = planes + frame.chunks * Source::chunk_bytes;
    u8* memory = weights;
    const Across across(args, memory, left, begin, right, Config::pixels, frame.steps);
    const Down down(args, memory, top, top, bottom, 1, (frame.slots + 1) / 2);

    const int source_bottom = Down::end_source(args, bottom - 1);
    Source source(args, planes, across.origin, Across::first_source(args, begin),
                  Across::end_source(args, right - 1));
    source.start(args, down.origin, source_bottom);
    source.prefetch(args, down.origin + 16, source_bottom);

#pragma unroll 1
    for (u8* at = weights + 16 * threadIdx.x; at < memory; at += 16 * threads)
      *reinterpret_cast<uint4*>(at) = {};
    __syncthreads();
    across.fill(args, threadIdx.x, threads);
    down.fill(args, threads - 1 - threadIdx.x, threads);
    __syncthreads();
    Banded banded{across, down, frame.slots};
#pragma unroll
    for (u32& bias : banded.bias) bias = opaque(args.u[Program::bias]);
    banded.march(args, source, source_bottom, memory);
  }
};
