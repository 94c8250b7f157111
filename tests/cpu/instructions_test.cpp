// Hand-made programs on awkward values: each instruction against ir::evaluate, and the steps that
// stand for several against the reference.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/cpu.hpp"
#include "every_target.hpp"
#include "ir/evaluate.hpp"
#include "reference/reference.hpp"
#include "support/effort.hpp"

namespace pf::test {
namespace {

using ir::Id;
using ir::Kind;
using ir::Op;
using Bits = std::uint32_t;
using Column = std::vector<Bits>;

Bits bits(float value) { return std::bit_cast<Bits>(value); }
bool is_nan(Bits value) { return std::isnan(std::bit_cast<float>(value)); }

/// Awkward both as floats and as integers.
Column special_values() {
  Column values{1, 2, 0x007FFFFF, 0x01000001, 0x7F800001, 0x7FFFFFFF};
  for (const float value :
       {0.0F,           0x1p-126F, 0.3F,    0.49999997F,     0.5F,     1.0F,       1.0000001F, 1.5F,
        2.5F,           254.5F,    255.5F,  65504.0F,        65520.0F, 8388607.5F, 0x1p23F,    8388609.0F,
        0x1.FFFFFEp30F, 0x1p31F,   0x1p32F, 0x1.FFFFFEp127F, INFINITY, NAN}) {
    values.push_back(bits(value));
  }
  for (int i = count(values) - 1; i >= 0; --i) values.push_back(values[i] | 0x80000000);
  return values;
}

/// Also every half and bfloat, and the floats at and around the ties between halves, bfloats and codes.
Column many_values() {
  Column values = special_values();
  for (Bits i = 0; i < 65536; ++i) {
    values.push_back(i);
    const float between_codes = static_cast<float>(i) + 0.5F;
    for (const Bits tie :
         {i << 16U, i << 16U | 0x8000, ir::evaluate(Op::from_half, Kind::i32, {i}, 0) + 0x1000,
          bits(between_codes * 0x1p-24F), bits(between_codes), bits(between_codes / 65535)}) {
      values.insert(values.end(), {tie - 1, tie, tie + 1});
    }
  }
  return values;
}

/// A kernel from columns of 32-bit samples to others.
struct Builder {
  Id add(Op op, Kind kind, std::vector<Id> operands = {}, Bits imm = 0) {
    kernel.head.code.push_back({op, kind, std::move(operands), imm});
    return count(kernel.head.code) - 1;
  }

  Id input(Kind kind, const Column& column) {
    kernel.inputs.emplace_back();
    kernel.head.inputs.push_back({kind});
    columns.push_back(column);
    return add(Op::input, kind, {}, count(columns) - 1);
  }

  Id uniform(Kind kind, Bits value) {
    uniforms.push_back(value);
    return add(Op::uniform, kind, {}, count(uniforms) - 1);
  }

  /// Rows of the result hold the outputs in turn.
  Column run(const device::Device& backend, const std::vector<Id>& outputs, int size, int sample_bytes = 4) {
    kernel.head.outputs = outputs;
    kernel.outputs.assign(outputs.size(), {.sample_bytes = sample_bytes});
    Column result(outputs.size() * size);
    device::Job job{.source = {size, 1}, .target = {size, 1}, .uniforms = uniforms};
    for (Column& column : columns) job.inputs.push_back({reinterpret_cast<std::byte*>(column.data())});
    for (std::size_t i = 0; i < outputs.size(); ++i)
      job.outputs.push_back({reinterpret_cast<std::byte*>(&result[i * size])});
    backend.load(kernel)->run(job);
    return result;
  }

