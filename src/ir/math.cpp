// Elementary functions from add, multiply and fma. The coefficients are minimax fits.
#include "ir/math.hpp"

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>

namespace pf::ir {
namespace {

// log2(1 + m) / m on [sqrt(1/2) - 1, sqrt(2) - 1], to a relative 5e-5 and 2e-7. Because the error is
// relative, a power of a number in [0, 1] is off by at most 0.37 times as much, whatever the exponent.
constexpr std::array log2_coarse{1.44264627F, -0.720554769F, 0.485306919F, -0.390895993F, 0.254754066F};
constexpr std::array log2_full{1.4426949F,   -0.721352816F, 0.480923235F, -0.360239595F,
                               0.287098527F, -0.248877227F, 0.234043956F, -0.145812556F};
// The same on [-1/2, 0], to 5.3e-5, and exact at -1/2.
constexpr std::array log2_below_one{1.44277024F, -0.714368105F, 0.58167392F, 0.122853316F, 1.11974263F};
// 2^f on [-1/2, 1/2], to a relative 3e-6 and 1e-7.
constexpr std::array exp2_coarse{1.0F, 0.693124175F, 0.240240991F, 0.0559064634F, 0.00958286226F};
constexpr std::array exp2_full{1.0F,          0.693147004F,   0.240222424F,
                               0.0555073358F, 0.00967151672F, 0.00132647366F};
// sin(2 pi t) / t as a polynomial in t^2, on [-1/4, 1/4].
constexpr std::array sine{6.28318501F, -41.3416557F, 81.6010056F, -76.5497742F, 39.5366592F};

/// log2(v) + offset, for a positive, normal v.
Value log2_plus(Value v, Value offset, Precision precision) {
  constexpr std::int32_t root_half = 0x3F3504F3;
  constexpr std::int32_t exponent_field = -(1 << 23);
  const Value exponent = (as_int(v) - root_half) & exponent_field;
  const Value m = as_float(as_int(v) - exponent) - 1.0F;
  const Value slope = precision == Precision::coarse ? polynomial(m, log2_coarse) : polynomial(m, log2_full);
  return fma(slope, m, fma(exponent, 0x1p-23F, offset));
}

/// 2^t as fraction * 2^whole. Only the low bits of `whole` count: the rest are the rounder's.
struct Power {
  Value fraction, whole;
};

Power split_exp2(Value t, Precision precision) {
  const Value rounded = t + rounder;
  const Value f = t - (rounded - rounder);
  return {precision == Precision::coarse ? polynomial(f, exp2_coarse) : polynomial(f, exp2_full),
          as_int(rounded)};
}

/// log2(v) for v in [0, 1]. It is exact at powers of two, and NaN at 0.
Value coarse_unit_log2(Value v) {
  // This is normal, and negative unless v is 0. Its sign and exponent, as one integer, rise to -65 at v = 1.
  const Value bits = as_int(fma(v, -0x1p64F, FLT_MIN));
  // So they count up to the greatest float, in steps of 2^104, and only 0 gets past that into the NaNs.
  const Value steps = (bits >> 23) + (std::bit_cast<std::int32_t>(FLT_MAX) + 65);
  const Value exponent = fma(as_float(steps), 0x1p-104F, 2 - 0x1p24F);
  const Value fraction = as_float(bits - (steps << 23));  // In [1/2, 1), times -2^66.
  const Value m = fma(fraction, -0x1p-66F, -1.0F);
  return fma(polynomial(m, log2_below_one), m, exponent);
}

/// For a base in [0, 1], which cannot overflow. A result under 2^-126 is only known to be so small.
Value coarse_unit_pow(Value base, Value exponent) {
  // The result is 2^(octaves * (height - 1)). A GPU saturates for free, and at height 0 the bits come out 0.
  constexpr float octaves = 127;
  const Value slope =
      exponent.op() == Op::uniform ? Value(exponent.scalar() / octaves) : exponent * (1 / octaves);
  const Value height = saturate(fma(coarse_unit_log2(base), slope, 1.0F));
  const Value rounded = fma(height, octaves, rounder - octaves);
  const Value fraction = polynomial(fma(height, octaves, (rounder - octaves) - rounded), exp2_coarse);
  return as_float(as_int(fraction) + (as_int(rounded) << 23));
}

}  // namespace

std::optional<float> literal(Value v) {
  if (v.op() != Op::constant || v.kind() != Kind::f32) return std::nullopt;
  return std::bit_cast<float>(v.imm());
}

Value polynomial(Value v, std::span<const float> coefficients) {
  Value sum = coefficients.back();
  for (std::size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, v, coefficients[i]);
  return sum;
}

Value odd_series(Value v, std::span<const float> tail) {
  const Value square = v * v;
  return fma(polynomial(square, tail), square * v, v);
}

Value times_sign_of(Value v, Value source) { return as_float(as_int(v) ^ (as_int(source) & INT32_MIN)); }

Value portable_exp2(Value x) {
  // At the two ends, the exponent field makes the scale 0 and infinity.
  constexpr float biased_rounder = rounder + 127;
  const Value t = min(128.0F, max(-127.0F, x));
  const Value rounded = t + biased_rounder;
  return polynomial(t - (rounded - biased_rounder), exp2_full) * as_float(as_int(rounded) << 23);
}

Value portable_log2(Value x) {
  const Value of_positive = select(x < INFINITY, log2_plus(x, 0.0F, Precision::full), x);
  return select(x < 0x1p-126F, select(x < 0.0F, NAN, -INFINITY), of_positive);
}

Value portable_pow(Value base, Value exponent, Precision precision) {
  if (precision == Precision::coarse && base.range().within(0, 1)) return coarse_unit_pow(base, exponent);

  const Value denormal = base < 0x1p-126F;
  const Value normal = base * select(denormal, 0x1p24F, 1.0F);
  const Value t = exponent * log2_plus(normal, select(denormal, -24.0F, 0.0F), precision);
  const auto [fraction, whole] = split_exp2(min(max(t, -152.0F), 129.0F), precision);

  // Scaling in two halves rounds into the denormals, to 0 and to infinity as it should.
  const Value n = whole - as_int(rounder);
  const Value half = n >> 1;
  const Value scaled = as_float(as_int(fraction) + (half << 23));
  const Value power = scaled * as_float((n - half + 127) << 23);
  const Value positive = base > 0.0F;
  return select(positive & (base < INFINITY), power, base);
}

Value cos_turns(Value turns) {
  const Value t = abs(turns - floor(turns) - 0.5F) - 0.25F;
  return t * polynomial(t * t, sine);
}

}  // namespace pf::ir
