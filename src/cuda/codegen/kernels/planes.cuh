// Takes 16 source rows through a head that yields bytes, into a plane of shared memory for each channel.
//
// Planes lie in chunks of 32 columns, which have 16 lines for each channel. Lines 0 to 7 are rows 0, 1, 4, 5, 8, 9,
// 12 and 13, and the other eight the rows between those.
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

  INLINE static int place(int line, u32 column) { return column / 32 * chunk_bytes + line * 32 + column % 32; }

  using EdgeReaders = typename Config::Inputs::template With<PixelReader>;

  u8* memory;
  int origin, left, right;      // The column that comes first in memory, and those to load.
  int inner_left, inner_right;  // Between these, a lane loads its pixels as whole words.
  int y;                        // The row that this thread has under way.
  Readers readers[depth];
  EdgeReaders edge;

  INLINE Planes(const auto& args, u8* memory, int origin, int left, int right) : memory(memory), origin(origin), left(left), right(right) {
    const int end = (right + pixels - 1) & -pixels;
    inner_left = min(max(left & -pixels, Config::margin), end);
    inner_right = max(min(end, (args.frame.width - Config::margin) & -pixels), inner_left);
  }

  INLINE static int line() { return threadIdx.x / lanes; }
  INLINE static int row() { return line() % 8 / 2 * 4 + line() / 8 * 2 + line() % 2; }
  INLINE static int share() { return threadIdx.x % lanes; }

  // The columns before and after the inner ones go one a lane.
  INLINE int edges_before() const { return max(inner_left - left, 0); }
  INLINE int edges() const { return edges_before() + max(right - inner_right, 0); }
  INLINE int edge_column(int i) const { return i < edges_before() ? left + i : right - (edges() - i); }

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

  // A word for each channel, from four of the readers' pixels. The compiler would not see through a mere choice of bytes.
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

  INLINE void fetch(const auto& args, int x) {
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      readers[d].each([&](auto& reader, int plane, int) {
        const u8* const from = step_on(args.row(plane, y), x, reader.pixel_bytes);
        if (x + d * stride < inner_right) reader.fetch(from + d * stride * reader.pixel_bytes);
      });
    }
  }

  INLINE void fetch_edge(const auto& args, int i, EdgeReaders& to) const {
    const int x = X::source(edge_column(i), args.frame.width);
    to.each([&](auto& reader, int plane, int) { reader.fetch(step_on(args.row(plane, y), x, reader.pixel_bytes)); });
  }

  // Starts the first loads of the rows from `top` on. Those from `bottom` on need not exist, and repeat the last.
  INLINE void start(const auto& args, int top, int bottom) {
    y = min(top + row(), bottom - 1);
#if NOLOAD
    y = row();
#endif
    if (!Y::is_window && (top < 0 || top + 16 > args.frame.height)) y = Y::source(y, args.frame.height);
    fetch(args, inner_left + share() * pixels);
    if (share() < edges()) fetch_edge(args, share(), edge);
  }

  // Starts such rows on their way to the L2 cache.
  INLINE void prefetch(const auto& args, int top, int bottom) const {
    Config::Inputs::each_size([&](int plane, int bytes) {
      const u8* const start = step_on(args.row(plane, top + row()), inner_left, bytes) + 128 * share();
      if (u32(top + row()) < min(max(bottom, 0), args.frame.height) && 128 * share() < (inner_right - inner_left) * bytes) ::prefetch(start);
    });
  }

  INLINE void put(const auto& args, int x, u32 mask) {
#pragma unroll
    for (int d = 0; d < depth; ++d) {
      if (x - share() * pixels + d * stride >= inner_right) return;
      u32 words[pixels / 4][channels];
      const bool exists = x + d * stride < inner_right;
      if (Program::picks < 0 && !exists) return;
#pragma unroll
      for (int i = 0; i < pixels / 4; ++i) convert(args, readers[d], 4 * i, x + d * stride, words[i]);
#pragma unroll
      for (int c = 0; c < channels; ++c) {
        u32 run[pixels / 4];
#pragma unroll
        for (int i = 0; i < pixels / 4; ++i) run[i] = words[i][c] & mask;
        if (exists) store<pixels>(memory + place(line(), x - origin) + d * stride / 32 * chunk_bytes + 512 * c, run);
      }
    }
  }

  INLINE void put_edge(const auto& args, int i, EdgeReaders& from, u32 mask) const {
    const int column = edge_column(i);
    Sample in[Config::Inputs::samples];
    u32 out[channels];
    unpack(from, 0, in);
    Program::head(args, in, X::source(column, args.frame.width), y, out);
#pragma unroll
    for (int c = 0; c < channels; ++c)
      memory[place(line(), column - origin) + 512 * c] = u8(X::is_fill(column, args.frame.width) ? 0 : out[c] & mask);
  }

  INLINE void finish(const auto& args, int top) {
    const u32 mask = Y::is_fill(top + row(), args.frame.height) ? 0 : ~0u;
#pragma unroll 1
    for (int x = inner_left;; fetch(args, x + share() * pixels)) {
      put(args, x + share() * pixels, mask);
      x += depth * stride;
      if (x >= inner_right) break;
    }
    if (edges() == 0) return;
    if (share() < edges()) put_edge(args, share(), edge, mask);
    constexpr int at_once = X::is_window ? 1 : most(least(X::anchor / lanes, 4), 1);
#pragma unroll 1
    for (int first = lanes + share(); first < edges(); first += at_once * lanes) {
      EdgeReaders more[at_once];
#pragma unroll
      for (int i = 0; i < at_once; ++i) fetch_edge(args, min(first + i * lanes, edges() - 1), more[i]);
#pragma unroll
      for (int i = 0; i < at_once; ++i) {
        if (first + i * lanes < edges()) put_edge(args, first + i * lanes, more[i], mask);
      }
    }
  }
};
