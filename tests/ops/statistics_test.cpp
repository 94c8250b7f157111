// Statistics, against their formulas in double. tests/python compares them with Pillow and OpenCV.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

double mean_of(const Numbers& all) {
  return std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size());
}

double deviation_of(Numbers all) {
  const double mean = mean_of(all);
  for (double& v : all) v = (v - mean) * (v - mean);
  return std::sqrt(mean_of(all));
}

double percentile_of(Numbers all, double percent) {
  std::ranges::sort(all);
  const double place = percent / 100 * (static_cast<double>(all.size()) - 1);
  return std::lerp(all[std::floor(place)], all[std::ceil(place)], place - std::floor(place));
}

Image row(const char* format, const Numbers& samples) { return row_of(Format::parse(format), samples); }

TEST(Statistics, FollowTheirFormulasInEveryType) {
  for (const char* format : {"u8 y", "u16 y", "u16 y 10-bit", "f16 y", "f32 y", "f64 y"}) {
    for (const int width : {1, 2, 57}) {
      const Image image = noise({width, width > 2 ? 31 : 1, Format::parse(format)});
      const Numbers all = fractions_of(image);
      SCOPED_TRACE(fmt::format("{}, {} wide", format, width));
      EXPECT_THAT(run("mean", image), PixelsNear({mean_of(all)}, 1e-7));
      EXPECT_THAT(run("stddev", image), PixelsNear({deviation_of(all)}, 1e-7));
      EXPECT_THAT(run("minimum | to(f32)", image), PixelsNear({std::ranges::min(all)}, 1e-7));
      EXPECT_THAT(run("maximum | to(f32)", image), PixelsNear({std::ranges::max(all)}, 1e-7));
      EXPECT_THAT(run("percentile(0, 12.3, 50, 100)", image),
                  PixelsNear({percentile_of(all, 0), percentile_of(all, 12.3), percentile_of(all, 50),
                              percentile_of(all, 100)},
                             2e-7));
    }
  }
}

TEST(Statistics, SeeWhatTheOpsBeforeMakeUnrounded) {
  const Image red = rgb({255, 0, 0});
  for (const char* text : {"mean", "percentile(50)"}) {
    EXPECT_THAT(run(fmt::format("gray | {}", text), red), PixelsNear({0.299}, 1e-7));
    EXPECT_THAT(run(fmt::format("gray | to(u8) | flip | {}", text), red), PixelsNear({76.0 / 255}, 1e-7));
    EXPECT_THAT(run(fmt::format("brightness(3) | {}", text), red), PixelsNear({3, 0, 0}, 1e-6));
    EXPECT_THAT(run(fmt::format("brightness(0.5) | {}", text), row("i16 y", {-3})), PixelsAre(-1.5));
  }
  EXPECT_THAT(run("gray | maximum", red), PixelsAre(76));
}

TEST(Statistics, TakeSignedNumbers) {
  for (const char* format : {"i16 y", "i32 y", "f32 y"}) {
    const Numbers all{-32768, -400, -3, 0, 7, 32767};
    const Image image = row(format, all);
    EXPECT_THAT(run("mean", image), PixelsNear({mean_of(all)}, 1e-5));
    EXPECT_THAT(run("stddev", image), PixelsNear({deviation_of(all)}, 2e-3));
    EXPECT_THAT(run("minimum", image), PixelsAre(-32768));
    EXPECT_THAT(run("percentile(30, 50)", image), PixelsAre(-201.5, -1.5));
  }
  EXPECT_THAT(run("maximum", row("i32 y", {INT32_MAX - 1, -5})), PixelsAre(INT32_MAX - 1));
}

TEST(Statistics, KeepTheirPrecisionOverTheWholeRangeOfFloats) {
  EXPECT_THAT(run("mean", floats({3e38, -3e38, 0x1p100, 0x1p100})), PixelsAre(0x1p99));
  EXPECT_THAT(run("mean", floats({0x1p-120, 0x3p-120})), PixelsAre(0x1p-119));
  EXPECT_THAT(run("mean", floats({1e9, 0.125, -1e9, 0.375})), PixelsAre(0.125));
  EXPECT_THAT(run("stddev", floats({1e6, 1e6 + 0.125})), PixelsAre(0.0625));
  EXPECT_THAT(run("stddev", floats({0.1, 0.1, 0.1})), PixelsAre(0));
}