  plan::Kernel kernel;
  std::vector<Column> columns;
  Column uniforms;
};

struct Signature {
  Op op;
  Kind operand, result;
  Bits imm = 0;
};

/// An operand that has one value goes in as a uniform.
testing::AssertionResult equals_evaluate(const Signature& signature, const std::vector<Column>& operands) {
  const auto [op, operand_kind, result_kind, imm] = signature;
  Builder builder;
  std::vector<Id> ids;
  int size = 1;
  for (const Column& column : operands) {
    ids.push_back(column.size() == 1 ? builder.uniform(operand_kind, column[0])
                                     : builder.input(operand_kind, column));
    size = std::max(size, count(column));
  }
  // A condition has to be a boolean, so an operand's sign stands for it.
  if (op == Op::select)
    ids[0] = builder.add(Op::less, Kind::boolean, {ids[0], builder.uniform(Kind::i32, 0)});
  // The idle `or` keeps the store from doing a conversion in the instruction's stead.
  const Id value = builder.add(op, result_kind, ids, imm);
  const Id stored = builder.add(Op::bit_or, Kind::i32, {value, builder.uniform(Kind::i32, 0)});
  const Column result = builder.run(cpu::backend(), {stored}, size);
  for (int i = 0; i < size; ++i) {
    std::array<Bits, 3> in{};
    for (int n = 0; n < count(operands); ++n) in.at(n) = operands[n][operands[n].size() == 1 ? 0 : i];
    if (op == Op::select) in[0] >>= 31U;
    const Bits expected = ir::evaluate(op, operand_kind, in, imm);
    if (result[i] == expected || (result_kind == Kind::f32 && is_nan(result[i]) && is_nan(expected)))
      continue;
    return testing::AssertionFailure() << fmt::format("{}({:#x}; {}) is {:#x}, not {:#x}", name(op),
                                                      fmt::join(in, ", "), imm, result[i], expected);
  }
  return testing::AssertionSuccess();
}

/// Every tuple of special values, with every choice of the operands that are uniforms.
void expect_equal_on_all_tuples(const Signature& signature, int arity) {
  const Column values = special_values();
  const auto power = [&](int exponent) { return static_cast<int>(std::pow(values.size(), exponent)); };
  for (unsigned uniform = 0; uniform + 1 < 1U << arity; ++uniform) {
    const int fixed = std::popcount(uniform);
    for (int choice = 0; choice < power(fixed); ++choice) {
      std::vector<Column> operands(arity);
      for (int n = 0, fixed_digit = 0, free_digit = 0; n < arity; ++n) {
        const bool is_uniform = (uniform >> n & 1U) != 0;
        const int unit = power(is_uniform ? fixed_digit++ : free_digit++);
        for (int i = 0, size = is_uniform ? 1 : power(arity - fixed); i < size; ++i) {
          operands[n].push_back(values[(is_uniform ? choice : i) / unit % values.size()]);
        }
      }
      ASSERT_TRUE(equals_evaluate(signature, operands)) << "with the uniforms " << uniform;
    }
  }
}

class Instructions : public OnEveryTarget {};
INSTANTIATE_TEST_SUITE_P(Cpu, Instructions, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(Instructions, ThoseOfOneOperandGiveTheDefinedBits) {
  using enum Kind;
  static const std::vector<Column> operands{many_values()};
  std::vector<Signature> signatures;
  for (const Op op : {Op::abs, Op::sqrt, Op::floor, Op::saturate}) signatures.push_back({op, f32, f32});
  for (const Op op : {Op::to_float, Op::as_float, Op::from_half, Op::from_bfloat})
    signatures.push_back({op, i32, f32});
  for (const Op op :
       {Op::round_to_int, Op::truncate, Op::as_int, Op::float_bits, Op::to_half, Op::to_bfloat}) {
    signatures.push_back({op, f32, i32});
  }
  for (const Op op : {Op::quantize, Op::round_code}) {
    for (const Bits full_scale : {1, 255, 1023, 65535}) signatures.push_back({op, f32, i32, full_scale});
  }
  for (const Op op : {Op::shift_left, Op::shift_right}) {
    for (const Bits distance : {0, 1, 23, 31}) signatures.push_back({op, i32, i32, distance});
  }
  for (const Signature& signature : signatures) EXPECT_TRUE(equals_evaluate(signature, operands));
}

TEST_P(Instructions, ThoseOfSeveralOperandsGiveTheDefinedBits) {
  for (const Kind kind : {Kind::f32, Kind::i32}) {
    for (const Op op : {Op::add, Op::sub, Op::mul, Op::min, Op::max})
      expect_equal_on_all_tuples({op, kind, kind}, 2);
    for (const Op op : {Op::less, Op::less_equal, Op::equal})
      expect_equal_on_all_tuples({op, kind, Kind::boolean}, 2);
  }
  expect_equal_on_all_tuples({Op::div, Kind::f32, Kind::f32}, 2);
  for (const Op op : {Op::bit_and, Op::bit_or, Op::bit_xor, Op::shift_left_by, Op::shift_right_by,
                      Op::unsigned_shift_right_by, Op::quotient, Op::unsigned_quotient}) {
    expect_equal_on_all_tuples({op, Kind::i32, Kind::i32}, 2);
  }
  expect_equal_on_all_tuples({Op::fma, Kind::f32, Kind::f32}, 3);
  expect_equal_on_all_tuples({Op::select, Kind::i32, Kind::i32}, 3);
}

TEST_P(Instructions, StoresRoundAsTheInstructionsTheyAbsorbDo) {
  static const Column values = many_values();
  for (const int sample_bytes : {1, 2}) {
    Builder builder;
    const Id v = builder.input(Kind::f32, values);
    const Bits full_scale = (1U << 8 * sample_bytes) - 1;
    const std::vector outputs{builder.add(Op::quantize, Kind::i32, {v}, full_scale),
                              builder.add(Op::round_code, Kind::i32, {v}, full_scale)};
    EXPECT_TRUE(builder.run(cpu::backend(), outputs, count(values), sample_bytes) ==
                builder.run(reference::backend(), outputs, count(values), sample_bytes));
  }
}

// Chains of every length, which share values, are read halfway, or have uniforms alone as operands.
TEST_P(Instructions, RandomChainsOfFmasEqualTheReference) {
  const Column specials = special_values();
  constexpr int size = 75;
  for (unsigned seed = 0; seed < trials(2000); ++seed) {
    std::mt19937 random(seed);
    const auto number = [&] {
      return random() % 16 == 0 ? specials[random() % specials.size()]
                                : bits(static_cast<float>(random() % 201) / 97 - 1);
    };
    Builder builder;
    std::vector<Id> values;
    for (int i = 0; i < 3; ++i) {
      Column column(size);
      std::ranges::generate(column, number);
      values.push_back(builder.input(Kind::f32, column));
    }
    const auto any = [&] { return values[random() % values.size()]; };
    const auto weight = [&] { return random() % 12 == 0 ? any() : builder.uniform(Kind::f32, number()); };
    std::vector<Id> outputs;
    for (int chain = 0; chain < 4; ++chain) {
      const bool horner = random() % 2 == 0;
      const Id variable = any();
      Id sum = random() % 2 == 0
                   ? weight()
                   : builder.add(Op::mul, Kind::f32, {random() % 4 == 0 ? weight() : any(), weight()});
      for (auto links = random() % 11; links > 0; --links) {
        if (random() % 8 == 0) values.push_back(sum);
        sum = builder.add(Op::fma, Kind::f32,
                          horner ? std::vector{sum, variable, weight()} : std::vector{any(), weight(), sum});
      }
      outputs.push_back(builder.add(Op::float_bits, Kind::i32, {sum}));
    }
    ASSERT_EQ(builder.run(cpu::backend(), outputs, size), builder.run(reference::backend(), outputs, size))
        << to_text(builder.kernel);
  }
}

TEST_P(Instructions, MoreLiveValuesThanRegistersAndMoreStepsThanARoutineEqualTheReference) {
  constexpr int size = 75;
  std::minstd_rand random;
  for (const int alive : {7, 14, 16, 30, 33, 400}) {
    Builder builder;
    std::vector<Id> values;
    for (int i = 0; i < alive; ++i) {
      Column column(size);
      std::ranges::generate(column, random);
      values.push_back(builder.add(Op::mul, Kind::i32,
                                   {builder.input(Kind::i32, column), builder.uniform(Kind::i32, random())}));
    }
    for (int i = 0; i < 3 * alive; ++i)
      values[i % alive] = builder.add(Op::sub, Kind::i32, {values[i % alive], values[random() % alive]});
    EXPECT_TRUE(builder.run(cpu::backend(), values, size) == builder.run(reference::backend(), values, size))
        << alive;
  }
}

}  // namespace
}  // namespace pf::test
