// Ranges hold every value that the instructions can give.
#include "ir/range.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>

#include "ir/evaluate.hpp"
#include "support/dice.hpp"

namespace pf::test {
namespace {

using ir::Kind;
using ir::Op;

std::uint32_t awkward(Kind kind, Dice& dice) {
  if (dice.one_in(8)) return dice.bits();
  if (kind == Kind::i32)
    return dice.one_in(6) ? dice.pick({INT32_MIN, INT32_MAX, 1 << 16}) : dice.between(-40, 40);
  return std::bit_cast<std::uint32_t>(dice.one_in(4)
                                          ? dice.pick({0.0F, -0.0F, INFINITY, -INFINITY, NAN, 3e38F, -3e38F})
                                          : static_cast<float>(dice.real(-3, 3)));
}

void expect_sound(ir::Instruction instruction, Kind operand_kind, int operands) {
  const ir::Program program{{}, std::vector(operands, ir::Instruction{.kind = operand_kind}), {}};
  for (int i = 0; i < operands; ++i) instruction.operands.push_back(i);
  std::mt19937 random(static_cast<int>(instruction.op));  // NOLINT(cert-msc51-cpp)
  Dice dice(random);
  for (int trial = 0; trial < 5000; ++trial) {
    std::array<std::uint32_t, 3> values{};
    std::array<ir::Range, 3> ranges{};
    for (int i = 0; i < operands; ++i) {
      values.at(i) = awkward(operand_kind, dice);
      ranges.at(i) = ir::exactly(operand_kind, values.at(i));
      for (int more = dice.between(0, 2); more > 0; --more)
        ranges.at(i) = hull(ranges.at(i), ir::exactly(operand_kind, awkward(operand_kind, dice)));
    }
    const ir::Range bounds = infer_range(instruction, program, ranges);
    const std::uint32_t bits = evaluate(instruction.op, operand_kind, values, instruction.imm);
    const double value = instruction.kind == Kind::f32 ? double{std::bit_cast<float>(bits)}
                                                       : std::bit_cast<std::int32_t>(bits);
    ASSERT_TRUE(std::isnan(value) ? bounds.low == -INFINITY && bounds.high == INFINITY
                                  : bounds.low <= value && value <= bounds.high)
        << name(instruction.op) << ", trial " << trial;
    ASSERT_TRUE(!std::signbit(value) || bounds.low < 0) << name(instruction.op) << ", trial " << trial;
  }
}

TEST(Ranges, HoldEveryResultThroughWrapsInfinitiesAndNaNs) {
  for (const Kind kind : {Kind::f32, Kind::i32}) {
    for (const Op op : {Op::add, Op::sub, Op::mul, Op::min, Op::max}) expect_sound({op, kind}, kind, 2);
    for (const Op op : {Op::less, Op::less_equal, Op::equal}) expect_sound({op, Kind::boolean}, kind, 2);
  }
  for (const Op op : {Op::abs, Op::sqrt, Op::floor, Op::saturate}) expect_sound({op}, Kind::f32, 1);
  expect_sound({Op::div}, Kind::f32, 2);
  expect_sound({Op::fma}, Kind::f32, 3);
  for (const Op op : {Op::round_to_int, Op::truncate, Op::quantize, Op::round_code, Op::float_bits})
    expect_sound({op, Kind::i32, {}, 255}, Kind::f32, 1);
  for (const Op op : {Op::bit_and, Op::bit_or, Op::shift_right_by, Op::unsigned_shift_right_by, Op::quotient})
    expect_sound({op, Kind::i32}, Kind::i32, 2);
  for (const Op op : {Op::shift_left, Op::shift_right}) expect_sound({op, Kind::i32, {}, 3}, Kind::i32, 1);
  expect_sound({Op::select, Kind::i32}, Kind::i32, 3);
  expect_sound({Op::to_float}, Kind::i32, 1);
}

}  // namespace
}  // namespace pf::test
