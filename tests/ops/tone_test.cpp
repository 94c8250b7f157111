// Tone and colour adjustments, against their formulas in double.
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using Color = std::array<double, 3>;

double luma_of(const Color& p) { return 0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2]; }

/// In every precision, with an alpha that has to stay.
void expect_formula(const Pipeline& pipeline, const std::function<double(const Color&, int)>& formula) {
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    const Image input = noise({64, 32, {.type = type, .order = "bgra"}});
    Numbers exact = fractions_of(input);
    for (std::size_t i = 0; i < exact.size(); i += 4) {
      const Color color{exact[i], exact[i + 1], exact[i + 2]};
      for (int c = 0; c < 3; ++c) exact[i + c] = formula(color, c);
    }
    EXPECT_TRUE(is_accurate(pipeline(input), exact)) << pipeline.text();
  }
}

double decoded(double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); }
double encoded(double v) { return v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055; }

Image every_code(const Format& format, int codes) {
  Numbers samples(codes);
  std::iota(samples.begin(), samples.end(), 0);
  return row_of(format, samples);
}

TEST(Rgb, MakesThreeChannelsOfAnything) {
  EXPECT_THAT(pf::rgb()(grey({7})), PixelsAre(7, 7, 7));
  EXPECT_THAT(pf::rgb()(row_of({.order = "ya"}, {7, 100})), PixelsAre(7, 7, 7));
  EXPECT_THAT(pf::rgb()(rgb({1, 2, 3})), PixelsAre(1, 2, 3));
  EXPECT_THAT(pf::rgb()(rgba({10, 20, 30, 128})), PixelsAre(10, 20, 30));
}

TEST(Brightness, Scales) {
  expect_formula(brightness({1.3, 1, 0.4}),
                 [](const Color& p, int c) { return Color{1.3, 1, 0.4}.at(c) * p.at(c); });
}

TEST(Contrast, ScalesAboutThePivot) {
  expect_formula(contrast(1.7), [](const Color& p, int c) { return 0.5 + 1.7 * (p.at(c) - 0.5); });
  expect_formula(contrast(0.3, 0.18), [](const Color& p, int c) { return 0.18 + 0.3 * (p.at(c) - 0.18); });
}

TEST(Saturation, ScalesAboutLuma) {
  expect_formula(saturation(1.6), [](const Color& p, int c) { return std::lerp(luma_of(p), p.at(c), 1.6); });
}

TEST(Hue, TurnsChromaAndKeepsLuma) {
  expect_formula(hue(50), [](const Color& p, int c) {
    const double y = luma_of(p);
    const auto chroma =
        std::complex((p[2] - y) / 1.772, (p[0] - y) / 1.402) * std::polar(1.0, std::numbers::pi * 50 / 180);
    const double green = -(0.114 * 1.772 * chroma.real() + 0.299 * 1.402 * chroma.imag()) / 0.587;
    return y + Color{1.402 * chroma.imag(), green, 1.772 * chroma.real()}.at(c);
  });
}

TEST(Hue, TakesRedTowardsYellow) {
  const Numbers turned = samples_of(hue(30)(rgb({200, 50, 50})));
  EXPECT_GT(turned[1], turned[2] + 30);
}

TEST(Tone, HueAndSaturationLeaveGreyAlone) {
  EXPECT_THAT((hue(90) | saturation(3))(grey({0, 77})), PixelsAre(0, 77));
}

TEST(Threshold, IsStrictAtEveryCode) {
  const Pipeline cut = threshold(param("level", 0));
  for (int code = 0; code < 255; ++code) {
    EXPECT_THAT(cut(grey({code + 0.0, code + 1.0}), {.params = {{"level", code / 255.0}}}),
                PixelsAre(0, 255));
  }
  EXPECT_THAT(threshold()(floats({NAN, 0.5, 0.6})), PixelsAre(0, 0, 1));
  EXPECT_THAT(refusal("threshold(127)", grey({1})), HasSubstr("127/255"));
}

TEST(Srgb, IsAccurateForEveryCodeIntoEveryType) {
  const Format u16{.type = SampleType::u16, .order = "y"};
  const Image input = every_code(u16, 65536);
  for (const auto& [text, curve] : {std::pair{"srgb_to_linear", &decoded}, {"linear_to_srgb", &encoded}}) {
    Numbers exact = fractions_of(input);
    for (double& v : exact) v = curve(v);
    for (const Format& format : {Format::gray8, u16, Format::grayf32}) {
      EXPECT_TRUE(is_accurate(run_into(format, text, input), exact)) << text;
    }
  }
}

TEST(Srgb, ThereAndBackChangesNoCode) {
  for (const Image& input :
       {every_code(Format::gray8, 256), every_code({.type = SampleType::u16, .order = "y"}, 65536)}) {
    EXPECT_EQ(samples_of((srgb_to_linear() | linear_to_srgb())(input)), samples_of(input));
  }
}

TEST(Srgb, KeepsBlackAndWhiteAndGoesOnBeyondThem) {
  EXPECT_THAT(srgb_to_linear()(floats({0, 1, NAN})), PixelsAre(0, 1, NAN));
  EXPECT_THAT(linear_to_srgb()(floats({0, 1, NAN})), PixelsAre(0, 1, NAN));
  EXPECT_THAT(srgb_to_linear()(floats({-0.5, 1.5})), PixelsNear({decoded(-0.5), decoded(1.5)}, 4e-6));
  EXPECT_THAT(linear_to_srgb()(floats({-0.125, 4})), PixelsNear({encoded(-0.125), encoded(4)}, 4e-6));
}

TEST(Premultiply, MultipliesOnceAndMarksTheResult) {
  const Image result = (premultiply() | premultiply())(rgba({255, 100, 0, 51}));
  EXPECT_THAT(result, PixelsAre(51, 20, 0, 51));
  EXPECT_EQ(result.format().alpha, Alpha::premultiplied);
  EXPECT_THAT(premultiply()(rgb({1, 2, 3})), PixelsAre(1, 2, 3));
}

TEST(Unpremultiply, DividesButNotByZero) {
  for (const Alpha alpha : {Alpha::straight, Alpha::premultiplied}) {
    const Image result =
        unpremultiply()(row_of({.order = "rgba", .alpha = alpha}, {51, 20, 0, 51, 9, 9, 9, 0}));
    EXPECT_THAT(result, PixelsAre(255, 100, 0, 51, 0, 0, 0, 0));
    EXPECT_EQ(result.format().alpha, Alpha::straight);
  }
}

TEST(Premultiply, ABlurAfterItDoesNotWeighAgain) {
  const Image input = noise({9, 5, {.type = SampleType::f32, .order = "rgba"}});
  EXPECT_TRUE(is_accurate((premultiply() | box(3) | unpremultiply())(input), fractions_of(box(3)(input))));
}

}  // namespace
}  // namespace pf::test
