// Sums, differences and blends of codes are divided by full scale once, at the end, where that often cancels.
#include <algorithm>
#include <array>

#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Value;

/// The value times that full scale, if that takes no arithmetic for each pixel.
std::optional<Value> in_codes(const Value& v, std::uint32_t full_scale) {
  if (v.op() == Op::unorm && v.imm() == full_scale) return v.operand(0);
  if (v.op() == Op::uniform) return Value(v.scalar() * full_scale);
  if (v.op() == Op::constant) return v * static_cast<float>(full_scale);
  return std::nullopt;
}

/// A product of two scaled values, or a sum of such, as in a squared distance.
std::optional<Value> defer_squared_scale(const Value& v) {
  if (v.op() != Op::mul && v.op() != Op::fma) return std::nullopt;
  const Value a = v.operand(0);
  const Value b = v.operand(1);
  if (a.op() != Op::unorm || b.op() != Op::unorm) return std::nullopt;
  const Value scale = static_cast<float>(1.0 / a.imm() / b.imm());
  if (v.op() == Op::mul)
    return Value::emit(Op::mul, v.kind(), std::array{a.operand(0), b.operand(0)}) * scale;
  const Value rest = v.operand(2);
  if (rest.op() != Op::mul || rest.operand(1).op() != Op::constant || rest.operand(1).imm() != scale.imm())
    return std::nullopt;
  return fma(a.operand(0), b.operand(0), rest.operand(0)) * scale;
}

/// Colour over its alpha: (p / m) * (1 / (a / n)) is p * (1 / a) / (m / n).
std::optional<Value> defer_ratio(const Value& v) {
  if (v.op() != Op::mul || v.operand(1).op() != Op::div) return std::nullopt;
  const Value above = v.operand(0);
  const Value factor = v.operand(1).operand(0);
  const Value below = v.operand(1).operand(1);
  if (above.op() != Op::unorm || below.op() != Op::unorm || above.imm() % below.imm() != 0)
    return std::nullopt;
  return unorm(above.operand(0) * (factor / below.operand(0)), static_cast<int>(above.imm() / below.imm()));
}

std::optional<Value> defer_scale(const Value& v, ir::Id /*old*/) {
  if (const std::optional<Value> product = defer_squared_scale(v)) return product;
  if (const std::optional<Value> ratio = defer_ratio(v)) return ratio;
  const std::vector<Value> operands = v.operands();
  const bool is_linear = v.op() == Op::add || v.op() == Op::sub || v.op() == Op::abs || v.op() == Op::mul ||
                         v.op() == Op::fma || v.op() == Op::select;
  if (!is_linear || v.kind() != ir::Kind::f32) return std::nullopt;
  const Value& scaled = v.op() != Op::select ? operands[0] : operands[operands[1].op() == Op::unorm ? 1 : 2];
  if (scaled.op() != Op::unorm) return std::nullopt;

  const std::uint32_t full_scale = scaled.imm();
  std::vector<Value> codes = operands;
  for (int i = v.op() == Op::select ? 1 : 0; i < std::ssize(operands); ++i) {
    const bool is_factor = i == 1 && (v.op() == Op::mul || v.op() == Op::fma);
    const std::optional<Value> code = in_codes(operands[i], full_scale);
    if (is_factor ? operands[i].op() == Op::unorm : !code) return std::nullopt;
    if (!is_factor) codes[i] = *code;
  }
  return unorm(Value::emit(v.op(), v.kind(), codes), static_cast<int>(full_scale));
}

}  // namespace

void defer_scales(ir::Graph& graph) {
  for (ir::Node& node : graph.nodes) {
    auto* map = std::get_if<ir::Map>(&node.work);
    if (map == nullptr) continue;
    const auto is_filter = [&](ir::NodeId input) { return graph.as<ir::Resample>(input) != nullptr; };
    if (contains(map->program, Op::load) || std::ranges::any_of(node.inputs, is_filter))
      map->program = rewrite(graph.host(), map->program, defer_scale);
  }
}

}  // namespace pf::plan
