// The colour ops, against their formulas in double.
#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

/// Takes the colours of one pixel.
using Formula = std::function<Numbers(const Numbers&)>;

constexpr std::array color_formats{"u8 rgb",
                                   "u8 bgr",
                                   "u8 argb",
                                   "u8 bgrx",
                                   "u8 gbra planar",
                                   "u8 rgba premultiplied",
                                   "u16 bgr",
                                   "u16 abgr",
                                   "u16 gbr planar 10-bit",
                                   "u16 rgba 12-bit",
                                   "u16 rgb 14-bit",
                                   "f16 rgba",
                                   "bf16 bgr planar",
                                   "f32 rgb",
                                   "f32 bgra planar",
                                   "u8 rgb packed 0xf800 0x7e0 0x1f",
                                   "u16 rgba packed 0x3ff00000 0xffc00 0x3ff 0xc0000000"};
constexpr std::array other_formats{"u8 y",        "u8 ay", "u8 rgba no-alpha", "u16 ya no-alpha",
                                   "u16 y 9-bit", "f16 y", "f32 ya planar"};

/// Holds the op to the formula in its own output format, and in each type. Alpha has to pass through.
void expect_formula(const std::string& text, const Formula& formula, const auto& formats) {
  for (const char* name : formats) {
    SCOPED_TRACE(text + " on " + name);
    const Format format = Format::parse(name);
    const Image input = noise({67, 5, format});
    const Image output = run(text, input);
    const int channels = format.channels();
    const int colors = channels % 2 == 0 && format.alpha != Alpha::none ? channels - 1 : channels;

    Numbers exact;
    const Numbers fractions = fractions_of(input);
    for (auto pixel = fractions.begin(); pixel != fractions.end(); pixel += channels) {
      std::ranges::copy(formula({pixel, pixel + colors}), std::back_inserter(exact));
      if (colors < channels && output.format().channels() == channels) exact.push_back(pixel[colors]);
    }
    EXPECT_TRUE(is_accurate(output, exact));
    for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f16, SampleType::f32}) {
      const Format wanted{.type = type, .order = output.format().order, .alpha = format.alpha};
      EXPECT_TRUE(is_accurate(run_into(wanted, text, input), exact));
    }
  }
}

/// For a formula of one sample, which suits every format.
void expect_each(const std::string& text, const std::function<double(double)>& function) {
  const Formula formula = [&](Numbers colors) {
    std::ranges::transform(colors, colors.begin(), function);
    return colors;
  };
  expect_formula(text, formula, color_formats);
  expect_formula(text, formula, other_formats);
}

double dot(const Numbers& weights, const Numbers& p) {
  return std::inner_product(weights.begin(), weights.end(), p.begin(), 0.0);
}

TEST(Matrix, GoesByRowsAndTheFirstMakesRed) {
  expect_formula(
      "matrix(1.57, 0.09, -0.19,  -0.34, 1.58, -1.68,  -1.01, -1.78, 2.40)",
      [](const Numbers& p) {
        return Numbers{dot({1.57, 0.09, -0.19}, p), dot({-0.34, 1.58, -1.68}, p),
                       dot({-1.01, -1.78, 2.40}, p)};
      },
      color_formats);
}

TEST(Matrix, AFourthColumnIsAdded) {
  expect_formula(
      "matrix([0, 1, 0, 0.1], [0.5, 0, 0.5, -0.2], [-1, 0, 0, 1])",
      [](const Numbers& p) { return Numbers{p[1] + 0.1, (p[0] + p[2]) / 2 - 0.2, 1 - p[0]}; }, color_formats);
}

TEST(Matrix, NegativeResultsClampToZeroInsteadOfWrapping) {
  EXPECT_THAT(run("matrix(1,0,0, -1,1,0, 0,0,1)", rgb({200, 50, 7})), PixelsAre(200, 0, 7));
}

