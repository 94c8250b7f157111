// The meaning of each instruction, written for plainness and not for speed.
#include "ir/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.hpp"

namespace pf::ir {
namespace {

using Bits = std::uint32_t;

Bits bits(float value) { return std::bit_cast<Bits>(value); }
Bits mask(bool condition) { return condition ? ~0U : 0U; }

/// The whole number nearest `value` in [low, high], half to even; 0 for NaN.
Bits nearest(double value, double low, double high) {
  if (std::isnan(value)) return 0;
  return static_cast<Bits>(static_cast<std::int32_t>(std::nearbyint(std::clamp(value, low, high))));
}

float from_half(Bits half) {
  const int exponent = static_cast<int>(half >> 10U & 31U);
  const auto fraction = static_cast<float>(half & 1023U);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (half & 0x8000U) != 0 ? -magnitude : magnitude;
}

Bits to_half(float value) {
  if (std::isnan(value)) return 0x7FFF;
  const Bits sign = std::signbit(value) ? 0x8000 : 0;
  const float magnitude = std::min(std::abs(value), 65536.0F);
  // Counting in units of the last place carries from fraction to exponent, and on to infinity.
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14F));
  const auto units = static_cast<Bits>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return sign | (static_cast<Bits>(exponent + 14) * 1024 + units);
}

}  // namespace

Bits evaluate(Op op, Kind operand_kind, std::array<Bits, 3> operands, Bits imm) {
  const auto [a, b, c] = operands;
  const auto [fa, fb, fc] = std::bit_cast<std::array<float, 3>>(operands);
  const auto [ia, ib, ic] = std::bit_cast<std::array<std::int32_t, 3>>(operands);
  const bool real = operand_kind == Kind::f32;
  switch (op) {
    case Op::add: return real ? bits(fa + fb) : a + b;
    case Op::sub: return real ? bits(fa - fb) : a - b;
    case Op::mul: return real ? bits(fa * fb) : a * b;
    case Op::min: return (real ? fa < fb : ia < ib) ? a : b;
    case Op::max: return (real ? fa > fb : ia > ib) ? a : b;
    case Op::less: return mask(real ? fa < fb : ia < ib);
    case Op::less_equal: return mask(real ? fa <= fb : ia <= ib);
    case Op::equal: return mask(real ? fa == fb : a == b);
    case Op::select: return a != 0 ? b : c;
    case Op::div: return bits(fa / fb);
    case Op::fma: return bits(std::fma(fa, fb, fc));
    case Op::abs: return bits(std::abs(fa));
    case Op::sqrt: return bits(std::sqrt(fa));
    case Op::floor: return bits(std::floor(fa));
    case Op::saturate: return bits(fa > 0 ? std::min(fa, 1.0F) : 0.0F);
    case Op::approx_log2: return bits(std::log2(fa));
    case Op::approx_exp2: return bits(std::exp2(fa));
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return a << imm;
    case Op::shift_right: return static_cast<Bits>(ia >> imm);
    case Op::shift_left_by: return a << b % 32;
    case Op::shift_right_by: return static_cast<Bits>(ia >> b % 32);
    case Op::unsigned_shift_right_by: return a >> b % 32;
    case Op::quotient: return b == 0 ? 0 : static_cast<Bits>(std::int64_t{ia} / ib);
    case Op::unsigned_quotient: return b == 0 ? 0 : a / b;
    case Op::to_float: return bits(static_cast<float>(ia));
    case Op::round_to_int: return nearest(fa, INT32_MIN, INT32_MAX);
    case Op::truncate: return nearest(std::trunc(fa), INT32_MIN, INT32_MAX);
    case Op::as_float:
    case Op::as_int: return a;
    case Op::float_bits: return std::isnan(fa) ? nan_bits : a;
    case Op::from_half: return bits(from_half(a));
    case Op::to_half: return to_half(fa);
    case Op::from_bfloat: return a << 16U;
    case Op::to_bfloat: return std::isnan(fa) ? 0x7FFF : (a + 0x7FFF + (a >> 16U & 1U)) >> 16U;
    case Op::quantize: return nearest(static_cast<double>(fa) * imm, 0, imm);  // The product is exact.
    case Op::round_code: return nearest(fa, 0, imm);
    default: internal_error("a leaf or an unlowered instruction was evaluated");
  }
}

}  // namespace pf::ir
