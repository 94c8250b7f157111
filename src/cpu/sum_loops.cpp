// Loops over chains of fmas, whose sums stay in registers: affine maps, polynomials and filters.
#include <algorithm>
#include <array>
#include <span>

#include "cpu/loops.hpp"
#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/sum_loops.cpp"
#include <hwy/foreach_target.h>

#include "cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace pf::cpu::HWY_NAMESPACE {
namespace {

/// Products whose weights stay in registers.
template <int size>
struct Terms {
  std::array<const float*, size> values;
  std::array<F, size> weights;

  /// For the turn at `i`, adds them in order to `start`, or to what `sum` holds under `resume`.
  HWY_INLINE void add(F start, bool resume, float* sum, std::ptrdiff_t i) const {
    std::array<F, unroll> sums;
    for (std::ptrdiff_t u = 0; u < unroll; ++u) sums[u] = resume ? hn::LoadU(df, sum + i + u * lanes) : start;
#pragma GCC unroll 8
    for (int k = 0; k < size; ++k) {
      for (std::ptrdiff_t u = 0; u < unroll; ++u)
        sums[u] = fma(hn::LoadU(df, values[k] + i + u * lanes), weights[k], sums[u]);
    }
    for (std::ptrdiff_t u = 0; u < unroll; ++u) hn::StoreU(sums[u], df, sum + i + u * lanes);
  }
};

template <int size>
void affine(const Step& step, Place* places, Lanes& active) {
  Terms<size> terms;
  for (int k = 0; k < size; ++k) {
    terms.values[k] = values_at(places[step.operands[2 * k + 1]]);
    terms.weights[k] = scalar_at(places[step.operands[2 * k + 2]]);
  }
  const F start = scalar_at(places[step.operands[0]]);
  float* result = values_at(places[step.results[0]]);
  for_each_turn(active, [&](std::ptrdiff_t i) { terms.add(start, false, result, i); });
}

template <int degree>
void polynomial(const Step& step, Place* places, Lanes& active) {
  const float* values = values_at(places[step.operands[0]]);
  std::array<F, degree + 1> coefficients;
  for (int k = 0; k <= degree; ++k) coefficients[k] = scalar_at(places[step.operands[k + 1]]);
  float* result = values_at(places[step.results[0]]);
  for_each_turn(active, [&](std::ptrdiff_t i) {
    std::array<F, unroll> sums;
    for (F& sum : sums) sum = coefficients[0];
#pragma GCC unroll 8
    for (int k = 1; k <= degree; ++k) {
      for (std::ptrdiff_t u = 0; u < unroll; ++u)
        sums[u] = fma(sums[u], hn::LoadU(df, values + i + u * lanes), coefficients[k]);
    }
    for (std::ptrdiff_t u = 0; u < unroll; ++u) hn::StoreU(sums[u], df, result + i + u * lanes);
  });
}

template <int size>
void weigh_some(const float* values, const std::ptrdiff_t* offsets, const float* taps, bool resume,
                float* sum, int count) {
  Terms<size> terms;
  for (int k = 0; k < size; ++k) {
    terms.values[k] = values + offsets[k];
    terms.weights[k] = splat(taps[k]);
  }
  // An fma onto -0 is the plain product, even in the sign of a zero.
  for (std::ptrdiff_t i = 0; i < count; i += std::ptrdiff_t{unroll} * lanes)
    terms.add(splat(-0.0F), resume, sum, i);
}

void weigh(const float* values, const std::ptrdiff_t* offsets, std::span<const float> taps, bool resume,
           float* sum, int count) {
  static constexpr std::array loops{&weigh_some<1>, &weigh_some<2>, &weigh_some<3>, &weigh_some<4>,
                                    &weigh_some<5>, &weigh_some<6>, &weigh_some<7>, &weigh_some<8>};
  for (std::size_t k = 0; k < taps.size(); k += loops.size()) {
    loops[std::min(loops.size(), taps.size() - k) - 1](values, offsets + k, &taps[k], resume || k > 0, sum,
                                                       count);
  }
}

void decimate(const float* from, int step, float* to, int count) {
  if (step != 2) {
    for (std::ptrdiff_t i = 0; i < count; ++i) to[i] = from[i * step];
    return;
  }
  for (std::ptrdiff_t i = 0; i < count; i += lanes) {
    F even, odd;
    hn::LoadInterleaved2(df, from + 2 * i, even, odd);
    hn::StoreU(even, df, to + i);
  }
}

void slide_down(const std::int32_t* entering, const std::int32_t* leaving, std::int32_t* sums,
                std::ptrdiff_t count) {
  for (std::ptrdiff_t i = 0; i < count; i += lanes)
    hn::Store(hn::Load(di, sums + i) + (hn::Load(di, entering + i) - hn::Load(di, leaving + i)), di,
              sums + i);
}

/// A lane's next sum lies a vector further on. So it gains a vector's length of values and loses as many,
/// which it takes from sums of short runs. No value crosses lanes.
void slide_along(const std::int32_t* values, int taps, std::int32_t* runs, std::int32_t* sums, int count) {
  constexpr int run = std::min(lanes, 4);
  for (std::ptrdiff_t i = 0; i < count + taps + lanes; i += lanes) {
    I sum = hn::LoadU(di, values + i);
    for (int k = 1; k < run; ++k) sum += hn::LoadU(di, values + i + k);
    hn::Store(sum, di, runs + i);
  }
  I sum = hn::Zero(di);
  for (int k = 0; k + run <= taps; k += run) sum += hn::LoadU(di, runs + k);
  for (int k = taps - taps % run; k < taps; ++k) sum += hn::LoadU(di, values + k);
  for (std::ptrdiff_t i = 0; i < count; i += lanes) {
    hn::Store(sum, di, sums + i);
    for (int k = 0; k < lanes; k += run)
      sum += hn::LoadU(di, runs + i + taps + k) - hn::LoadU(di, runs + i + k);
  }
}

Loop affine_loop(int terms) {
  return std::array<Loop, max_affine_terms>{affine<1>, affine<2>, affine<3>, affine<4>}.at(terms - 1);
}

Loop polynomial_loop(int degree) {
  constexpr std::array<Loop, max_polynomial_degree> loops{polynomial<1>, polynomial<2>, polynomial<3>,
                                                          polynomial<4>, polynomial<5>, polynomial<6>,
                                                          polynomial<7>, polynomial<8>};
  return loops.at(degree - 1);
}

FilterLoops filter_loops() { return {weigh, decimate, slide_down, slide_along}; }

}  // namespace
}  // namespace pf::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pf::cpu {

HWY_EXPORT(affine_loop);
HWY_EXPORT(polynomial_loop);
HWY_EXPORT(filter_loops);

Loop affine_loop(int terms) { return HWY_DYNAMIC_DISPATCH(affine_loop)(terms); }
Loop polynomial_loop(int degree) { return HWY_DYNAMIC_DISPATCH(polynomial_loop)(degree); }
FilterLoops filter_loops() { return HWY_DYNAMIC_DISPATCH(filter_loops)(); }

}  // namespace pf::cpu
#endif