TEST(Matrix, NothingIsClampedOrRoundedBetweenStages) {
  EXPECT_THAT(run("matrix(4,0,0, 0,-1,0, 0,0,0.01) | matrix(0.25,0,0, 0,-1,0, 0,0,100)", rgb({200, 50, 7})),
              PixelsAre(200, 50, 7));
}

TEST(Matrix, NeedsColour) {
  EXPECT_THAT(refusal("matrix(1,0,0, 0,1,0, 0,0,1)", grey({1})), HasSubstr("swizzle(rgb)"));
}

TEST(Gray, HasEachStandardsWeightsAndDropsAlpha) {
  const auto luma = [](const Numbers& weights) {
    return [=](const Numbers& p) { return Numbers{dot(weights, p)}; };
  };
  expect_formula("gray", luma({0.299, 0.587, 0.114}), color_formats);
  expect_formula("gray(bt709)", luma({0.2126, 0.7152, 0.0722}), color_formats);
  expect_formula("grey(bt2020)", luma({0.2627, 0.678, 0.0593}), color_formats);
}

TEST(Gray, RoundsInsteadOfTruncating) {
  EXPECT_THAT(run("gray", rgb({0, 255, 0, 255, 0, 0})), PixelsAre(150, 76));
}

TEST(Gray, LeavesGreyAsItIs) { EXPECT_THAT(run("gray", row_of({.order = "ay"}, {77, 3})), PixelsAre(77)); }

TEST(Gray, GivesPlainGreyWhateverTheAlphaWas) {
  EXPECT_EQ(run("gray", noise({1, 1, Format::parse("bgra premultiplied")})).format(), Format::gray8);
}

TEST(Invert, SubtractsFromFullScaleOrMax) {
  expect_each("invert", [](double v) { return 1 - v; });
  expect_each("invert(0.8)", [](double v) { return 0.8 - v; });
}

TEST(Invert, LeavesAlphaAlone) {
  EXPECT_THAT(run("invert", rgba({10, 20, 30, 255})), PixelsAre(245, 235, 225, 255));
}

TEST(Invert, TurnsWhiteIntoABlackThatGammaCannotLift) {
  for (const Format& format : {Format::gray8, Format::gray16, Format::parse("gray10")}) {
    const Image white = run_into(format, "", floats({1}));
    for (const char* text : {"invert", "invert | gamma(8)", "pyrdown | invert | gamma(8)"}) {
      EXPECT_THAT(run_into(Format::grayf32, text, white), PixelsAre(0)) << text << " on " << format.name();
    }
  }
}

TEST(Invert, CodesAboveFullScaleEndAtZero) {
  EXPECT_THAT(run("invert", row_of(Format::parse("gray10"), {0, 1023, 1024, 65535})),
              PixelsAre(1023, 0, 0, 0));
}

TEST(Invert, ReachesTheLastByteOfOverTwoGibibytes) {
  constexpr int side = 46'341;
  std::vector<std::uint8_t> pixels(std::size_t{side} * side);
  const View view{pixels.data(), side, side, {}, Format::gray8};
  invert().run(view, view);
  EXPECT_EQ(pixels.front(), 255);
  EXPECT_TRUE(std::equal(pixels.begin() + 1, pixels.end(), pixels.begin()));
}

