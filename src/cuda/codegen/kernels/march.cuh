// A small filter, in registers. A warp marches down a band of columns, of which each lane owns
// Config::pixels. Each source row is loaded once, goes through the head, and is added to the sums of the
// target rows that it belongs to. A finished row gets its neighbours by shuffle, so the outermost lanes
// are only a halo. The loads run Config::depth steps ahead.
//
// Bands stay inside the image, so their loads are whole vectors and their loop has no test. The few
// target columns that are left on either side go to the first blocks of each row, which gather them.

template <class Program, class Config>
struct Band {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels, pixels = Config::pixels, targets = pixels / X::step;
  // A step takes Y::step source rows and finishes one target row. This many are under way at once:
  static constexpr int open = ceil_div(Y::count, Y::step);
  // So that a row's last tap ends a step, its first step starts with this many rows that it does not need.
  static constexpr int idle = open * Y::step - Y::count;

  template <class P>
  using Reader = LaneReader<P, pixels>;
  template <class P>
  using Writer = LaneWriter<P, targets>;
  using Row = typename Config::Inputs::template With<Reader>;

  int x, target_x;    // This lane's first source column, and first target column.
  int share, shares;  // Its place among the lanes that store, and how many those are.
  const u8* sources[most(Config::Inputs::planes, 1)];  // Its pixels in row 0 of each plane.
  u8* destinations[Config::Outputs::planes];           // Those in the next row to be finished.
  float sums[open][pixels][channels];                  // The oldest comes last.

  // Row s of the step that finishes target row y.
  INLINE static int source_row(int y, int s) { return (y + open - 1) * Y::step - Y::anchor - idle + s; }

  INLINE void fetch(const auto& args, int y, int s, Row& row) const {
    const int source = Y::nearby_source(source_row(y, s), args.frame.height);
    row.each([&](auto& reader, int plane, int) {
      reader.fetch(sources[plane] + wide_product(source, args.planes[plane].pitch));
    });
  }

  INLINE void add(const auto& args, int y, int s, Row& row) {
    const int source = source_row(y, s), height = args.frame.height;
#pragma unroll
    for (int p = 0; p < pixels; ++p) {
      Sample in[Config::Inputs::samples];
      u32 out[channels];
      unpack(row, p, in);
      Program::head(args, in, x + p, Y::nearby_source(source, height), out);
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        const float value = Y::or_fill(args.u, source, height, c, as_float(out[c]));
#pragma unroll
        for (int age = 0; age < open; ++age) {
          const int k = age * Y::step + s - idle;
          if (k >= 0) sums[age][p][c] = Y::add(args.u, k, value, sums[age][p][c]);
        }
      }
    }
  }

  INLINE void age_sums() {
#pragma unroll
    for (int age = open - 1; age > 0; --age) {
#pragma unroll
      for (int p = 0; p < pixels; ++p) {
#pragma unroll
        for (int c = 0; c < channels; ++c) sums[age][p][c] = sums[age - 1][p][c];
      }
    }
  }

  INLINE void finish_row(const auto& args, int y, bool exists) {
    constexpr int reach = pixels - X::step + X::count, behind = Config::left_lanes * pixels - X::anchor;
    float line[reach][channels];
#pragma unroll
    for (int i = 0; i < reach; ++i) {
      const int p = (behind + i) % pixels, away = (behind + i) / pixels - Config::left_lanes;
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        const float own = sums[open - 1][p][c];
        line[i][c] = away == 0  ? own
                     : away < 0 ? __shfl_up_sync(~0u, own, -away)
                                : __shfl_down_sync(~0u, own, away);
      }
    }

    typename Config::Outputs::template With<Writer> writers;