TEST(Statistics, LeaveOutNanAndFullyTransparentPixels) {
  for (const char* text : {"mean", "percentile(50)"}) {
    EXPECT_THAT(run(text, floats({NAN, 1, 3})), PixelsAre(2)) << text;
    EXPECT_THAT(run(text, rgba({255, 255, 255, 0, 0, 51, 255, 1})), PixelsNear({0, 0.2, 1}, 1e-7)) << text;
  }
  for (const char* text : {"mean", "stddev", "minimum", "maximum", "percentile(50)"})
    EXPECT_THAT(run(text, floats({NAN, NAN})), PixelsAre(NAN)) << text;
  EXPECT_THAT(run("histogram(2)", row("u8 ya", {0, 0, 0, 9, 255, 0})), PixelsAre(1, 0));
  EXPECT_THAT(run("autocontrast", row("u8 ya", {0, 0, 10, 9, 20, 9})), PixelsAre(0, 0, 0, 9, 255, 9));
}

TEST(Statistics, CountInfinitiesUnlessTheyAdjustTheImage) {
  const Image image = floats({1, INFINITY, 3, NAN});
  for (const char* text : {"mean", "maximum", "percentile(90)"})
    EXPECT_THAT(run(text, image), PixelsAre(INFINITY)) << text;
  EXPECT_THAT(run("stddev", image), PixelsAre(NAN));
  EXPECT_THAT(run("standardize", image), PixelsAre(-1, INFINITY, 1, NAN));
  EXPECT_THAT(run("autocontrast", image), PixelsAre(0, 1, 1, NAN));
  EXPECT_THAT(run("equalize", image), PixelsAre(0, 1, 1, NAN));
  EXPECT_THAT(run("threshold(otsu)", image), PixelsAre(0, 1, 1, 0));
}

TEST(Statistics, AreOfEachImageAndEachChannel) {
  const Format six = Format::of_channels(6, SampleType::f32);
  const Image batch =
      image_of({2, 1, six, 2}, {0, 1, 2, 3, 4, 5, 2, 3, 4, 5, 6, 9, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3});
  EXPECT_THAT(run("mean", batch), PixelsAre(1, 2, 3, 4, 5, 7, 1, 1, 1, 1, 1, 2));
  EXPECT_EQ(samples_of(run("m = in | mean; s = in | stddev; in | normalize(m, s + 1e-30)", batch)),
            samples_of(run("standardize", batch)));
}

TEST(Histogram, HasBinsThatSuitTheType) {
  EXPECT_THAT(run("histogram(3)", grey({0, 85, 86, 170, 171, 255})), PixelsAre(2, 2, 2));
  EXPECT_THAT(run("histogram(2)", row("i16 y", {-32768, -1, 0})), PixelsAre(2, 1));
  EXPECT_THAT(run("histogram(2)", floats({-0.1, 0, 0.5, 1, 1.1, NAN})), PixelsAre(1, 2));
  EXPECT_THAT(run("histogram(2, [-400, 0])", row("i16 y", {-401, -400, -200, 0, 1})), PixelsAre(1, 2));
  EXPECT_THAT(run("labels | histogram(3)", grey({2, 2, 0, 200})), PixelsAre(1, 0, 2));
  EXPECT_THAT(refusal("histogram(65537)", grey({1})), HasSubstr("at most 65,536 bins"));
}

TEST(Levels, OfDeepImagesSpanTheirType) {
  EXPECT_THAT(run("autocontrast", row("u16 y", {100, 150, 300})), PixelsAre(0, 16384, 65535));
  EXPECT_THAT(run("autocontrast(25)", floats({-50, 2, 4, 900})), PixelsAre(0, 0, 1, 1));
  EXPECT_THAT(run("equalize", row("u16 y", {7, 9, 9, 9, 1000})), PixelsAre(0, 16384, 16384, 16384, 65535));
  EXPECT_THAT(run("equalize", row("i16 y", {-1000, 40, 50, 60})), PixelsAre(-32768, -10923, 10922, 32767));
  EXPECT_THAT(run("threshold(otsu)", row("u16 y", {1000, 1010, 3000, 3020})), PixelsAre(0, 0, 65535, 65535));
  for (const char* text : {"autocontrast", "autocontrast(5)", "equalize"})
    EXPECT_THAT(run(text, floats({7, 7})), PixelsAre(7, 7)) << text;
  EXPECT_THAT(run("standardize", grey({7, 7, 7})), PixelsAre(0, 0, 0));
}

}  // namespace
}  // namespace pf::test
