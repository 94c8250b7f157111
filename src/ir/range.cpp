// A rule for each instruction that addresses and codes are made of. Any other may give anything.
#include "ir/range.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace pf::ir {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Stands for -0, to which it rounds as an f32.
constexpr double below_zero = -std::numeric_limits<double>::min();

bool is_point(Range a) { return a.low == a.high; }
bool is_finite(Range a) { return a.low > -infinity && a.high < infinity; }
bool may_be_nan(Range a) { return a.low == -infinity && a.high == infinity; }
bool may_be_zero(Range a) { return a.low <= 0 && a.high >= 0; }

Range truth(bool always, bool never) { return {never ? 0.0 : -1.0, always ? -1.0 : 0.0}; }

Range unless_wrapped(Range a) { return a.low >= INT32_MIN && a.high <= INT32_MAX ? a : anything(Kind::i32); }

Range product(Range a, Range b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

/// For an instruction that only rises, or only falls, as any one operand rises.
Range at_corners(const Instruction& instruction, Kind operand_kind, std::span<const Range> operands) {
  if (!std::ranges::all_of(operands, is_finite)) return anything(instruction.kind);
  Range result{infinity, -infinity};
  for (int corner = 0; corner < 1 << count(operands); ++corner) {
    std::array<std::uint32_t, 3> bits{};
    for (int i = 0; i < count(operands); ++i) {
      const double end = (corner >> i & 1) != 0 ? operands[i].high : operands[i].low;
      bits.at(i) = as_bits(operand_kind, end);
    }
    const std::uint32_t value = evaluate(instruction.op, operand_kind, bits, instruction.imm);
    result = hull(result, exactly(instruction.kind, value));
  }
  return result;
}

Range of_integers(const Instruction& instruction, std::span<const Range> operands) {
  const auto corners = [&] { return at_corners(instruction, Kind::i32, operands); };
  if (std::ranges::all_of(operands, is_point)) return corners();  // Even if it wraps.
  const Range a = operands.front();
  const Range b = operands.back();
  switch (instruction.op) {
    case Op::add: return unless_wrapped({a.low + b.low, a.high + b.high});
    case Op::sub: return unless_wrapped({a.low - b.high, a.high - b.low});
    case Op::mul: return unless_wrapped(product(a, b));
    case Op::shift_left: {
      const double factor = std::ldexp(1, static_cast<int>(instruction.imm));
      return unless_wrapped(product(a, {factor, factor}));
    }
    case Op::shift_right: {
      const auto shifted = [&](double end) { return static_cast<std::int32_t>(end) >> instruction.imm; };
      return {1.0 * shifted(a.low), 1.0 * shifted(a.high)};
    }
    case Op::to_float: return corners();
    case Op::shift_right_by:
      if (is_point(b)) return corners();
      break;
    case Op::quotient:
      if (b.low > 0) return corners();
      break;
    case Op::bit_and:
      if (a.low >= 0 || b.low >= 0)
        return {0, std::min(a.low >= 0 ? a.high : infinity, b.low >= 0 ? b.high : infinity)};
      break;
    default: break;
  }
  return anything(instruction.kind);
}

Range of_floats(const Instruction& instruction, std::span<const Range> operands) {
  const auto corners = [&] { return at_corners(instruction, Kind::f32, operands); };
  const Range a = operands.front();
  switch (instruction.op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::fma:
    case Op::sqrt:
    case Op::floor:
    case Op::round_to_int:
    case Op::truncate: return corners();
    case Op::div: return may_be_zero(operands[1]) ? anything(Kind::f32) : corners();
    case Op::abs: return may_be_nan(a) ? a : Range{std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
    case Op::saturate: return {std::clamp(a.low, 0.0, 1.0), std::clamp(a.high, 0.0, 1.0)};
    case Op::quantize:
    case Op::round_code: return is_finite(a) ? corners() : Range{0, static_cast<double>(instruction.imm)};
    case Op::to_half:
    case Op::to_bfloat: return {0, 0xFFFF};
    default: return anything(instruction.kind);
  }
}

Range apply(const Instruction& instruction, Kind operand_kind, std::span<const Range> operands) {
  const Range a = operands.front();
  const Range b = operands.size() > 1 ? operands[1] : a;
  switch (instruction.op) {
    // These two give b if either is NaN.
    case Op::min: return may_be_nan(b) ? b : Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: {
      const double least =
          instruction.kind == Kind::f32 && a.low == 0 ? below_zero : a.low;  // Of +0 and -0, too.
      return may_be_nan(b) ? b : Range{std::max(least, b.low), std::max(a.high, b.high)};
    }
    case Op::less: return truth(a.high < b.low, a.low >= b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case Op::equal: return truth(is_point(hull(a, b)), a.high < b.low || b.high < a.low);
    case Op::select:
      if (!may_be_zero(a)) return b;
      return is_point(a) ? operands[2] : hull(b, operands[2]);
    default:
      return operand_kind == Kind::f32 ? of_floats(instruction, operands)
                                       : of_integers(instruction, operands);
  }
}

}  // namespace

Range anything(Kind kind) {
  if (kind == Kind::f32) return {-infinity, infinity};
  return kind == Kind::i32 ? Range{INT32_MIN, INT32_MAX} : truth(false, false);
}

Range any_sample(Channel channel) {
  return channel.bits < 32 ? Range{0, std::ldexp(1, channel.bits) - 1} : anything(channel.kind);
}

Range exactly(Kind kind, std::uint32_t bits) {
  const double value = as_number(kind, bits);
  if (value == 0 && std::signbit(value)) return {below_zero, 0};
  return std::isfinite(value) ? Range{value, value} : anything(kind);
}

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Range infer_range(const Instruction& instruction, const Program& program, std::span<const Range> earlier) {
  const auto& [op, kind, operands, imm] = instruction;
  switch (op) {
    case Op::constant: return exactly(kind, imm);
    case Op::bordered: return earlier[operands[1]];
    case Op::load:
    case Op::neighbor:
    case Op::input: return any_sample(program.inputs[imm]);
    case Op::loop: return {0, std::max(earlier[operands[0]].high - 1, 0.0)};
    case Op::unorm: return earlier[operands[0]].within(0, imm) ? Range{0, 1} : Range{};
    case Op::pow: return earlier[operands[0]].within(0, 1) ? Range{0, 1} : Range{.low = 0};
    default: break;
  }
  if (!is_arithmetic(op)) return anything(kind);
  std::array<Range, 3> values{};
  for (int i = 0; i < count(operands); ++i) values.at(i) = earlier[operands[i]];
  return apply(instruction, program.code[operands[0]].kind, std::span(values).first(operands.size()));
}

Range planning_range(const Instruction& instruction, const Program& program, std::span<const Range> earlier) {
  const auto is_small = [&](Id id) { return earlier[id].within(0, 0x1p24); };
  const Op op = instruction.op;
  const bool is_followed = instruction.kind != Kind::f32 || !is_arithmetic(op) || op == Op::min ||
                           op == Op::max || op == Op::saturate || op == Op::to_float ||
                           (op == Op::sub && std::ranges::all_of(instruction.operands, is_small));
  return is_followed ? infer_range(instruction, program, earlier) : Range{};
}

}  // namespace pf::ir
