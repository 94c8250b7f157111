// Whole pipelines against the reference, on every instruction set.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cpu/cpu.hpp"
#include "every_target.hpp"
#include "ir/border.hpp"
#include "support/effort.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

/// Unequal taps, so that their order shows, with a sum near 1.
std::string taps(int size) {
  std::string list;
  for (int k = 0; k < size; ++k) list += fmt::format("{}{}", k == 0 ? "[" : ",", 1 + k % 7 * k % 7);
  return fmt::format("{}] / {}", list, 3 * size);
}

testing::AssertionResult agrees(const std::string& text, int width, int height, const Format& format) {
  return equals_reference(make_case(text, {width, height, format}, format), Device::cpu());
}

class Pipelines : public OnEveryTarget {};
INSTANTIATE_TEST_SUITE_P(Cpu, Pipelines, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(Pipelines, RunOnTheChosenTarget) {
  EXPECT_THAT(cpu::description(),
              testing::StartsWith(fmt::format("{} vectors", hwy::TargetName(GetParam().instructions))));
  const View view{.width = 64, .height = 64};
  EXPECT_EQ(Pipeline::parse("gamma(2)").explain(view, view).find("1 step, compiled,") != std::string::npos,
            GetParam().is_compiled);
}

TEST_P(Pipelines, RandomCasesEqualTheReference) {
  for (std::uint32_t seed = 0; seed < trials(600); ++seed) {
    ASSERT_TRUE(equals_reference(random_case(seed, seed % 8 == 0 ? 1200 : 150), Device::cpu()))
        << "seed " << seed;
  }
}

TEST_P(Pipelines, RandomArraysEqualTheReference) {
  for (std::uint32_t seed = 0; seed < trials(150); ++seed)
    ASSERT_TRUE(equals_reference(random_array_case(seed), Device::cpu())) << "seed " << seed;
}

TEST_P(Pipelines, RandomStatisticsEqualTheReference) {
  for (std::uint32_t seed = 0; seed < trials(60); ++seed)
    ASSERT_TRUE(equals_reference(random_statistics_case(seed), Device::cpu())) << "seed " << seed;
}

TEST_P(Pipelines, RandomAugmentationsEqualTheReference) {
  for (std::uint32_t seed = 0; seed < trials(40); ++seed)
    ASSERT_TRUE(equals_reference(random_augmentation_case(seed), Device::cpu())) << "seed " << seed;
}

TEST_P(Pipelines, RandomFinishesEqualTheReference) {
  for (std::uint32_t seed = 0; seed < trials(40); ++seed)
    ASSERT_TRUE(equals_reference(random_finishing_case(seed), Device::cpu())) << "seed " << seed;
}

TEST(RandomCases, ReachEveryFormOfKernel) {
  std::string all;
  for (std::uint32_t seed = 0; seed < 400; ++seed) {
    Case run = random_case(seed);
    if (run.input.bytes.empty()) continue;
    all += run.text +
           Pipeline::parse(run.text).explain(placed(run.input, run.input.bytes.data(), Device::cpu()),
                                             placed(run.output, run.output.bytes.data(), Device::cpu()));
  }
  for (const char* form : {"keep 16 bits", "keep a byte", "a window of whole weights", "running sums",
                           "stencil: ", "steps on bytes", "moves bytes", "sums in 16 bits", "median(7",
                           "bilateral(", "like=pillow) | crop("})
    EXPECT_NE(all.find(form), std::string::npos) << form;
}

TEST_P(Pipelines, EveryPixelSizeMovesAtEveryWidth) {
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    for (const char* order : {"y", "ya", "bgr", "argb"}) {
      const Format format{.type = type, .order = order};
      for (int width = 1; width <= 66; ++width) {
        ASSERT_TRUE(equals_reference(make_case("invert(0.9)", {width, 2, format}, format, 1), Device::cpu()));
      }
    }
  }
}

TEST_P(Pipelines, EveryBorderWorksUnderTapsWiderThanTheImage) {
  for (const std::string_view border : ir::border_names) {
    for (const int size : {2, 5, 40}) {
      for (const int step : {1, 2, 3, 50}) {
        const std::string text = fmt::format("separable({}, step={}, border={})", taps(size), step, border);
        for (const int side : {1, 2, 3, 7}) ASSERT_TRUE(agrees(text, side, 8 - side, Format::grayf32));
        ASSERT_TRUE(agrees(text, 1, 1, Format::rgb24));
      }
    }
  }
}

TEST(Filters, TilesMeetWithoutSeamsUnderEveryBorder) {
  for (const std::string_view border : ir::border_names) {
    for (const int step : {1, 2, 5}) {
      const std::string text = fmt::format("separable({}, step={}, border={})", taps(4), step, border);
      EXPECT_TRUE(agrees(text, 9001, 6, Format::rgb24));
      EXPECT_TRUE(agrees(text, 3, 2001, Format::rgb24));
    }
  }
}

TEST(Filters, TakeAnyNumberOfTaps) {
  for (const std::string_view border : ir::border_names) {
    for (const int size : {256, 257, 600}) {
      EXPECT_TRUE(agrees(fmt::format("separable({}, border={})", taps(size), border), 70, 9, Format::rgb24));
    }
    EXPECT_TRUE(
        agrees(fmt::format("separable(x={}, border={})", taps(300), border), 3000, 1, Format::grayf32));
    EXPECT_TRUE(
        agrees(fmt::format("separable(y={}, border={})", taps(300), border), 2, 700, Format::grayf32));
  }
  EXPECT_TRUE(agrees(fmt::format("separable({})", taps(65'535)), 5, 3, Format::grayf32));
}

TEST(Filters, TakeAnyStep) {
  for (const int step : {63, 700, 40'000}) {
    EXPECT_TRUE(agrees(fmt::format("separable({}, step={})", taps(3), step), 50'000, 2, Format::gray8));
    EXPECT_TRUE(agrees(fmt::format("separable({}, step={})", taps(3), step), 2, 50'000, Format::gray8));
  }
}

}  // namespace
}  // namespace pf::test
