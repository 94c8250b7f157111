// Takes 16 source rows through a head that yields bytes, into a plane of shared memory for each channel.
//
// Planes lie in chunks of 32 columns, which have 16 lines for each channel. Lines 0 to 7 are rows 0, 1, 4, 5,
// 8, 9, 12 and 13, and the other eight the rows between those.
template <class Program, class Config>
struct Planes {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int channels = Program::channels, pixels = Config::pixels, depth = Config::depth;
  static constexpr int lanes = Config::threads / 16, stride = lanes * pixels;
  static constexpr int chunk_bytes = channels * 512 + 32;  // So that they start on different banks.

  template <class P>
  using Reader = LaneReader<P, pixels>;
  template <class P>
  using PixelReader = DirectReader<P, 1>;
  using Readers = typename Config::Inputs::template With<Reader>;

  using EdgeReaders = typename Config::Inputs::template With<PixelReader>;

  // The most columns that a block loads, if that is known.
  static constexpr int widest_span =
      X::is_window ? 1 << 30 : Config::threads / 2 * Config::tiles * X::step + X::count + pixels - 1;
  // Columns beyond the image's edge are copied within shared memory, unless their sources lie far away.
  static constexpr bool mirrors = !X::is_window && X::edge != wrap;

  INLINE static int place(int line, u32 column) {
    return column / 32 * chunk_bytes + line * 32 + column % 32;
  }

  u8* memory;
  int origin, left, right;      // The column that comes first in memory, and those that are needed.
  int begin, end;               // Those of them to load.
  int inner_left, inner_right;  // Between these, a lane loads its pixels as whole words.
  bool has_edges;
  int runs;                                            // Of this lane, in a row.
  u32 own;                                             // Where its first run goes.
  const u8* origins[most(Config::Inputs::planes, 1)];  // Where that is in row 0.
  int row = opaque(line() % 8 / 2 * 4 + line() / 8 * 2 + line() % 2);
  int y;  // The row that this thread has under way.
  Readers readers[depth];
  EdgeReaders edge;

  INLINE Planes(const auto& args, u8* memory, int origin, int left, int right)
      : memory(memory), origin(origin), left(left), right(right) {
    const int width = args.frame.width;
    begin = mirrors ? max(left, 0) : left;
    end = mirrors ? min(right + (left < 0 && X::count % 2 == 0), width) : right;
    const int last = (end + pixels - 1) & -pixels;
    inner_left = min(max(begin & -pixels, Config::margin), last);
    inner_right = max(min(last, (width - Config::margin) & -pixels), inner_left);
    has_edges = left < inner_left || max(right, end) > inner_right;
    runs = opaque(u32(inner_right - first_column() + stride - 1) / stride);
    own = opaque(memory - shared_memory() + place(line(), first_column() - origin));
    Config::Inputs::each_size([&](int plane, int bytes) {
      origins[plane] = opaque(step_on(args.row(plane, 0), first_column(), bytes));
    });
  }

  INLINE static int line() { return threadIdx.x / lanes; }
  INLINE static int share() { return threadIdx.x % lanes; }
  INLINE int first_column() const { return inner_left + share() * pixels; }

  // The columns before and after the inner ones go one a lane.
  INLINE int edges_before() const { return max(min(inner_left, end) - begin, 0); }
  INLINE int edges() const { return edges_before() + max(end - inner_right, 0); }
  INLINE int edge_column(int i) const { return i < edges_before() ? begin + i : end - (edges() - i); }
  INLINE int source_of(const auto& args, int column) const {
    return X::edge == wrap ? X::source(column, args.frame.width) : column;
  }

  // Sample `first` of each of four pixels, from the words of a reader that start at `word`.
  INLINE static u32 four_of(const auto& reader, int word, int first) {
    u32 result = reader.word(word);
#pragma unroll
    for (int w = 1; w < reader.samples; ++w) {
      u32 selector = 0;
#pragma unroll
      for (int p = 0; p < 4; ++p) {
        const int at = first + reader.samples * p;
        selector |= (at / 4 == w ? 4 + at % 4 : w == 1 ? at % 4 : p) << 4 * p;
      }
      result = __byte_perm(result, reader.word(word + w), selector);
    }
    return result;
  }

  // A word for each channel, from four of the readers' pixels. The compiler would not see through a mere
  // choice of bytes.
  INLINE void convert(const auto& args, Readers& readers, int first, int x, u32* words) const {
    if constexpr (Program::picks >= 0) {
      readers.each([&](auto& reader, int, int first_sample) {
#pragma unroll
        for (int c = 0; c < channels; ++c) {
          const u32 sample = (Program::picks >> 4 * c & 15) - first_sample;
          if (sample < reader.samples) words[c] = four_of(reader, first / 4 * reader.samples, sample);
        }
      });
    } else {
      u32 codes[channels][4];
#pragma unroll
      for (int p = 0; p < 4; ++p) {
        Sample in[Config::Inputs::samples];
        u32 out[channels];
        unpack(readers, first + p, in);
        Program::head(args, in, x + first + p, y, out);
#pragma unroll
        for (int c = 0; c < channels; ++c) codes[c][p] = out[c];
      }
#pragma unroll
      for (int c = 0; c < channels; ++c) words[c] = piece<4, 1>(codes[c], 0);
    }
  }

