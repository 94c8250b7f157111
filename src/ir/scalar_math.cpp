// Taylor's series, after the usual reductions. They run once for an image, so their length is of no account.
#include "ir/scalar_math.hpp"

#include <cmath>
#include <numbers>

namespace pf::ir {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

Scalar exponential(const Scalar& a) {
  const Scalar bounded = clamp(a, -750, 750);
  const Scalar halves = round(bounded * (0.5 / ln2));
  const Scalar rest = bounded - halves * (2 * ln2);
  Scalar series = 1;
  for (int n = 16; n > 0; --n) series = 1 + series * (rest * (1.0 / n));
  const Scalar half_scale = power_of_two(halves);  // The whole of it could overflow.
  return series * half_scale * half_scale;
}

Scalar sine_or_cosine(const Scalar& a, bool is_sine) {
  const Scalar angle = a - round(a * (0.5 / pi)) * (2 * pi);
  const Scalar square = angle * angle;
  Scalar series = 1;
  for (int n = is_sine ? 29 : 28; n > 1; n -= 2) series = 1 - series * (square * (1.0 / n / (n - 1)));
  return is_sine ? series * angle : series;
}

Scalar power(const Scalar& base, const Scalar& exponent) {
  const Scalar magnitude = exponential(exponent * logarithm(clamp(abs(base), 0x1p-1000, 0x1p1000)));
  const Scalar is_zero = (abs(base) < 0x1p-1000) * (exponent > 0);
  const Scalar is_odd = floor(exponent / 2) < exponent / 2;
  const Scalar sign = select(floor(exponent) < exponent, NAN, 1 - 2 * is_odd);
  return keep(1 - is_zero, magnitude) * select(base < 0, sign, 1);
}

}  // namespace

Scalar logarithm(const Scalar& a) {
  const Scalar octaves = exponent(a * std::numbers::sqrt2);
  const Scalar near_one = a * power_of_two(-octaves);
  const Scalar ratio = (near_one - 1) / (near_one + 1);
  const Scalar square = ratio * ratio;
  Scalar series = 0;
  for (int n = 21; n > 0; n -= 2) series = series * square + 2.0 / n;
  return octaves * ln2 + ratio * series;
}

Scalar by_polynomial(HostOp op, const Scalar& a, const Scalar& b) {
  if (op == HostOp::pow) return power(a, b);
  return op == HostOp::exp ? exponential(a) : sine_or_cosine(a, op == HostOp::sin);
}

}  // namespace pf::ir
