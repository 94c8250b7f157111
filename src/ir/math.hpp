// Elementary functions written in the IR itself, so that every device gives the same bits.
#pragma once

#include <optional>
#include <span>

#include "ir/value.hpp"

namespace pf::ir {

enum class Precision : std::uint8_t {
  full,    ///< Within 5e-7 of full scale.
  coarse,  ///< Within 3e-5 of full scale, which is 0.008 of an 8-bit code.
};

/// Adding this rounds a number under 2^22 to a whole one, which the low bits of the sum then hold.
inline constexpr float rounder = 0x1.8p23F;

/// The number, if it is an f32 constant.
std::optional<float> literal(Value v);

/// The lowest power comes first.
Value polynomial(Value v, std::span<const float> coefficients);

/// v + v^3 tail(v^2).
Value odd_series(Value v, std::span<const float> tail);

/// Negated if `source` has its sign bit set. `v` must be NaN where `source` is, as a NaN's sign is unknown.
Value times_sign_of(Value v, Value source);

/// 0 under 2^-126.5, and infinite from 2^127.5.
Value portable_exp2(Value x);

/// A positive denormal counts as 0.
Value portable_log2(Value x);

/// base^exponent, for base >= +0 and 0 < exponent < inf.
Value portable_pow(Value base, Value exponent, Precision precision);

/// cos(2 pi turns), within 4e-7.
Value cos_turns(Value turns);

}  // namespace pf::ir
