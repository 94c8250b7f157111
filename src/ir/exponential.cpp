// Exponentials, logarithms, powers and the hyperbolic functions.
#include <array>
#include <cmath>
#include <numbers>

#include "ir/elementary.hpp"
#include "ir/math.hpp"

namespace pf::ir {
namespace {

// A minimax fit of (sinh x - x) / x^3 as a polynomial in x^2, on [0, 1].
constexpr std::array sinh_tail{0.166667163F, 0.00833027344F, 0.000203729447F};

/// Up to this, squaring and multiplying is both shorter and more exact than logarithms.
constexpr float most_whole_exponent = 64;

Value whole_power(Value x, int n) {
  if (n == 1) return x;
  const Value root = whole_power(x, n / 2);
  return n % 2 == 0 ? root * root : root * root * x;
}

}  // namespace

// The planner puts the portable function in the hardware's place, unless the run is to be `fast`.
Value exp2(Value x) { return x.op() == Op::constant ? portable_exp2(to_float(x)) : approx_exp2(x); }
Value log2(Value x) { return x.op() == Op::constant ? portable_log2(to_float(x)) : approx_log2(x); }

Value exp(Value x) { return exp2(x * std::numbers::log2e_v<float>); }
Value log(Value x) { return log2(x) * std::numbers::ln2_v<float>; }

Value power(Value x, Value y) {
  const std::optional<float> known = literal(to_float(y));
  if (!known) return select(equal(y, 0.0F), 1.0F, exp2(y * log2(x)));
  if (*known == 0) return 1.0F;
  if (*known == 0.5F) return sqrt(x);
  if (*known != std::floor(*known) || std::abs(*known) > most_whole_exponent) return exp2(y * log2(x));
  const Value product = whole_power(to_float(x), static_cast<int>(std::abs(*known)));
  return *known > 0 ? product : 1.0F / product;
}

Value sinh(Value x) {
  const Value size = abs(x);
  const Value e = exp(size);
  return times_sign_of(select(size < 1.0F, odd_series(size, sinh_tail), fma(e, 0.5F, -0.5F / e)), x);
}

Value cosh(Value x) {
  const Value e = exp(abs(x));
  return fma(e, 0.5F, 0.5F / e);
}

Value tanh(Value x) {
  const Value e = exp2(abs(x) * (-2 * std::numbers::log2e_v<float>));
  return times_sign_of((1.0F - e) / (1.0F + e), x);
}

Value asinh(Value x) {
  const Value size = abs(x);
  const Value hypotenuse = select(size > 0x1p12F, size, sqrt(fma(size, size, 1.0F)));
  return times_sign_of(log(size + hypotenuse), x);
}

Value acosh(Value x) { return log(fma(sqrt(x - 1.0F), sqrt(x + 1.0F), x)); }
Value atanh(Value x) { return log2((1.0F + x) / (1.0F - x)) * (std::numbers::ln2_v<float> / 2); }

}  // namespace pf::ir
