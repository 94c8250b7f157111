// The loops that keep samples as bytes, against the reference, on every instruction set.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <optional>

#include "every_target.hpp"
#include "ir/border.hpp"
#include "support/effort.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

constexpr Format two_bytes{.order = "ya", .alpha = Alpha::none};
constexpr Format four_bytes{.order = "rgba", .alpha = Alpha::none};
constexpr Format three_planes{.order = "rgb", .layout = Layout::planar};
constexpr std::array byte_formats{Format::gray8, two_bytes, Format::rgb24, four_bytes, three_planes};

/// `way` is what `explain` has to say of it.
void expect_way(std::string_view way, const std::string& text, const Shape& input,
                std::optional<Format> output = {}) {
  Case run = make_case(text, input, output.value_or(input.format), 1);
  EXPECT_THAT(Pipeline::parse(text).explain(run.input.layout, run.output.layout, {.device = Device::cpu()}),
              testing::HasSubstr(std::string(way)));
  EXPECT_TRUE(equals_reference(run, Device::cpu()));
  if (run.output.layout.shape() != input) return;
  run.output = run.input;
  run.in_place = true;
  EXPECT_TRUE(equals_reference(run, Device::cpu()));
}

class ByteLanes : public OnEveryTarget {};
INSTANTIATE_TEST_SUITE_P(Cpu, ByteLanes, OnEveryTarget::targets(), OnEveryTarget::name);

TEST_P(ByteLanes, RankRowsOfEveryLength) {
  for (const Format& format : byte_formats) {
    for (const int width : {1, 43, 128, 129}) {
      for (const char* text : {"median(3)", "erode([7, 4], wrap)", "dilate([40, 3], reflect)"})
        expect_way("steps on bytes", text, {width, 3, format});
    }
    for (const char* text : {"median(5)", "median(7, replicate)", "median(5) | invert", "erode(35)"})
      expect_way("steps on bytes", text, {45, 4, format});
  }
}

TEST_P(ByteLanes, RankWhatPixelCodeCompares) {
  for (const char* text :
       {"map(max(min(at(-2, 0), at(1, 1)), at(0, 3)))", "map(max(at(1, 0), at(2, 0)) - min(at(0, -1), p))",
        "map(min(at(1, 0), at(0, 1)).bgr)", "map(min(min(at(1, 0), p), at(0, 1).gbr))"}) {
    for (const Format& format : {Format::rgb24, three_planes})
      expect_way("steps on bytes", text, {140, 6, format});
  }
}

TEST(StencilTiles, MeetWithoutSeams) {
  for (const std::string_view border : ir::border_names) {
    for (const char* op : {"median(3, ", "erode([17, 2], ", "sharpen("})
      expect_way("stencil: ", fmt::format("{}border={})", op, border), {2900, 2, Format::rgb24});
    expect_way("stencil: ", fmt::format("sobel(border={})", border), {7100, 2, Format::grayf32});
  }
  expect_way("stencil: ", "median(5)", {2900, 2, Format::rgb24});
}

TEST_P(ByteLanes, MoveBetweenLayoutsInEitherDirection) {
  for (const char* text : {"in", "flip", "flip(vertical)", "flip(both)"}) {
    for (const int width : {1, 15, 16, 47, 1100}) {
      for (const Format& format : byte_formats) expect_way("moves bytes", text, {width, 2, format, 2});
      for (const Format& to : {Format::bgr24, Format::rgba, three_planes}) {
        for (const Format& from : {Format::rgb24, Format{.order = "bgrx"}, three_planes})
          expect_way("moves bytes", text, {width, 2, from}, to);
      }
    }
  }
}

TEST_P(ByteLanes, TransposePixelsOfUpToFourBytes) {
  for (const char* text :
       {"transpose", "rotate(90, expand=true)", "rotate(270, expand=true) | crop(1, 2, 30, 33)"}) {
    for (const Format& format : byte_formats) expect_way("moves bytes", text, {37, 35, format, 2});
    for (const Format& format : {Format::gray8, Format::gray16, Format::grayf32})
      expect_way("moves bytes", text, {290, 270, format});
  }
}

TEST_P(ByteLanes, LookUpAnyFunctionOfOneByte) {
  for (const char* text :
       {"invert", "invert(200/255)", "threshold(0)", "threshold(0.999)", "threshold(0.5) | invert",
        "clamp(0.2, 0.6)", "map(p + 9.0 / 255.0)", "gamma(2.2)", "map(fract(37.0 * p))"}) {
    for (const Format& format : {Format::gray8, Format::rgb24, Format::rgba, three_planes})
      expect_way("in a table", text, {1031, 8, format});
  }
  expect_way("in a table", "contrast([1, 2, 3])", {1031, 8, three_planes});
  expect_way("over strips", "contrast([1, 2, 3])", {1031, 8, Format::rgb24});
  expect_way("over strips", "map(p * p.gbr)", {1031, 8, three_planes});
}

TEST(LargeOutputs, OfMovesAndTablesGoPastTheCache) {
  if (is_sanitized()) GTEST_SKIP() << "the reference takes minutes over so many pixels";
  const Shape shape{4099, 1400, Format::rgb24};
  for (const char* text : {"flip", "invert"}) {
    const Case run = make_case(text, shape, Format::rgb24, 1);
    EXPECT_THAT(Pipeline::parse(text).explain(run.input.layout, run.output.layout),
                testing::HasSubstr("past the cache"));
    EXPECT_TRUE(equals_reference(run, Device::cpu()));
  }
}

TEST_P(ByteLanes, FilterWithFewTapsWithoutSplittingTheChannels) {
  for (const Format& format : byte_formats) {
    for (const int width : {1, 21, 64, 131}) {
      for (const char* text :
           {"box([3, 4])", "gaussian(0.6, border=wrap)", "separable(x=[-2, 0.3, 3], border=replicate)",
            "separable(y=[1e38, -1e38, 1], border=reflect)"})
        expect_way("sums in f32", text, {width, 5, format});
    }
  }
  expect_way("sums in f32", "sobel(x)", {5000, 3, Format::rgb24});
}

TEST_P(ByteLanes, FilterInFixedPointAcrossTilesAndPieces) {
  for (const char* text :
       {"gaussian(2)", "gaussian(3, border=constant)", "box([101, 12], wrap)", "resize(700, 9)",
        "resize(5000, 30, linear)", "resize(300, 7, lanczos, like=pillow)"}) {
    expect_way("round: ", text, {4500, 13, Format::gray8});
  }
  for (const Format& format : byte_formats) {
    for (const char* text :
         {"gaussian(1.5, border=reflect)", "box(19)", "resize(31, 33)", "resize(90, 21, like=pillow)"})
      expect_way("round: ", text, {53, 110, format});
  }
}

}  // namespace
}  // namespace pf::test