#pragma unroll
    for (int t = 0; t < targets; ++t) {
      u32 in[channels], out[Config::Outputs::samples];
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        float sum = 0;
#pragma unroll
        for (int k = 0; k < X::count; ++k) sum = X::add(args.u, k, line[t * X::step + k][c], sum);
        in[c] = as_int(sum);
      }
      Program::tail(args, in, column_in(args.frame, target_x + t), row_in(args.frame, y), out);
      repack(writers, t, out);
    }
    writers.each([&](auto& writer, int plane, int) {
      writer.finish(destinations[plane], share, exists ? shares : 0);
      destinations[plane] += args.planes[Config::Inputs::planes + plane].pitch;
    });
  }

  // Makes the target rows from `top` up to `bottom`.
  INLINE void run(const auto& args, int top, int bottom) {
    // The steps before the first that finishes a row, and then the steps that are loaded ahead.
    constexpr int lead = open - 1;
    Row rows[lead + Config::depth][Y::step];
    // Steps past the last repeat it, as further rows may not exist.
    const auto after = [&](int y, int steps) { return steps > 0 ? min(y + steps, bottom - 1) : y + steps; };
#pragma unroll
    for (int i = idle; i < (lead + Config::depth) * Y::step; ++i) {
      const int step = i / Y::step, s = i % Y::step;
      if (lead > 0 || s >= idle) fetch(args, after(top, step - lead), s, rows[step][s]);
    }
#pragma unroll
    for (int step = 0; step < lead; ++step) {
#pragma unroll
      for (int s = step == 0 ? idle : 0; s < Y::step; ++s) add(args, top - lead + step, s, rows[step][s]);
      age_sums();
    }

    // With a test ahead of the loop, the compiler would move its first loads down here.
#pragma unroll 1
    for (int y = top;; y += Config::depth) {
      const bool more = y + Config::depth < bottom;
#pragma unroll
      for (int d = 0; d < Config::depth; ++d) {
#pragma unroll
        for (int s = lead > 0 ? 0 : idle; s < Y::step; ++s) {
          Row row = rows[lead + d][s];
          if (more) fetch(args, after(y, d + Config::depth), s, rows[lead + d][s]);
          add(args, after(y, d), s, row);
        }
        finish_row(args, y + d, d == 0 || y + d < bottom);
        age_sums();
      }
      if (!more) return;
    }
  }
};

template <class Program, class Config>
struct March {
  static constexpr int targets = Config::pixels / Program::X::step;

  INLINE static void gather_edges(const auto& args, int top, int bottom) {
    const int begin = args.frame.inner_begin, inner = args.frame.inner_end - begin;
    const u32 columns = args.frame.right - args.frame.left - inner;
    const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
    const int x = args.frame.left + i % columns, y = top + i / columns;
    if (y < bottom) Gather<Program, Config, true>::make(args, x < begin ? x : x + inner, y);
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * frame.rows;
    const int bottom = min(top + frame.rows, frame.bottom);
    // A test of the warp's index would make the assembler allow for divergence all through the band.
    if (blockIdx.x < frame.edge_blocks) return gather_edges(args, top, bottom);

    const u32 warp = warp_column() - frame.edge_blocks * (blockDim.x / 32);
    const u32 first = frame.inner_begin + warp * (Config::lanes * targets);
    if ((first >= frame.inner_end) | (top >= bottom)) return;
    const int share = lane() - Config::left_lanes,
              shares = min((frame.inner_end - first) / targets, u32(Config::lanes));
    // Lanes past the last band's halo load what that halo does.
    const int x =
        (first / targets + min(share, shares + 31 - Config::lanes - Config::left_lanes)) * Config::pixels;

    Band<Program, Config> band{x, int(first) + share * targets, share, shares};
    Config::Inputs::each_size(
        [&](int plane, int bytes) { band.sources[plane] = args.row(plane, 0) + i64(x) * bytes; });
    Config::Outputs::each_size([&](int plane, int bytes) {
      band.destinations[plane] = args.row(Config::Inputs::planes + plane, top) + i64(band.target_x) * bytes;
    });
    band.run(args, top, bottom);
  }
};
