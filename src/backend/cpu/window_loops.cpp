// The sums of a window, on f32 and on i32, and the transposition that lets one run along rows.
#include <array>
#include <cstring>

#include "backend/cpu/loops.hpp"
#include "backend/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/window_loops.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

template <ir::Kind kind>
HWY_INLINE F add_product(I weight, F value, F sum) {
  return kind == ir::Kind::f32 ? fma(as_float(weight), value, sum) : as_float(weight * as_int(value) + as_int(sum));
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

template <ir::Kind kind, int height>
void sum_lines(const LaneSums& all, const float* lines, std::ptrdiff_t pitch, float* results, std::ptrdiff_t result_pitch) {
  const LaneSums::Tap* tap = all.taps.data();
  const std::int32_t* words = all.words.data();
  for (const auto& [taps, scales] : all.vectors) {
    std::array<F, height> sums, windows;
    for (int r = 0; r < height; ++r) sums[r] = windows[r] = splat(0.0F);
    for (int k = 0; k < taps; ++k, ++tap, words += std::ptrdiff_t{2} * lanes) {
      if (k == 0 || tap->window != tap[-1].window) {
        for (int r = 0; r < height; ++r) windows[r] = hn::LoadU(df, lines + r * pitch + tap->window);
      }
      const I choice = hn::LoadU(di, words);
      const auto with_tap = [&](int r, I inside) HWY_ATTR {
        const F value = hn::TableLookupLanes(windows[r], hn::IndicesFromVec(df, inside));
        return add_product<kind>(hn::LoadU(di, words + lanes), value, sums[r]);
      };
      if (tap->is_partial) {
        const auto lacks = hn::RebindMask(df, choice < splat(0));
        for (int r = 0; r < height; ++r) sums[r] = hn::IfThenElse(lacks, sums[r], with_tap(r, hn::Max(choice, splat(0))));
      } else {
        for (int r = 0; r < height; ++r) sums[r] = with_tap(r, choice);
      }
    }
    const F scale = hn::LoadU(df, scales.data());
    for (int r = 0; r < height; ++r) hn::StoreU(kind == ir::Kind::f32 ? sums[r] * scale : sums[r], df, results + r * result_pitch);
    results += lanes;
  }
}

template <ir::Kind kind>
void sum_lanes(const LaneSums& sums, const float* lines, std::ptrdiff_t pitch, int count, float* results, std::ptrdiff_t result_pitch) {
  const int height = count % 3 == 0 ? 3 : 4;
  for (int r = 0; r < count; r += height)
    (height == 3 ? sum_lines<kind, 3> : sum_lines<kind, 4>)(sums, lines + r * pitch, pitch, results + r * result_pitch, result_pitch);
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
