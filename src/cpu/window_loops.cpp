// The sums of a window, on f32 and on i32, and the transposition that lets one run along rows.
#include <array>
#include <cstring>

#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/window_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

template <ir::Kind kind>
HWY_INLINE F add_product(I weight, F value, F sum) {
  return kind == ir::Kind::f32 ? fma(as_float(weight), value, sum)
                               : as_float(weight * as_int(value) + as_int(sum));
}

/// One sum of `vectors` vectors. Under a tap they start at values[(index - origin) * pitch].
template <ir::Kind kind, int vectors>
HWY_INLINE void add_up(const Sum& sum, const float* values, std::ptrdiff_t pitch, std::ptrdiff_t origin,
                       bool resume, float* result) {
  std::array<F, vectors> sums;
  for (std::ptrdiff_t u = 0; u < vectors; ++u)
    sums[u] = resume ? hn::LoadU(df, result + u * lanes) : splat(0.0F);
  for (const Tap& tap : sum.taps) {
    const I weight = splat(tap.weight);
    const float* under = values + (tap.index - origin) * pitch;
#pragma GCC unroll 4
    for (std::ptrdiff_t u = 0; u < vectors; ++u)
      sums[u] = add_product<kind>(weight, hn::LoadU(df, under + u * lanes), sums[u]);
  }
  const F scale = splat(sum.scale);
#pragma GCC unroll 4
  for (std::ptrdiff_t u = 0; u < vectors; ++u)
    hn::StoreU(kind == ir::Kind::f32 ? sums[u] * scale : sums[u], df, result + u * lanes);
}

template <ir::Kind kind>
void sum_rows(Sum sum, const float* rows, std::ptrdiff_t pitch, bool resume, float* result, int count) {
  for (int i = 0; i < count; i += unroll * lanes)
    add_up<kind, unroll>(sum, rows + i, pitch, 0, resume, result + i);
}

template <ir::Kind kind>
void sum_columns(std::span<const Sum> sums, const float* columns, int origin, bool resume, float* results) {
  for (const Sum& sum : sums) {
    add_up<kind, column_height / lanes>(sum, columns, column_height, origin, resume, results);
    results += column_height;
  }
}

/// One vector of sums along each of so many lines.
template <ir::Kind kind, int height>
struct LineSums {
  std::array<F, height> sums, windows;

  HWY_INLINE void look_at(const float* columns, std::ptrdiff_t pitch) {
    for (int r = 0; r < height; ++r) windows[r] = hn::LoadU(df, columns + r * pitch);
  }

  template <bool is_partial>
  HWY_INLINE void add_tap(const LaneSums::Pattern* patterns) {
    const I choice = hn::Load(di, patterns[0].data());
    const I weight = hn::Load(di, patterns[1].data());
    const auto indices = hn::IndicesFromVec(df, is_partial ? hn::Max(choice, splat(0)) : choice);
    for (int r = 0; r < height; ++r) {
      const F sum = add_product<kind>(weight, hn::TableLookupLanes(windows[r], indices), sums[r]);
      sums[r] = is_partial ? hn::IfThenElse(hn::RebindMask(df, choice < splat(0)), sums[r], sum) : sum;
    }
  }
};

template <ir::Kind kind, int height>
void sum_lines(const LaneSums& all, const float* lines, std::ptrdiff_t pitch, float* results,
               std::ptrdiff_t result_pitch) {
  const int* windows = all.windows.data();
  const LaneSums::Pattern* const all_patterns = all.patterns.data();
  for (const auto [taps, first_pattern, is_plain] : all.vectors) {
    const LaneSums::Pattern* patterns = all_patterns + first_pattern;
    LineSums<kind, height> line;
    for (F& sum : line.sums) sum = splat(0.0F);
    if (is_plain) {
      line.look_at(lines + *windows, pitch);
      for (int k = 0; k < taps; ++k, patterns += 2) line.template add_tap<false>(patterns);
    } else {
      for (int k = 0; k < taps; ++k, patterns += 2) {
        line.look_at(lines + windows[k], pitch);
        line.template add_tap<true>(patterns);
      }
    }
    const F scale = as_float(hn::Load(di, patterns->data()));
    for (int r = 0; r < height; ++r)
      hn::StoreU(kind == ir::Kind::f32 ? line.sums[r] * scale : line.sums[r], df, results + r * result_pitch);
    windows += taps;
    results += lanes;
  }
}

template <ir::Kind kind>
void sum_lanes(const LaneSums& sums, const float* lines, std::ptrdiff_t pitch, int count, float* results,
               std::ptrdiff_t result_pitch) {
  const int height = count % 3 == 0 ? 3 : 4;
  for (int r = 0; r < count; r += height)
    (height == 3 ? sum_lines<kind, 3> : sum_lines<kind, 4>)(sums, lines + r * pitch, pitch,
                                                            results + r * result_pitch, result_pitch);
}

HWY_INLINE void transpose_4x4(const float* from, std::ptrdiff_t from_pitch, float* to,
                              std::ptrdiff_t to_pitch) {
#if HWY_TARGET == HWY_SCALAR
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x) std::memcpy(to + x * to_pitch + y, from + y * from_pitch + x, sizeof(float));
  }
#else
  constexpr hn::Full128<float> d;
  const auto row = [&](int y) HWY_ATTR { return hn::LoadU(d, from + y * from_pitch); };
  const auto left_even = hn::InterleaveLower(d, row(0), row(2));
  const auto left_odd = hn::InterleaveLower(d, row(1), row(3));
  const auto right_even = hn::InterleaveUpper(d, row(0), row(2));
  const auto right_odd = hn::InterleaveUpper(d, row(1), row(3));
  hn::StoreU(hn::InterleaveLower(d, left_even, left_odd), d, to);
  hn::StoreU(hn::InterleaveUpper(d, left_even, left_odd), d, to + to_pitch);
  hn::StoreU(hn::InterleaveLower(d, right_even, right_odd), d, to + 2 * to_pitch);
  hn::StoreU(hn::InterleaveUpper(d, right_even, right_odd), d, to + 3 * to_pitch);
#endif
}

void to_columns(const float* rows, std::ptrdiff_t pitch, float* columns, int count) {
  for (std::ptrdiff_t x = 0; x < count; x += 4) {
    for (int y = 0; y < column_height; y += 4)
      transpose_4x4(rows + y * pitch + x, pitch, columns + x * column_height + y, column_height);
  }
}

void to_rows(const float* columns, float* rows, std::ptrdiff_t pitch, int count) {
  for (std::ptrdiff_t x = 0; x < count; x += 4) {
    for (int y = 0; y < column_height; y += 4)
      transpose_4x4(columns + x * column_height + y, column_height, rows + y * pitch + x, pitch);
  }
}

WindowLoops window_loops(ir::Kind kind) {
  using enum ir::Kind;
  if (kind == f32) return {sum_rows<f32>, sum_columns<f32>, sum_lanes<f32>, to_columns, to_rows};
  return {sum_rows<i32>, sum_columns<i32>, sum_lanes<i32>, to_columns, to_rows};
}

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(window_loops);

WindowLoops window_loops(ir::Kind kind) { return HWY_DYNAMIC_DISPATCH(window_loops)(kind); }

}  // namespace pf::cpu
#endif
