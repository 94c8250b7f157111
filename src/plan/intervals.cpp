// A rule for each instruction that addresses are made of. Any other may give anything.
#include "plan/intervals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace pf::plan {
namespace {

using ir::Kind;
using ir::Op;

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_point(Interval a) { return a.low == a.high; }
bool is_finite(Interval a) { return a.low > -infinity && a.high < infinity; }
bool may_be_nan(Interval a) { return a.low == -infinity && a.high == infinity; }
bool may_be_zero(Interval a) { return a.low <= 0 && a.high >= 0; }

Interval truth(bool always, bool never) { return {never ? 0.0 : -1.0, always ? -1.0 : 0.0}; }

Interval unless_wrapped(Interval a) {
  return a.low >= INT32_MIN && a.high <= INT32_MAX ? a : anything(Kind::i32);
}

Interval product(Interval a, Interval b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

/// For an instruction that only rises, or only falls, as any one operand rises.
Interval at_corners(const ir::Instruction& instruction, Kind operand_kind,
                    std::span<const Interval> operands) {
  if (!std::ranges::all_of(operands, is_finite)) return anything(instruction.kind);
  Interval result{infinity, -infinity};
  for (int corner = 0; corner < 1 << count(operands); ++corner) {
    std::array<std::uint32_t, 3> bits{};
    for (int i = 0; i < count(operands); ++i) {
      const double end = (corner >> i & 1) != 0 ? operands[i].high : operands[i].low;
      bits.at(i) = as_bits(operand_kind, end);
    }
    const std::uint32_t value = ir::evaluate(instruction.op, operand_kind, bits, instruction.imm);
    result = hull(result, exactly(instruction.kind, value));
  }
  return result;
}

Interval of_integers(const ir::Instruction& instruction, std::span<const Interval> operands) {
  const auto corners = [&] { return at_corners(instruction, Kind::i32, operands); };
  if (std::ranges::all_of(operands, is_point)) return corners();  // Even if it wraps.
  const Interval a = operands.front();
  const Interval b = operands.back();
  switch (instruction.op) {
    case Op::add: return unless_wrapped({a.low + b.low, a.high + b.high});
    case Op::sub: return unless_wrapped({a.low - b.high, a.high - b.low});
    case Op::mul: return unless_wrapped(product(a, b));
    case Op::shift_left: {
      const double factor = std::ldexp(1, static_cast<int>(instruction.imm));
      return unless_wrapped(product(a, {factor, factor}));
    }
    case Op::shift_right:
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

Interval of_floats(const ir::Instruction& instruction, std::span<const Interval> operands) {
  const auto corners = [&] { return at_corners(instruction, Kind::f32, operands); };
  const Interval a = operands.front();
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
    case Op::abs:
      return may_be_nan(a) ? a : Interval{std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)};
    case Op::saturate: return {std::clamp(a.low, 0.0, 1.0), std::clamp(a.high, 0.0, 1.0)};
    case Op::quantize:
    case Op::round_code: return is_finite(a) ? corners() : Interval{0, static_cast<double>(instruction.imm)};
    default: return anything(instruction.kind);
  }
}

}  // namespace

Interval anything(Kind kind) {
  if (kind == Kind::f32) return {-infinity, infinity};
  return kind == Kind::i32 ? Interval{INT32_MIN, INT32_MAX} : truth(false, false);
}

Interval exactly(Kind kind, std::uint32_t bits) {
  const double value = as_number(kind, bits);
  return std::isfinite(value) ? Interval{value, value} : anything(kind);
}

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval apply(const ir::Instruction& instruction, Kind operand_kind, std::span<const Interval> operands) {
  const Interval a = operands.front();
  const Interval b = operands.size() > 1 ? operands[1] : a;
  switch (instruction.op) {
    // These two give b if either is NaN.
    case Op::min: return may_be_nan(b) ? b : Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return may_be_nan(b) ? b : Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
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

}  // namespace pf::plan
