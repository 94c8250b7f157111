// A small filter, in registers. A warp marches down a band of columns, of which each lane owns
// Form::pixels. Each source row is loaded once, goes through the head, and is added to the sums of the
// target rows that it belongs to. A finished row gets its neighbours by shuffle, so the outermost lanes
// are only a halo. The loads run Form::depth steps ahead.

// A lane's pixels from any address, as the aligned words that hold them. It reads up to 4 bytes on
// either side of them.
template <class P, int Pixels>
struct ShiftedReader : P {
  static constexpr int words = Pixels * P::pixel_bytes / 4;
  u32 run[words + 1];
  int skew;

  INLINE void fetch(const u8* from) {
    skew = int(reinterpret_cast<i64>(from)) & 3;
    UNROLL for (int i = 0; i <= words; ++i) load<4>(from - skew + 4 * i, run + i);
  }

  INLINE u32 sample(int i) const {
    constexpr int each = 4 / P::sample_bytes;
    const u32 word = __funnelshift_r(run[i / each], run[i / each + 1], 8 * skew);
    return sample_of<P::sample_bytes, 4>(&word, i % each);
  }
};

// For a band well inside the image, where a lane's columns are consecutive.
template <class P, int Pixels>
struct InnerReader : If<(P::alignment < 4 && Pixels * P::pixel_bytes % 4 == 0), ShiftedReader<P, Pixels>,
                        DirectReader<P, Pixels>>::Type {
  INLINE void start(const u8* row, const int* columns) {
    this->fetch(row + i64(columns[0]) * P::pixel_bytes);
  }
};

// For a band at an edge, where the border decides each column.
template <class P, int Pixels>
struct EdgeReader : P {
  DirectReader<P, 1> pixels[Pixels];

  INLINE void start(const u8* row, const int* columns) {
    UNROLL for (int p = 0; p < Pixels; ++p) pixels[p].fetch(row + i64(columns[p]) * P::pixel_bytes);
  }
  INLINE u32 sample(int i) const { return pixels[i / P::samples].sample(i % P::samples); }
};

template <class Program, class Form, bool AtEdge>
struct Band {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels, pixels = Form::pixels, targets = pixels / X::step;
  static constexpr int depth = AtEdge ? Form::edge_depth : Form::depth;
  // A step takes Y::step source rows and finishes one target row. This many are under way at once:
  static constexpr int open = ceil_div(Y::count, Y::step);
  // So that a row's last tap ends a step, its first step starts with this many rows that it does not need.
  static constexpr int idle = open * Y::step - Y::count;

  template <class P>
  using Reader = typename If<AtEdge, EdgeReader<P, pixels>, InnerReader<P, pixels>>::Type;
  template <class P>
  using Writer = SpanWriter<P, targets>;
  using Row = typename Form::Inputs::template With<Reader>;

  int x, top;  // This lane's first source column, and the warp's first target row.
  int columns[pixels];
  float sums[open][pixels][channels] = {};  // The oldest comes last.

  INLINE int source_row(int step, int s) const { return (top + step) * Y::step - Y::anchor - idle + s; }
  INLINE static bool is_needed(int step, int s) { return s >= idle || (open > 1 && step > 0); }

  INLINE void fetch(const auto& args, int step, Row* rows) const {
    UNROLL for (int s = 0; s < Y::step; ++s) {
      if (!is_needed(step, s)) continue;
      const int y = Y::source(source_row(step, s), args.frame.height);
      rows[s].each([&](auto& reader, int plane, int) { reader.start(args.row(plane, y), columns); });
    }
  }

