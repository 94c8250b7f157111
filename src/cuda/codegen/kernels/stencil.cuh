// A program that reads the pixels around its own. A block copies its part of the inputs to shared memory as
// it is, with what the border puts beside it. The program is unrolled over a patch of pixels, which share
// their work.

// Where a block keeps an input: `Rows` rows of `Columns` pixels, and so many more on each side.
template <class P, int Columns, int Rows, class X, class Y>
struct Copy : P {
  static constexpr int before = ceil_div(X::anchor * P::pixel_bytes, 16) * 16;
  static constexpr int chunks = ceil_div(before + (Columns + X::count - 1 - X::anchor) * P::pixel_bytes, 16);
  static constexpr int pitch = 16 * chunks, rows = Rows + Y::count - 1, size = pitch * rows;
};

// A lane's view of those copies, which starts at its first pixel. Offsets that are constants cost nothing.
template <int Pixels, int Inputs>
struct Neighborhood {
  const u8* starts[Inputs];

  template <class C>
  INLINE static int place(int dx, int dy, int sample) {
    return dy * C::pitch + dx * C::pixel_bytes + sample * C::sample_bytes;
  }

  // Lanes with whole words of pixels load words, each of which serves several samples.
  template <class C>
  static constexpr bool has_words = Pixels * C::pixel_bytes % 4 == 0;

  // As a pixel program takes it: a word, or a biased code.
  template <class C>
  INLINE u32 sample(int plane, int dx, int dy, int sample) const {
    constexpr int access = has_words<C> ? 4 : C::sample_bytes;
    const int at = place<C>(dx, dy, sample);
    u32 word;
    load<access>(starts[plane] + (at & -access), &word);
    return bits_of<C::sample_bytes, access>(&word, (at & (access - 1)) / C::sample_bytes);
  }

  // That sample in the low half, and the one `apart` rows below in the high half. A byte fills its half
  // twice.
  template <class C>
  INLINE u32 pair(int plane, int dx, int dy, int sample, int apart) const {
    const int at = place<C>(dx, dy, sample), first = at & 3, second = first + C::sample_bytes - 1;
    u32 upper, lower;
    load<4>(starts[plane] + (at & -4), &upper);
    load<4>(starts[plane] + (at & -4) + apart * C::pitch, &lower);
    return __byte_perm(upper, lower, (first + 16 * second) * 0x101 + 0x4400);
  }
};

template <class Program, class Config>
struct Stencil {
  using X = typename Program::X;
  using Y = typename Program::Y;
  static constexpr int pixels = Config::pixels, threads = Config::threads;
  static constexpr int columns = 32 * pixels, lane_rows = Config::patch_rows * Config::depth,
                       rows = threads / 32 * lane_rows;

  template <class P>
  using CopyOf = Copy<P, columns, rows, X, Y>;
  template <class P>
  using Writer = ClippedWriter<P, pixels, 32>;

