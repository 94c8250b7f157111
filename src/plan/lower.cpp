// Fixes how each high-level instruction rounds: where the fmas go, and which polynomial serves.
#include <cmath>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Value;

Value lower_affine(const std::vector<Value>& operands) {
  const bool has_bias = operands.size() % 2 != 0;
  Value sum = has_bias ? fma(operands[0], operands[1], operands.back()) : operands[0] * operands[1];
  for (int i = 2; i + 1 < count(operands); i += 2) sum = fma(operands[i], operands[i + 1], sum);
  return sum;
}

/// With the reciprocal in two parts, every code of up to 16 bits gives the correctly rounded quotient.
/// Neither part is negative, so that an infinite sum of codes does not become NaN.
Value lower_unorm(const Value& code, std::uint32_t full_scale) {
  const double reciprocal = 1.0 / full_scale;
  const auto nearest = static_cast<float>(reciprocal);
  const float high = nearest > reciprocal ? std::nextafter(nearest, 0.0F) : nearest;
  const Value correction = code * static_cast<float>(reciprocal - high);
  return fma(code, high, correction);
}

}  // namespace

ir::Program lower(ir::HostProgram& host, const ir::Program& program, const Options& options) {
  // Powers go first, while the ranges of their bases can still be seen.
  const ir::Program without_pow = rewrite(host, program, [&](const Value& v, ir::Id) -> std::optional<Value> {
    if (v.op() != Op::pow) return std::nullopt;
    if (options.hardware_math) return approx_exp2(v.operand(1) * approx_log2(v.operand(0)));
    return portable_pow(v.operand(0), v.operand(1), options.precision);
  });
  return rewrite(host, without_pow, [&](const Value& v, ir::Id) -> std::optional<Value> {
    if (v.op() == Op::affine) return lower_affine(v.operands());
    if (v.op() == Op::unorm) return lower_unorm(v.operand(0), v.imm());
    if (v.op() == Op::approx_exp2 && !options.hardware_math) return portable_exp2(v.operand(0));
    if (v.op() == Op::approx_log2 && !options.hardware_math) return portable_log2(v.operand(0));
    return std::nullopt;
  });
}

}  // namespace pf::plan