  INLINE void accumulate(const auto& args, int step, Row* rows) {
    UNROLL for (int p = 0; p < pixels; ++p) {
      UNROLL for (int c = 0; c < channels; ++c) {
        UNROLL for (int age = open - 1; age > 0; --age) sums[age][p][c] = sums[age - 1][p][c];
      }
    }
    UNROLL for (int s = 0; s < Y::step; ++s) {
      if (!is_needed(step, s)) continue;
      const int y = source_row(step, s);
      UNROLL for (int p = 0; p < pixels; ++p) {
        u32 in[Form::Inputs::samples], out[channels];
        unpack(rows[s], p, in);
        Program::head(args.u, in, columns[p], Program::uses_position ? Y::source(y, args.frame.height) : 0,
                      out);
        UNROLL for (int c = 0; c < channels; ++c) {
          const float value = Y::or_fill(args.u, y, args.frame.height, c, as_float(out[c]));
          UNROLL for (int age = 0; age < open; ++age) {
            const int k = age * Y::step + s - idle;
            if (k >= 0) sums[age][p][c] = Y::add(args.u, k, value, sums[age][p][c]);
          }
        }
      }
    }
  }

  INLINE void finish_row(const auto& args, int y) const {
    constexpr int reach = pixels - X::step + X::count, behind = Form::left_lanes * pixels - X::anchor;
    float line[reach][channels];
    UNROLL for (int i = 0; i < reach; ++i) {
      const int p = (behind + i) % pixels, away = (behind + i) / pixels - Form::left_lanes;
      UNROLL for (int c = 0; c < channels; ++c) {
        float value = sums[open - 1][p][c];
        if (AtEdge) value = X::or_fill(args.u, x + p, int(args.frame.width), c, value);
        line[i][c] = away == 0 ? value : __shfl_sync(~0u, value, lane() + away);
      }
    }

    const int first = warp_column() * (Form::lanes * targets), share = lane() - Form::left_lanes;
    typename Form::Outputs::template With<Writer> writers;
    UNROLL for (int t = 0; t < targets; ++t) {
      u32 in[channels], out[Form::Outputs::samples];
      UNROLL for (int c = 0; c < channels; ++c) {
        float sum = 0;
        UNROLL for (int k = 0; k < X::count; ++k) sum = X::add(args.u, k, line[t * X::step + k][c], sum);
        in[c] = as_int(sum);
      }
      Program::tail(args.u, in, first + share * targets + t, y, out);
      repack(writers, t, out);
    }
    const int length =
        AtEdge ? min(args.frame.target_width - first, Form::lanes * targets) : Form::lanes * targets;
    writers.each([&](auto& writer, int plane, int) {
      u8* const span = args.row(Form::Inputs::planes + plane, y) + i64(first) * writer.pixel_bytes;
      writer.finish(span, length, share < Form::lanes ? share : -1, warp_stage<Form::stage_bytes>());
    });
  }

  INLINE void run(const auto& args) {
    UNROLL for (int p = 0; p < pixels; ++p) columns[p] =
        AtEdge ? X::source(x + p, int(args.frame.width)) : x + p;
    const int steps = min(args.frame.rows, args.frame.target_height - top) + open - 1;
    Row ahead[depth][Y::step];
    UNROLL for (int d = 0; d < depth; ++d) {
      if (d < steps) fetch(args, d, ahead[d]);
    }
    _Pragma("unroll 1") for (int base = 0;; base += depth) {
      __builtin_assume(base >= 0 && base < 1 << 30);
      UNROLL for (int d = 0; d < depth; ++d) {
        const int step = base + d;
        if (step >= steps) return;
        Row rows[Y::step];
        UNROLL for (int s = 0; s < Y::step; ++s) rows[s] = ahead[d][s];
        if (step + depth < steps) fetch(args, step + depth, ahead[d]);
        accumulate(args, step, rows);
        if (step >= open - 1) finish_row(args, top + step - (open - 1));
      }
    }
  }
};

template <class Program, class Form>
struct March {
  INLINE static void run(const auto& args) {
    constexpr int margin = 4;  // Pixels, for what a ShiftedReader reads beside its own.
    const int left = (int(warp_column()) * Form::lanes - Form::left_lanes) * Form::pixels;
    const int x = left + lane() * Form::pixels, top = warp_row(args.frame) * args.frame.rows;
    if (top >= args.frame.target_height) return;
    if (left >= margin && left + 32 * Form::pixels + margin <= int(args.frame.width)) {
      Band<Program, Form, false>{x, top}.run(args);
    } else {
      Band<Program, Form, true>{x, top}.run(args);
    }
  }
};
