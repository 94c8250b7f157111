// Local rewrites. They are what makes a conversion between like formats an exact copy.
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

std::optional<Value> simplify_value(const Value& v, ir::Id /*old*/) {
  if (v.operands().empty()) return std::nullopt;
  const Value a = v.operand(0);
  const auto undoes = [&](Op inverse) {
    return a.op() == inverse ? std::optional(a.operand(0)) : std::nullopt;
  };
  const auto a_if = [&](bool idle) { return idle ? std::optional(a) : std::nullopt; };
  switch (v.op()) {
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
