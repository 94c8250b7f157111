// Pixel code's built-in functions of one number, written in the IR so that every device gives the same bits.
//
// Outside its domain a function gives NaN. docs/built-ins.md states each one's error.
#pragma once

#include "ir/value.hpp"

namespace pf::ir {

// In trigonometry.cpp.
Value sin(Value x);
Value cos(Value x);
Value tan(Value x);
Value asin(Value x);
Value acos(Value x);
Value atan(Value x);
Value atan2(Value y, Value x);

// In exponential.cpp.
Value exp(Value x);
Value log(Value x);
Value exp2(Value x);
Value log2(Value x);
/// For any x and y, unlike `pow`. A negative x needs a y that is a small, whole constant.
Value power(Value x, Value y);
Value sinh(Value x);
Value cosh(Value x);
Value tanh(Value x);
Value asinh(Value x);
Value acosh(Value x);
Value atanh(Value x);

// In elementary.cpp.
Value inverse_sqrt(Value x);
Value round_even(Value x);
Value trunc(Value x);
Value ceil(Value x);
Value fract(Value x);
Value mod(Value x, Value y);
Value step(Value edge, Value x);
Value smoothstep(Value low, Value high, Value x);
Value mix(Value a, Value b, Value t);
/// These two keep an i32 an i32.
Value sign(Value x);
Value clamp(Value x, Value low, Value high);

// An unsigned number is an i32 with the same bits.
Value unsigned_less(Value a, Value b);
Value unsigned_to_float(Value a);
/// Towards zero, saturating. NaN becomes 0.
Value float_to_unsigned(Value x);

}  // namespace pf::ir
