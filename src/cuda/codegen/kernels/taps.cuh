// One axis of a filter.

enum Border { reflect101, replicate, reflect, wrap, constant };

// Sums are f32 or, for a window, perhaps wrapping integers.
template <class Sum>
INLINE Sum from_bits(u32 bits) {
  return bits;
}
template <>
INLINE float from_bits(u32 bits) {
  return as_float(bits);
}
INLINE u32 to_bits(u32 sum) { return sum; }
INLINE u32 to_bits(float sum) { return as_int(sum); }
INLINE u32 add_product(u32 weight, u32 value, u32 sum) { return weight * value + sum; }
INLINE float add_product(float weight, float value, float sum) { return fmaf(weight, value, sum); }

// Marks a tap that is not there: a NaN that no weight is, or an integer that adds nothing.
template <class Sum>
constexpr u32 skip = Sum(0.5f) == 0 ? 0 : 0xFFA5A5A5;
template <class Sum>
INLINE Sum unlike_skip(u32 weight) {
  return from_bits<Sum>(skip<Sum> != 0 && weight == skip<Sum> ? weight + 1 : weight);
}

// The source indices that one output sums.
struct Reach {
  int first, count;
};

// The taps are uniforms from FirstTap on, and a constant border's values from FirstFill on.
template <int Count, int Step, Border Edge, int FirstTap, int FirstFill, bool SkipsZeros,
          int Anchor = Count / 2>
struct Taps {
  static constexpr int count = Count, step = Step, anchor = Anchor;
  static constexpr Border edge = Edge;
  static constexpr bool is_window = false;

  // Whether a tap of that weight is left out, so that a NaN under it does not spread.
  INLINE static bool skips(float weight) { return SkipsZeros && weight == 0; }
  INLINE static bool skips(u32) { return false; }

  INLINE static float tap(const auto& u, int k) { return as_float(u[FirstTap + k]); }

  // Adds tap k's product to the sum of those before it.
  INLINE static float add(const auto& u, int k, float value, float sum) {
    if (skips(tap(u, k))) return k == 0 ? -0.f : sum;
    return k == 0 ? tap(u, k) * value : fmaf(tap(u, k), value, sum);
  }

  // The sample that stands at index i of `size`. Under a constant border, one that is safe to load.
  INLINE static int source(int i, int size) {
    if (Edge == replicate || Edge == constant) return max(0, min(i, size - 1));
    if (u32(i) < u32(size)) return i;
    if (Edge == wrap) return i < 0 ? size - 1 - ~i % size : i % size;
    const u32 period = Edge == reflect ? 2u * size : max(2u * size - 2, 1u);
    const u32 phase = u32(i >= 0 ? i : Edge == reflect ? ~i : -i) % period;
    return phase < u32(size) ? phase : period - phase - (Edge == reflect);
  }

  // The same without a branch, for an i that is less than `size` outside. Further out, it is only safe.
  INLINE static int nearby_source(int i, int size) {
    if (Edge == reflect101) i = min(u32(abs(i)), 2u * size - 2 - i);
    if (Edge == reflect) i = min(u32(i < 0 ? ~i : i), 2u * size - 1 - i);
    if (Edge == wrap) i += i < 0 ? size : i >= size ? -size : 0;
    return max(0, min(i, size - 1));
  }

  INLINE static bool is_fill(int i, int size) { return Edge == constant && u32(i) >= u32(size); }

  // The value of that sample, or the constant that takes its place.
  template <class Sum>
  INLINE static Sum or_fill(const auto& u, int i, int size, int channel, Sum value) {
    return is_fill(i, size) ? from_bits<Sum>(u[FirstFill + channel]) : value;
  }

  // The rest is what a tile asks of these and of a Window alike.
  static constexpr float start = -0.f;
  INLINE static Reach reach(const auto&, int i) { return {i * Step - anchor, Count}; }
  INLINE static int most_taps(const auto&) { return Count; }
  INLINE static u32 weight(const auto& args, int, int k) { return args.u[FirstTap + k]; }
  INLINE static auto finish(auto sum, auto) { return sum; }
  // Where index i stands among a tile's columns, which go on past the image's edges.
  INLINE static int column(int i, int) { return i; }
};

// Taps that Program::taps computes for each output. The uniform MostTaps bounds their number. Unless
// WholeTotal is -1, the weights are made whole numbers that add up to that uniform.
template <class Program, bool Normalize, int MostTaps, int WholeTotal>
struct Window : Taps<1, 1, replicate, 0, 0, true> {
  static constexpr bool is_window = true, normalizes = Normalize;
  static constexpr float start = 0.f;

  INLINE static Reach reach(const auto& args, int i) {
    u32 out[3];
    Program::taps(args, nullptr, i, 0, out);
    return {int(out[0]), int(out[1])};
  }
  INLINE static int most_taps(const auto& args) { return max(int(args.u[MostTaps]), 1); }
  INLINE static u32 weight(const auto& args, int i, int k) {
    u32 out[3];
    Program::taps(args, nullptr, i, k, out);
    return out[2];
  }
  // Visits the number and the whole weight of each of output i's taps.
  INLINE static void each_whole_weight(const auto& args, int i, int taps, auto visit) {
    if constexpr (WholeTotal < 0) {
#pragma unroll 4
      for (int k = 0; k < taps; ++k) visit(k, weight(args, i, k));
    } else {
      float total = 0, running = 0;
#pragma unroll 1
      for (int k = 0; k < taps; ++k) total += as_float(weight(args, i, k));
      const float unit = float(int(args.u[WholeTotal])) / total;
      u32 before = 0;
#pragma unroll 1
      for (int k = 0; k < taps; ++k) {
        running += as_float(weight(args, i, k));
        const u32 so_far = __float2int_rn(running * unit);
        visit(k, so_far - before);
        before = so_far;
      }
    }
  }

  INLINE static auto finish(auto sum, auto total) {
    if constexpr (Normalize) return sum * (1.f / total);
    return sum;
  }
  INLINE static int column(int i, int size) { return source(i, size); }
};
