// Range analysis. It follows only what the planner's rewrites ask about.
#include "ir/range.hpp"

#include <algorithm>
#include <cmath>

namespace pf::ir {
namespace {

Range of_constant(Kind kind, std::uint32_t bits) {
  const double value = as_number(kind, bits);
  if (std::isnan(value) || (value == 0 && std::signbit(value))) return {};
  return {value, value};
}

/// Up to 2^24 an i32 cannot wrap and is exact in f32, so one rule serves both kinds.
Range of_difference(Range a, Range b) {
  if (!a.within(0, 0x1p24) || !b.within(0, 0x1p24)) return {};
  return {static_cast<float>(a.low - b.high), static_cast<float>(a.high - b.low)};
}

Range of_integer_sum(Range a, Range b) {
  if (!a.within(-0x1p24, 0x1p24) || !b.within(-0x1p24, 0x1p24)) return {};
  return {a.low + b.low, a.high + b.high};
}

}  // namespace

Range infer_range(const Instruction& instruction, std::span<const Channel> inputs,
                  std::span<const Range> earlier) {
  const auto& [op, kind, operands, imm] = instruction;
  const Range a = operands.empty() ? Range{} : earlier[operands[0]];
  const Range b = operands.size() < 2 ? Range{} : earlier[operands[1]];
  switch (op) {
    case Op::constant: return of_constant(kind, imm);
    case Op::load:
    case Op::input: return inputs[imm].bits < 32 ? Range{0, std::ldexp(1, inputs[imm].bits) - 1} : Range{};
    case Op::add: return kind == Kind::i32 ? of_integer_sum(a, b) : Range{};
    case Op::sub: return of_difference(a, b);
    case Op::to_float: return a.within(-0x1p24, 0x1p24) ? a : Range{};
    case Op::unorm: return a.within(0, imm) ? Range{0, 1} : Range{};
    case Op::saturate: return {0, 1};
    case Op::quantize:
    case Op::round_code: return {0, static_cast<double>(imm)};
    case Op::to_half:
    case Op::to_bfloat: return {0, 0xFFFF};
    case Op::bit_and: return b.low >= 0 ? Range{0, b.high} : Range{};
    case Op::max: return {b.low, std::max(a.high, b.high)};
    case Op::min: return {std::min(a.low, b.low), b.high};
    case Op::loop: return {0, std::max(a.high - 1, 0.0)};
    case Op::pow: return a.within(0, 1) ? Range{0, 1} : Range{.low = 0};
    default: return {};
  }
}

}  // namespace pf::ir
