// The instructions' corner cases, tracing, range analysis and host programs.
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "ir/border.hpp"
#include "ir/evaluate.hpp"
#include "ir/math.hpp"
#include "ir/value.hpp"

namespace pf::ir {
namespace {

std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

std::uint32_t of(Op op, float a, float b = 0, std::uint32_t imm = 0) {
  return evaluate(op, Kind::f32, {bits(a), bits(b), 0}, imm);
}

std::string text_of(const PixelFunction& function) {
  HostProgram host;
  return to_text(trace(host, {{Kind::f32}, {Kind::i32, 8}}, function));
}

TEST(Instruction, SaturateSendsNanAndMinusZeroToPlusZero) {
  EXPECT_EQ(of(Op::saturate, NAN), 0U);
  EXPECT_EQ(of(Op::saturate, -0.0F), 0U);
  EXPECT_EQ(of(Op::saturate, INFINITY), bits(1));
  EXPECT_EQ(of(Op::saturate, 0x1p-149F), 1U);
}

TEST(Instruction, MinAndMaxPreferTheirSecondOperand) {
  for (const Op op : {Op::min, Op::max}) {
    EXPECT_EQ(of(op, NAN, 3), bits(3));
    EXPECT_EQ(of(op, 3, NAN), bits(NAN));
    EXPECT_EQ(of(op, -0.0F, 0.0F), 0U);
  }
}

TEST(Instruction, FloatToIntSaturatesAndRoundsHalfToEven) {
  EXPECT_EQ(of(Op::round_to_int, 2.5F), 2U);
  EXPECT_EQ(of(Op::round_to_int, -3.5F), -4U);
  EXPECT_EQ(of(Op::round_to_int, 0x1p31F), 0x7FFFFFFFU);
  EXPECT_EQ(of(Op::round_to_int, -INFINITY), 0x80000000U);
  EXPECT_EQ(of(Op::round_to_int, NAN), 0U);
}

TEST(Instruction, QuantizeRoundsOnce) {
  // Times 255 in f32, these would land on the tie, and half of them would then go the wrong way.
  for (std::uint32_t code = 128; code < 255; ++code) {
    const auto near_tie = static_cast<float>((code + 0.5) / 255);
    EXPECT_EQ(of(Op::quantize, near_tie, 0, 255), near_tie * 255.0 < code + 0.5 ? code : code + 1);
  }
  EXPECT_EQ(of(Op::quantize, 0.5F, 0, 255), 128U);
  EXPECT_EQ(of(Op::quantize, 0.5F, 0, 1), 0U);
}

TEST(Border, RepeatsHoweverFarOutsideAnIndexIs) {
  const auto pattern = [](Border border, int size) {
    std::string letters;
    for (int i = -7; i < 10; ++i) letters += ".abc"[border_index(border, i, size) + 1];
    return letters;
  };
  EXPECT_EQ(pattern(Border::reflect101, 3), "bcbabcbabcbabcbab");
  EXPECT_EQ(pattern(Border::reflect101, 1), "aaaaaaaaaaaaaaaaa");
  EXPECT_EQ(pattern(Border::replicate, 3), "aaaaaaaabcccccccc");
  EXPECT_EQ(pattern(Border::reflect, 3), "aabccbaabccbaabcc");
  EXPECT_EQ(pattern(Border::wrap, 3), "cabcabcabcabcabca");
  EXPECT_EQ(pattern(Border::constant, 3), ".......abc.......");
}

TEST(Trace, SharesRepeatsFoldsConstantsAndDropsWhatIsUnused) {
  EXPECT_EQ(text_of([](const Pixel& p) {
              sqrt(p[0]);
              return Pixel{p[0] * p[0] + p[0] * p[0], p[1] + Value(2) * 3};
            }),
            "v0 = mul(in0, in0)\n"
            "v1 = add(v0, v0)\n"
            "v2 = add(in1, 6)\n"
            "yield v1, v2\n");
}

TEST(Trace, ConvertsAnIntegerThatMeetsAFloatAndContractsNothing) {
  EXPECT_EQ(text_of([](const Pixel& p) { return Pixel{p[1] * p[0] + p[0]}; }),
            "v0 = to_float(in1)\n"
            "v1 = mul(v0, in0)\n"
            "v2 = add(v1, in0)\n"
            "yield v2\n");
}

TEST(Range, ComesFromStructureAndNeverFromAUniformsValue) {
  text_of([](const Pixel& p) {
    EXPECT_TRUE(unorm(p[1], 255).range().within(0, 1));
    EXPECT_TRUE((255 - p[1]).range().within(0, 255));
    EXPECT_TRUE((1.0F - saturate(p[0])).range().within(0, 1));
    EXPECT_TRUE(min(max(p[0], 0.0F), 1.0F).range().within(0, 1));
    EXPECT_FALSE(unorm(p[1], 127).range().within(0, 1));
    EXPECT_FALSE((254 - p[1]).range().within(0, 255));
    EXPECT_FALSE(min(max(0.0F, p[0]), 1.0F).range().within(0, 1));  // The max may be NaN.
    EXPECT_FALSE(Value(Scalar(0.5)).range().within(0, 1));
    return p;
  });
}

TEST(Math, CosineIsWithinItsBound) {
  text_of([](const Pixel& p) {  // A constant argument folds to a constant result.
    for (int i = -2000; i <= 2000; ++i) {
      const float turns = static_cast<float>(i) / 1024;
      EXPECT_NEAR(std::bit_cast<float>(cos_turns(turns).imm()), std::cos(2 * std::numbers::pi * turns), 4e-7);
    }
    return p;
  });
}

TEST(HostProgram, ServesNewInputsWhileWhatWasPinnedHolds) {
  HostProgram host;
  const Scalar width = host.input(9);
  ASSERT_TRUE((width > 1).holds());
  const int half = host.slot_of(ceil(width / 2));
  EXPECT_EQ(host.run(std::array{9.0}).value()[half], 5);
  EXPECT_EQ(host.run(std::array{1080.0}).value()[half], 540);
  EXPECT_FALSE(host.run(std::array{1.0}).has_value());
}

}  // namespace
}  // namespace pf::ir
