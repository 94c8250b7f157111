// Elementary functions written in the IR itself, so that every device gives the same bits.
#pragma once

#include "ir/value.hpp"

namespace pf::ir {

enum class Precision : std::uint8_t {
  full,    ///< Within 5e-7 of full scale.
  coarse,  ///< Within 3e-5 of full scale, which is 0.008 of an 8-bit code.
};

/// base^exponent, for base >= +0 and 0 < exponent < inf.
Value portable_pow(Value base, Value exponent, Precision precision);

/// cos(2 pi turns), within 4e-7.
Value cos_turns(Value turns);

}  // namespace pf::ir
