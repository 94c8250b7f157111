// Local rewrites. They are what makes a conversion between like formats an exact copy.
#include <bit>

#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Value;

bool is_zero(const Value& v) { return v.op() == Op::constant && v.imm() == 0; }

std::optional<Value> simplify_round_code(const Value& number, int full_scale) {
  if (number.op() != Op::to_float) return std::nullopt;
  const Value code = number.operand(0);
  const Value raised = code.range().low >= 0 ? code : max(code, 0);
  return code.range().high <= full_scale ? raised : min(raised, full_scale);
}

std::optional<Value> simplify_quantize(Value fraction, int full_scale) {
  if (fraction.op() == Op::saturate) fraction = fraction.operand(0);
  if (fraction.op() != Op::unorm || static_cast<int>(fraction.imm()) != full_scale) {
    return quantize(fraction, full_scale);
  }
  const Value number = fraction.operand(0);
  return simplify_round_code(number, full_scale).value_or(round_code(number, full_scale));
}

/// 1 - k / n is (n - k) / n, which is still a code. Folded into an fma instead, it would leave white a
/// hair off 0, and a gamma would lift that into sight.
std::optional<Value> simplify_complement(const Value& one, const Value& fraction) {
  const bool is_one = one.op() == Op::constant && one.imm() == std::bit_cast<std::uint32_t>(1.0F);
  if (!is_one || fraction.op() != Op::unorm) return std::nullopt;
  const auto full_scale = static_cast<int>(fraction.imm());
  const Value number = fraction.operand(0);
  const Value code = number.op() == Op::to_float ? number.operand(0) : number;
  return unorm(full_scale - code, full_scale);
}

std::optional<Value> simplify_value(const Value& v, ir::Id /*old*/) {
  if (v.operands().empty()) return std::nullopt;
  const Value a = v.operand(0);
  const auto undoes = [&](Op inverse) {
    return a.op() == inverse ? std::optional(a.operand(0)) : std::nullopt;
  };
  const auto a_if = [&](bool idle) { return idle ? std::optional(a) : std::nullopt; };
  switch (v.op()) {
    case Op::sub: return simplify_complement(a, v.operand(1));
    case Op::saturate: return a_if(a.range().within(0, 1));
    case Op::max: return a_if(is_zero(v.operand(1)) && a.range().low >= 0);
    case Op::shift_left:
    case Op::shift_right: return a_if(v.imm() == 0);
    case Op::bit_or: return is_zero(a) ? std::optional(v.operand(1)) : std::nullopt;
    case Op::float_bits: return undoes(Op::as_float);
    case Op::to_half: return undoes(Op::from_half);
    case Op::to_bfloat: return undoes(Op::from_bfloat);
    case Op::quantize: return simplify_quantize(a, static_cast<int>(v.imm()));
    case Op::round_code: return simplify_round_code(a, static_cast<int>(v.imm()));
    default: return std::nullopt;
  }
}

}  // namespace

ir::Program simplify(ir::HostProgram& host, const ir::Program& program) {
  return rewrite(host, program, simplify_value);
}

}  // namespace pf::plan