TEST(Invert, IsExactOnIntegersAndWraps) {
  EXPECT_THAT(run("invert(max=255)", row_of(Format::grayi32, {0, 300, 16'777'218, INT32_MAX, INT32_MIN})),
              PixelsAre(255, -45, -16'776'963, -2'147'483'392, -2'147'483'393));
  EXPECT_THAT(run("invert(2147483647)", row_of(Format::grayi32, {2})), PixelsAre(2'147'483'645));
}

TEST(Clamp, LimitsEachColour) {
  expect_each("clamp(0.25, 0.7)", [](double v) { return std::clamp(v, 0.25, 0.7); });
  expect_each("clamp(max=0.5)", [](double v) { return std::min(v, 0.5); });
  EXPECT_THAT(run("clamp([0, 100, 0] / 255, [50, 255, 255] / 255)", rgb({70, 70, 70})),
              PixelsAre(50, 100, 70));
  EXPECT_THAT(run("clamp(-5, 16777217)", row_of(Format::grayi32, {-6, 3, INT32_MAX})),
              PixelsAre(-5, 3, 16'777'217));
  EXPECT_THAT(run("clamp(-1, inf)", floats({-2, 1e30F, INFINITY})), PixelsAre(-1, 1e30F, INFINITY));
}

TEST(Clamp, SendsNanAndMinusZeroToPlusZero) {
  for (const char* text : {"clamp", "clamp(0, 1)"}) {
    EXPECT_EQ(bytes_of(run(text, floats({NAN, -0.0, -INFINITY, INFINITY}))), bytes_of(floats({0, 0, 0, 1})));
  }
}

TEST(Clamp, RefusesAnEmptyInterval) {
  EXPECT_THAT(refusal("clamp(0.8, 0.2)", grey({1})), HasSubstr("min is 0.8, which is above max, 0.2"));
}

TEST(Gamma, RaisesToTheReciprocal) {
  expect_each("gamma(2.2)", [](double v) { return std::pow(v, 1 / 2.2); });
  expect_formula(
      "gamma([1, 2, 0.5])", [](const Numbers& p) { return Numbers{p[0], std::sqrt(p[1]), p[2] * p[2]}; },
      color_formats);
}

TEST(Gamma, IsAccurateForAnyExponentAndInput) {
  Numbers values{0, -0.0, -1, 1, NAN, INFINITY, -INFINITY, FLT_MIN, FLT_TRUE_MIN};
  for (int i = 1; i <= 1000; ++i) {
    values.insert(values.end(), {i / 1000.0, std::exp2(-0.149 * i), 1 - std::exp2(-0.024 * i)});
  }
  const Image input = floats(values);
  for (const double g : {1e-40, 1e-6, 0.001, 0.05, 1 / 2.2, 1.0, 1.8, 2.2, 2.6, 10.0, 150.0, 1e4, 1e38}) {
    for (const bool clamped : {false, true}) {
      Numbers exact = samples_of(input);
      for (double& v : exact) v = v > 0 ? std::pow(clamped ? std::min(v, 1.0) : v, 1 / g) : 0;
      const std::string text = fmt::format("{}gamma({})", clamped ? "clamp | " : "", g);
      for (const Format& format : {Format::gray8, Format::gray16, Format::grayf32}) {
        EXPECT_TRUE(is_accurate(run_into(format, text, input), exact)) << text;
      }
    }
  }
}

TEST(Gamma, KeepsItsRelativeAccuracyAboveOne) {
  Numbers values;
  for (int i = 0; i <= 1000; ++i) values.push_back(std::exp2(0.012 * i));
  const Image input = floats(values);
  for (const double g : {0.5, 1.0, 2.2, 10.0}) {
    Numbers exact = samples_of(input);
    for (double& v : exact) v = std::pow(v, 1 / g);
    EXPECT_TRUE(is_accurate(run(fmt::format("gamma({})", g), input), exact)) << g;
  }
}

TEST(Gamma, OverflowsAndUnderflowsAsFloatsDo) {
  EXPECT_THAT(run("gamma(0.5)", floats({0x1p63, 0x1p64, FLT_MAX, 0x1p-70, 0x1p-76})),
              PixelsAre(0x1p126, INFINITY, INFINITY, 0x1p-140, 0));
}

TEST(Gamma, OfOneKeepsEverySixteenBitCode) {
  Numbers codes(65536);
  std::iota(codes.begin(), codes.end(), 0);
  EXPECT_EQ(samples_of(run("gamma(1)", row_of(Format::gray16, codes))), codes);
}

TEST(Normalize, SubtractsThenDivides) {
  expect_each("normalize(0.45, -0.225)", [](double v) { return (v - 0.45) / -0.225; });
  expect_formula(
      "normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225])",
      [](const Numbers& p) {
        return Numbers{(p[0] - 0.485) / 0.229, (p[1] - 0.456) / 0.224, (p[2] - 0.406) / 0.225};
      },
      color_formats);
}

TEST(Normalize, WorksInFractionsAndGivesFloats) {
  const Image result = run("normalize(0.485, 0.229)", grey({255, 0}));
  EXPECT_EQ(result.format(), Format::grayf32);
  EXPECT_THAT(result, PixelsNear({2.2489, -2.1179}, 5e-5));
}

TEST(Units, ACodeWhereAFractionBelongsIsRefusedWithAHint) {
  EXPECT_THAT(refusal("normalize(123, 0.2)", grey({1})), HasSubstr("write 123/255"));
  EXPECT_THAT(refusal("pyrdown(border=constant, fill=114)", grey({1})), HasSubstr("write 114/255"));
  EXPECT_THAT(refusal("matrix(1,0,0,16, 0,1,0,0, 0,0,1,0)", rgb({1, 2, 3})), HasSubstr("write 16/255"));
  EXPECT_THAT(refusal("clamp(64, 940)", row_of(Format::parse("gray10"), {1})), HasSubstr("write 64/1023"));
  EXPECT_THAT(run("normalize(123, 2)", floats({125})), PixelsAre(1));
}

TEST(Units, IntegersTakeOnlyIntegerOpsAndWholeNumbers) {
  const Image integers = row_of(Format::grayi32, {9});
  for (const char* text : {"gray", "gamma(2)", "normalize(0, 1)", "pyrdown"}) {
    EXPECT_THAT(refusal(text, integers), HasSubstr("put to(f32) before it"));
  }
  for (const char* text : {"invert", "clamp"})
    EXPECT_THAT(refusal(text, integers), HasSubstr("i32 has no full scale"));
  for (const char* text : {"invert(0.5)", "clamp(0, 2147483648)"}) {
    EXPECT_THAT(refusal(text, integers), HasSubstr("a whole number from -2147483648 to 2147483647"));
  }
  EXPECT_THAT(run("to(f32) | gamma(2) | to(i32)", integers), PixelsAre(3));
}

TEST(Units, AListHasOneValueOrOneAColour) {
  EXPECT_THAT(refusal("gamma([1, 2, 3, 4])", rgba({1, 2, 3, 4})),
              HasSubstr("g has 4 numbers, but takes 1 or 3"));
}

TEST(Testcard, HasBarsAndARampAcrossItsDisc) {
  constexpr int side = 200;  // The disc's diameter is 160.
  const Image card = run("testcard(200, 200)");
  ASSERT_EQ(card.shape(), (Shape{side, side, Format::rgbf32}));
  const auto pixel = [&](int x, int y) { return Image::copy_of(card.view().crop(x, y, 1, 1)); };
  const std::vector<Numbers> bars{{1, 1, 1}, {1, 1, 0}, {0, 1, 1}, {0, 1, 0},
                                  {1, 0, 1}, {1, 0, 0}, {0, 0, 1}, {0, 0, 0}};
  for (int bar = 0; bar < 8; ++bar) EXPECT_THAT(pixel(30 + 20 * bar, 72), PixelsNear(bars[bar], 1e-6)) << bar;
  for (int x = 24; x < 176; ++x)
    EXPECT_THAT(pixel(x, 104), PixelsNear(Numbers(3, (x + 0.5 - 20) / 160), 1e-6)) << x;
}

TEST(Testcard, StaysInRangeAtAnySize) {
  for (const char* size : {"1, 1", "2, 3", "300, 1", "1, 300", "97, 61"}) {
    const Numbers samples = samples_of(run(fmt::format("testcard({})", size)));
    EXPECT_TRUE(std::ranges::all_of(samples, [](double v) { return v >= 0 && v <= 1; })) << size;
    EXPECT_GT(std::ranges::max(samples), 0.25) << size;
  }
}

}  // namespace
}  // namespace pf::test
