// The built-in functions that need no polynomial: rounding, blending and unsigned numbers.
#include "ir/elementary.hpp"

#include <cstdint>

#include "ir/math.hpp"

namespace pf::ir {

Value inverse_sqrt(Value x) { return 1.0F / sqrt(x); }

Value round_even(Value x) {
  constexpr float whole = 0x1p23F;  // From here on, floats have no fraction.
  const Value size = abs(x);
  return select(size < whole, times_sign_of((size + whole) - whole, x), x);
}

Value trunc(Value x) { return times_sign_of(floor(abs(x)), x); }
Value ceil(Value x) { return floor(x * -1.0F) * -1.0F; }
Value fract(Value x) { return x - floor(x); }

// An fma would leave a small negative remainder where the quotient has rounded up to a whole number.
Value mod(Value x, Value y) { return x - y * floor(x / y); }

Value step(Value edge, Value x) { return select(x < edge, 0.0F, 1.0F); }

Value smoothstep(Value low, Value high, Value x) {
  const Value t = saturate((x - low) / (high - low));
  return t * t * fma(t, -2.0F, 3.0F);
}

// Unlike a + t (b - a), this gives b itself at 1.
Value mix(Value a, Value b, Value t) { return fma(b, t, a * (1.0F - t)); }

Value sign(Value x) {
  if (x.kind() == Kind::i32) return min(max(x, -1), 1);
  return select(x > 0.0F, 1.0F, select(x < 0.0F, -1.0F, x));
}

Value clamp(Value x, Value low, Value high) {
  const bool to_unit =
      x.kind() == Kind::f32 && literal(to_float(low)) == 0.0F && literal(to_float(high)) == 1.0F;
  return to_unit ? saturate(x) : min(max(x, low), high);
}

Value unsigned_less(Value a, Value b) { return (a ^ INT32_MIN) < (b ^ INT32_MIN); }

Value unsigned_to_float(Value a) { return fma(unsigned_shift_right_by(a, 16), 0x1p16F, a & 0xFFFF); }

Value float_to_unsigned(Value x) {
  return select(x >= 0x1p31F, truncate(x - 0x1p31F) ^ INT32_MIN, truncate(max(x, 0.0F)));
}

}  // namespace pf::ir
