// The circular functions and their inverses. The coefficients are minimax fits.
#include <array>
#include <numbers>

#include "ir/elementary.hpp"
#include "ir/math.hpp"

namespace pf::ir {
namespace {

// What follows the first term of each series, as a polynomial in x^2. The first three reach a little past
// pi/2 and pi/4, because a large angle's count of half turns can be off by one.
constexpr std::array sin_tail{-0.166666582F, 0.00833302457F, -0.000198061927F, 2.59769263e-06F};
constexpr std::array cos_tail{-0.499999136F, 0.041663453F, -0.00138516829F, 2.30951391e-05F};
constexpr std::array tan_tail{0.333329439F,  0.133441135F,    0.0529879592F,
                              0.0258825812F, 0.000880937849F, 0.010658836F};
// On [0, 1/2] and [0, 1].
constexpr std::array asin_tail{0.166667521F, 0.0749530941F, 0.0454691537F, 0.0241847429F, 0.0421583876F};
constexpr std::array atan_tail{-0.333323926F, 0.199742287F,  -0.140414074F,  0.0996868163F,
                               -0.06020597F,  0.0247360021F, -0.00482305884F};

constexpr float pi = std::numbers::pi_v<float>;

/// An angle as a whole number of periods and a rest of at most half a one.
struct Angle {
  Value rest;
  Value odd;  ///< The sign bit if the number is odd, else 0.
};

Angle reduce(Value x, double period) {
  const auto high = static_cast<float>(period);
  const Value rounded = fma(x, static_cast<float>(1 / period), rounder);
  const Value periods = rounded - rounder;
  return {fma(periods, static_cast<float>(high - period), fma(periods, -high, x)), as_int(rounded) << 31};
}

/// Rounding overshoots 1 by a hair, and angles past 2^22 half turns by any amount. NaN stays.
Value to_wave(Value v, Value odd) { return as_float(as_int(min(1.0F, max(-1.0F, v))) ^ odd); }

/// asin |x| is `angle` if |x| is small, and else pi/2 - 2 angle.
struct Arc {
  Value small, angle;
};

Arc arc_of(Value x) {
  const Value size = abs(x);
  const Value small = size <= 0.5F;
  return {small, odd_series(select(small, size, sqrt(fma(size, -0.5F, 0.5F))), asin_tail)};
}

/// The angle in [0, pi/2] of a point with no negative coordinate.
Value first_quadrant(Value y, Value x) {
  const Value steep = y > x;
  const Value slope = select(steep, x, y) / max(0x1p-149F, select(steep, y, x));
  const Value angle = odd_series(slope, atan_tail);
  return select(steep, pi / 2 - angle, angle);
}

}  // namespace

// The sine and cosine of one angle share their reduction.
Value sin(Value x) {
  const auto [rest, odd] = reduce(x, std::numbers::pi);
  return to_wave(odd_series(rest, sin_tail), odd);
}

Value cos(Value x) {
  const auto [rest, odd] = reduce(x, std::numbers::pi);
  const Value square = rest * rest;
  return to_wave(fma(polynomial(square, cos_tail), square, 1.0F), odd);
}

Value tan(Value x) {
  const auto [rest, odd] = reduce(x, std::numbers::pi / 2);
  const Value slope = odd_series(rest, tan_tail);
  return select(odd < 0, -1.0F / slope, slope);
}

Value asin(Value x) {
  const auto [small, angle] = arc_of(x);
  return times_sign_of(select(small, angle, fma(angle, -2.0F, pi / 2)), x);
}

Value acos(Value x) {
  const auto [small, angle] = arc_of(x);
  const Value of_size = select(small, pi / 2 - angle, angle + angle);
  return select(x < 0.0F, pi - of_size, of_size);
}

Value atan(Value x) { return times_sign_of(first_quadrant(abs(x), 1.0F), x); }

Value atan2(Value y, Value x) {
  const Value angle = first_quadrant(abs(y), abs(x));
  return times_sign_of(select(x < 0.0F, pi - angle, angle), y);
}

}  // namespace pf::ir