  // 16 bytes at the port's alignment. It may read 3 bytes on either side of them.
  template <class P>
  INLINE static void load_chunk(const u8* from, u32* chunk) {
    constexpr int access = widest(columns * P::pixel_bytes, most(P::alignment, 4));
    const int skew = P::alignment < 4 ? int(reinterpret_cast<i64>(from)) & 3 : 0;
    u32 words[5] = {};
#pragma unroll
    for (int at = 0; at < 16; at += access) load<access, true>(from - skew + at, words + at / 4);
    if (skew != 0) load<4, true>(from - skew + 16, words + 4);
#pragma unroll
    for (int i = 0; i < 4; ++i) chunk[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
  }

  // Whether the whole copy lies in the image, and in rows that exist.
  template <class C>
  INLINE static bool is_inside(const Frame& frame, int left, int top) {
    constexpr int margin = C::alignment < 4 ? 3 : 0;
    const i64 origin = i64(left) * C::pixel_bytes - C::before;
    return origin >= margin && origin + C::pitch + margin <= i64(frame.width) * C::pixel_bytes &&
           top >= Y::anchor && top + rows <= frame.bottom && top - Y::anchor + C::rows <= frame.height;
  }

  template <class C>
  INLINE static void copy_inside(const auto& args, int plane, int left, int top, u8* to) {
    constexpr int all = C::chunks * C::rows, depth = least(ceil_div(all, threads), 6);
    const u8* const corner = step_on(args.row(plane, top - Y::anchor), left, C::pixel_bytes) - C::before;
#pragma unroll 1
    for (u32 first = 0; first < all; first += depth * threads) {
      u32 chunks[depth][4];
#pragma unroll
      for (int d = 0; d < depth; ++d) {
        const u32 i = min(first + d * threads + threadIdx.x, u32(all - 1));
        load_chunk<C>(corner + i / C::chunks * args.planes[plane].pitch + i % C::chunks * 16, chunks[d]);
      }
#pragma unroll
      for (int d = 0; d < depth; ++d) {
        if (const u32 i = first + d * threads + threadIdx.x; i < all) store<16>(to + 16 * i, chunks[d]);
      }
    }
  }

  // For the target pixels from (left, top) up to (right, bottom).
  template <class C>
  INLINE static void copy_at_edge(const auto& args, int plane, int left, int top, int right, int bottom,
                                  u8* to) {
    constexpr int margin = C::alignment < 4 ? 3 : 0, bytes = C::pixel_bytes,
                  depth = least(ceil_div(C::chunks * C::rows, threads), 6);
    const int width = args.frame.width, needed_rows = bottom - top + Y::count - 1;
    const auto row = [&](int i) {
      return args.row(plane, Y::source(top - Y::anchor + i, args.frame.height));
    };

    // All in bytes of the copy's rows.
    const i64 origin = i64(left) * bytes - C::before;
    const int begin = C::before - X::anchor * bytes,
              end = C::before + (right - left + X::count - 1 - X::anchor) * bytes;
    const int inner_begin = int(min(max(margin - origin + 15, 0ll), i64(end + 15))) & -16;
    const int inner_end =
        int(max(min(i64(end + 15), i64(width) * bytes - margin - origin), i64(inner_begin))) & -16;

#pragma unroll 2
    for (u32 i = threadIdx.x; i < needed_rows * C::chunks; i += threads) {
      if (u32(i % C::chunks * 16 - inner_begin) >= u32(inner_end - inner_begin)) continue;
      u32 chunk[4];
      load_chunk<C>(row(i / C::chunks) + (origin + int(i % C::chunks) * 16), chunk);
      store<16>(to + 16 * i, chunk);
    }

    const int ahead = max(min(inner_begin, end) - begin, 0),
              outer = ahead + max(end - max(inner_end, begin), 0);
#pragma unroll 1
    for (u32 i = threadIdx.x; i < needed_rows * outer; i += threads) {
      const int nth = i % outer, at = nth < ahead ? begin + nth : end - (outer - nth);
      const int x = X::source(left - X::anchor + (at - begin) / bytes, width);
      to[i / outer * C::pitch + at] = row(i / outer)[i64(x) * bytes + (at - begin) % bytes];
    }
  }

  INLINE static void run(const auto& args) {
    const Frame& frame = args.frame;
    const int left = (frame.left / columns + blockIdx.x) * columns, right = min(left + columns, frame.right);
    const int top = frame.top + (frame.first_block_row + blockIdx.y) * rows,
              bottom = min(top + rows, frame.bottom);
    if (left >= right || top >= bottom) return;

    u8* memory = shared_memory() + threads / 32 * Config::stage_bytes;
    typename Program::Neighbors neighbors;
    typename Config::Inputs::template With<CopyOf> copies;
    copies.each([&]<class C>(C, int plane, int) {
      is_inside<C>(frame, left, top) ? copy_inside<C>(args, plane, left, top, memory)
                                     : copy_at_edge<C>(args, plane, left, top, right, bottom, memory);
      neighbors.starts[plane] = memory + (Y::anchor + threadIdx.x / 32 * lane_rows) * C::pitch + C::before +
                                lane() * pixels * C::pixel_bytes;
      memory += C::size;
    });
    __syncthreads();

    const int first = top + threadIdx.x / 32 * lane_rows;
#pragma unroll 1
    for (int y = first; y < min(first + lane_rows, bottom); y += Config::patch_rows) {
      u32 out[Config::patch_rows][pixels][Config::Outputs::samples];
      Program::tail(args, neighbors, left + lane() * pixels, y, out[0][0]);
#pragma unroll
      for (int r = 0; r < Config::patch_rows; ++r) {
        typename Config::Outputs::template With<Writer> writers;
#pragma unroll
        for (int p = 0; p < pixels; ++p) repack(writers, p, out[r][p]);
        writers.each([&](auto& writer, int plane, int) {
          plane += Config::Inputs::planes;
          writer.finish(step_on(args.row(plane, y + r), left, writer.pixel_bytes), 0, frame.left - left,
                        right - left, bottom - y - r,
                        shared_memory() + threadIdx.x / 32 * Config::stage_bytes);
        });
      }
      copies.each(
          [&]<class C>(C, int plane, int) { neighbors.starts[plane] += Config::patch_rows * C::pitch; });
    }
  }
};
