// Local rewrites. They are what makes a conversion between like formats an exact copy.
#include <bit>

#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Value;

/// How many offsets and clamps of a position are looked through. Pixel code may chain any number.
constexpr int max_offsets = 32;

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

/// The least of two fractions is that of the lesser code, so rank filters work on codes.
std::optional<Value> simplify_extreme(const Value& v) {
  const std::optional<Value> a = code_under(v.operand(0));
  const std::optional<Value> b = code_under(v.operand(1));
  const std::uint32_t full_scale = v.operand(0).imm();
  if (!a || !b || v.operand(1).imm() != full_scale) return std::nullopt;
  return unorm(v.op() == Op::min ? min(*a, *b) : max(*a, *b), static_cast<int>(full_scale));
}

/// A choice between two codes is a code.
std::optional<Value> simplify_select(const Value& v) {
  const std::optional<Value> a = code_under(v.operand(1));
  const std::optional<Value> b = code_under(v.operand(2));
  if (!a || !b || v.operand(1).imm() != v.operand(2).imm()) return std::nullopt;
  return unorm(select(v.operand(0), *a, *b), static_cast<int>(v.operand(1).imm()));
}

/// The product of two bytes is a code too. So colour that is weighed by alpha stays whole, and exact.
std::optional<Value> simplify_product(const Value& v) {
  const std::optional<Value> a = code_under(v.operand(0));
  const std::optional<Value> b = code_under(v.operand(1));
  const std::uint32_t full_scale = v.operand(0).imm() * v.operand(1).imm();
  if (!a || !b || full_scale > UINT16_MAX) return std::nullopt;
  return unorm(*a * *b, static_cast<int>(full_scale));
}

std::optional<int> small_constant(const Value& v) {
  const auto number = std::bit_cast<std::int32_t>(v.imm());
  const bool is_small = v.op() == Op::constant && v.kind() == ir::Kind::i32 && number >= -16 && number <= 16;
  return is_small ? std::optional(number) : std::nullopt;
}

bool is_position(const Value& v) { return v.op() == Op::x || v.op() == Op::y; }

bool is_doubled_position(const Value& v) {
  return v.op() == Op::shift_left && v.imm() == 1 && is_position(v.operand(0));
}

/// (v + offset) >> 1, where v is near twice the pixel's position. The pixels of a 2x2 block then plainly
/// load the same chroma samples.
std::optional<Value> simplify_half(const Value& v, int offset, int depth = 0) {
  if (is_doubled_position(v)) return offset >> 1 == 0 ? v.operand(0) : v.operand(0) + (offset >> 1);
  if (v.op() != Op::add && v.op() != Op::sub && v.op() != Op::max) return std::nullopt;
  const std::optional<int> constant = small_constant(v.operand(1));
  if (!constant || depth == max_offsets) return std::nullopt;
  if (v.op() != Op::max)
    return simplify_half(v.operand(0), offset + (v.op() == Op::add ? *constant : -*constant), depth + 1);
  const std::optional<Value> half = simplify_half(v.operand(0), offset, depth + 1);
  const int least = (*constant + offset) >> 1;
  return !half || (is_position(*half) && least <= 0) ? half : max(*half, least);
}

/// v & 1, for the same.
std::optional<Value> simplify_parity(const Value& v) {
  if (is_doubled_position(v)) return 0;
  if (v.op() != Op::add || !is_doubled_position(v.operand(0))) return std::nullopt;
  const std::optional<int> constant = small_constant(v.operand(1));
  return constant ? std::optional<Value>(*constant & 1) : std::nullopt;
}

/// Only such a float keeps its NaN. One that was put together from bits may hold a device's own.
bool is_stored_float(const Value& v) {
  return v.op() == Op::as_float && (v.operand(0).op() == Op::input || v.operand(0).op() == Op::load);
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
    case Op::mul: return simplify_product(v);
    case Op::select: return simplify_select(v);
    case Op::saturate: return a_if(a.range().within(0, 1));
    case Op::min: return simplify_extreme(v);
    case Op::max: return is_zero(v.operand(1)) ? a_if(a.range().low >= 0) : simplify_extreme(v);
    case Op::shift_left: return a_if(v.imm() == 0);
    case Op::shift_right: return v.imm() == 1 ? simplify_half(a, 0) : a_if(v.imm() == 0);
    case Op::bit_and: return small_constant(v.operand(1)) == 1 ? simplify_parity(a) : std::nullopt;
    case Op::bit_or: return is_zero(a) ? std::optional(v.operand(1)) : std::nullopt;
    case Op::float_bits: return is_stored_float(a) ? std::optional(a.operand(0)) : std::nullopt;
    case Op::to_half: return undoes(Op::from_half);
    case Op::to_bfloat: return undoes(Op::from_bfloat);
    case Op::quantize: return simplify_quantize(a, static_cast<int>(v.imm()));
    case Op::round_code: return simplify_round_code(a, static_cast<int>(v.imm()));
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Value> code_under(const Value& fraction) {
  if (fraction.op() != Op::unorm || fraction.operand(0).op() != Op::to_float) return std::nullopt;
  const Value code = fraction.operand(0).operand(0);
  return code.range().within(0, UINT16_MAX) ? std::optional(code) : std::nullopt;
}

ir::Program simplify(ir::HostProgram& host, const ir::Program& program) {
  return rewrite(host, program, simplify_value);
}

}  // namespace pf::plan