  INLINE void fetch(const auto& args, int first) {
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      readers[d].each([&](auto& reader, int plane, int) {
        const u8* const from =
            origins[plane] + u32(y) * args.planes[plane].pitch + u32(first * stride * reader.pixel_bytes);
        if (first + d < runs) reader.fetch(from + d * stride * reader.pixel_bytes);
      });
    }
  }

  INLINE void fetch_edge(const auto& args, int i) {
    const int x = source_of(args, edge_column(i));
    edge.each([&](auto& reader, int plane, int) {
      reader.fetch(step_on(args.row(plane, y), x, reader.pixel_bytes));
    });
  }

  // Starts the first loads of the rows from `top` on. Those from `bottom` on need not exist, and repeat the
  // last.
  INLINE void start(const auto& args, int top, int bottom) {
    y = min(top + row, bottom - 1);
    if (!Y::is_window && u32(y) >= args.frame.height) y = Y::source(y, args.frame.height);
    fetch(args, 0);
    if (!has_edges) return;
    __syncwarp();  // Or the assembler would run the rest under a predicate, at full cost to every block.
    if (share() < edges()) fetch_edge(args, share());
  }

  // Starts such rows on their way to the L2 cache, a line of it for each lane.
  INLINE void prefetch(const auto& args, int top, int bottom) const {
    Config::Inputs::each_size([&](int plane, int bytes) {
      const u8* const start =
          origins[plane] + u32(top + row) * args.planes[plane].pitch + share() * (128 - pixels * bytes);
      if (u32(top + row) < min(bottom, args.frame.height) &&
          128 * share() < (inner_right - inner_left) * bytes)
        ::prefetch(start);
    });
  }

  INLINE void put(const auto& args, int first, u32 mask) {
    u8* const to = shared_memory() + own + first * (stride / 32 * chunk_bytes);
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      if (first + d >= runs) return;
      u32 words[pixels / 4][channels];
#pragma unroll
      for (int i = 0; i < pixels / 4; ++i)
        convert(args, readers[d], 4 * i, first_column() + (first + d) * stride, words[i]);
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        u32 run[pixels / 4];
#pragma unroll
        for (int i = 0; i < pixels / 4; ++i) run[i] = words[i][c] & mask;
        store<pixels>(to + d * stride / 32 * chunk_bytes + 512 * c, run);
      }
    }
  }

  INLINE void put_edges(const auto& args, u32 mask) {
#pragma unroll 1
    for (int i = share(); i < edges(); i += lanes) {
      if (i >= lanes) fetch_edge(args, i);
      Sample in[Config::Inputs::samples];
      u32 out[channels];
      unpack(edge, 0, in);
      Program::head(args, in, source_of(args, edge_column(i)), y, out);
#pragma unroll
      for (int c = 0; c < channels; ++c)
        memory[place(line(), edge_column(i) - origin) + 512 * c] = u8(out[c] & mask);
    }
  }

  // A warp does that for the lines that it has loaded.
  INLINE void mirror(int width) const {
    constexpr int lines = 32 / lanes;
    const int before = max(-left, 0), outside = before + max(right - width, 0),
              first = threadIdx.x / 32 * lines;
    __syncwarp();
#pragma unroll 1
    for (int i = lane(); i < outside; i += 32) {
      const int column = i < before ? left + i : right - (outside - i);
      const u8* const from =
          memory +
          place(first,
                (width > X::count ? X::nearby_source(column, width) : X::source(column, width)) - origin);
      u8 bytes[lines * channels];
#pragma unroll
      for (int j = 0; j < lines * channels; ++j)
        bytes[j] = X::edge == constant ? 0 : from[j % lines * 32 + j / lines * 512];
#pragma unroll
      for (int j = 0; j < lines * channels; ++j)
        memory[place(first, column - origin) + j % lines * 32 + j / lines * 512] = bytes[j];
    }
  }

  INLINE void finish(const auto& args, int top) {
    const u32 mask = Y::is_fill(top + row, args.frame.height) ? 0 : ~0u;
#pragma unroll 1
    for (int first = 0;; fetch(args, first)) {
      put(args, first, mask);
      first += depth;
      if (depth * stride >= widest_span || first >= runs) break;
    }
    if (!has_edges) return;
    put_edges(args, mask);
    if constexpr (mirrors) mirror(args.frame.width);
  }
};
