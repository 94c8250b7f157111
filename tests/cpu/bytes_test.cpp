// The loops that keep samples as bytes, against the reference, on every instruction set.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "every_target.hpp"
#include "ir/border.hpp"
#include "support/effort.hpp"
#include "ways.hpp"

namespace pf::test {
namespace {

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
    for (const Format& format : {Format::gray8, Format::gray16, Format::rgb24, Format::grayf32})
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
  expect_way("sums in f32", "gaussian(0.5)", {5000, 3, Format::rgb24});
}

TEST_P(ByteLanes, SumIn16BitsWhereFloatsWouldGiveTheSame) {
  const std::string_view way = with_vectors("sums in 16 bits");
  for (const Format& format : byte_formats) {
    for (const int width : {1, 21, 64, 131}) {
      for (const char* text : {"box(3, wrap)", "box([9, 1])", "box(5, reflect)", "box(4)", "sobel(y)",
                               "pyrdown", "separable([-1, 6, -1] / 4, step=2, border=replicate)"})
        expect_way(way, text, {width, 5, format});
    }
  }
  for (const char* text : {"sobel(x)", "pyrdown"}) {
    expect_way(way, text, {5000, 3, Format::rgb24});
    expect_region(text, {200, 9, Format::rgb24}, 7);
  }
  // The first has halves that floats decide, and the sums of the second would not fit.
  for (const char* text : {"box([6, 3])", "separable([-8, 17, -8])"})
    expect_way("sums in f32", text, {70, 5, Format::gray8});
  expect_way("over strips", "separable([1, 3, 1] / 5, step=2)", {70, 5, Format::gray8});
}

TEST_P(ByteLanes, HoldTheLargestSumsIn16Bits) {
  for (const char* text : {"pyrdown", "box(5)", "separable(x=[64, 64])"}) {
    Case run = make_case(text, {70, 6, Format::gray8}, Format::gray8, 1);
    std::ranges::fill(run.input.bytes, std::byte{255});
    EXPECT_TRUE(equals_reference(run, Device::cpu()));
  }
}

TEST_P(ByteLanes, ShrinkWithFewTapsAlongEachRow) {
  std::mt19937 random;
  for (unsigned trial = 0; trial < trials(60); ++trial) {
    const int width = 2 * static_cast<int>(20 + random() % 130);
    const Shape shape{width, 22, byte_formats.at(trial % 4), 1 + static_cast<int>(random() % 2)};
    expect_way(
        with_vectors("along each row"),
        fmt::format("resize({}, {}, cubic, like=opencv)", 5 + random() % (width - 5), 1 + random() % 40),
        shape);
    for (const char* filter : {"area", "linear, like=opencv"})
      expect_way(with_vectors("means of 2x2"), fmt::format("resize({}, 11, {})", width / 2, filter), shape);
  }
  expect_way(with_vectors("along each row"), "resize(3000, 9, area)", {4500, 40, Format::gray8});
  for (const char* text :
       {"resize(70, 6, area, like=opencv)", "resize(90, 9, area)", "resize(70, 6, like=opencv)"})
    expect_region(text, {140, 12, Format::rgb24}, 9);
}

TEST_P(ByteLanes, KeepTheFloatsThatNeighboursShare) {
  for (const Format& format : {Format::gray8, Format::rgb24, Format::rgba, three_planes, Format::rgbf32}) {
    for (const char* text :
         {"bilateral(5, border=wrap)", "correlate([1, 2, 3, 4, 5, 6, 7, 8, 9, -9] / 9, width=5)"})
      expect_way("keeps floats of 1x1", text, {75, 4, format});
  }
  expect_way("keeps floats of 3x3", "bilateral(7)", {1100, 3, Format::gray8});
  expect_way("keeps floats of 1x1", "bilateral(5, border=constant, fill=0.5)", {9, 7, Format::gray8});
  expect_way("keeps floats of 2x2",
             "map(sin(at(1, 1) - p) + sin(p - at(-1, -1)) * sin(at(2, 0) - at(1, -1)))",
             {40, 5, Format::gray8});
  expect_way("over strips", "bilateral(11)", {40, 5, Format::rgb24});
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

TEST_P(ByteLanes, KeepRunningSumsOfWiderCodes) {
  for (const std::string_view border : ir::border_names) {
    for (const Format& format : {Format::rgba, Format::gray16, Format::rgb48}) {
      for (const char* size : {"9", "[1, 16]", "[181, 1]", "[22, 35]"})
        expect_way("running sums", fmt::format("box({}, {})", size, border), {70, 21, format, 2});
    }
  }
  expect_way("running sums", "box([31, 3])", {1700, 5, Format::rgba});
  expect_region("box(11)", {90, 30, Format::rgba}, 9);
}

}  // namespace
}  // namespace pf::test
