// One axis of a filter.

enum Border { reflect101, replicate, reflect, wrap, constant };

// The taps are uniforms from FirstTap on, and a constant border's values from FirstFill on.
template <int Count, int Step, Border Edge, int FirstTap, int FirstFill>
struct Taps {
  static constexpr int count = Count, step = Step, anchor = Count / 2;

  INLINE static float tap(const auto& u, int k) { return as_float(u[FirstTap + k]); }

  // Adds tap k's product to the sum of those before it.
  INLINE static float add(const auto& u, int k, float value, float sum) {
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

  // The value of that sample, or the constant that takes its place.
  INLINE static float or_fill(const auto& u, int i, int size, int channel, float value) {
    return Edge == constant && u32(i) >= u32(size) ? as_float(u[FirstFill + channel]) : value;
  }
};
