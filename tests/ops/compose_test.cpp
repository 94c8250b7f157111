// over, mix and pyramid, against their formulas.
#include "pixfuse/compose.hpp"

#include <array>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

using Rgba = std::array<double, 4>;

/// Each pixel as premultiplied R, G, B, A.
std::vector<Rgba> layers_of(const Image& image) {
  const Numbers all = fractions_of(image);
  const int channels = image.format().channels();
  std::vector<Rgba> pixels;
  for (std::size_t i = 0; i < all.size(); i += channels) {
    const double alpha = channels % 2 == 0 ? all[i + channels - 1] : 1;
    const double weight = image.format().alpha == Alpha::straight ? alpha : 1;
    const std::size_t step = channels >= 3 ? 1 : 0;
    pixels.push_back({all[i] * weight, all[i + step] * weight, all[i + 2 * step] * weight, alpha});
  }
  return pixels;
}

Format straight(Format format) {
  format.alpha = Alpha::straight;
  return format;
}

/// Tries every pair of kinds of image. `formula` gets a channel of each, and the first one's alpha.
void expect_formula(const Pipeline& pipeline, const std::function<double(double, double, double)>& formula) {
  const std::array formats{Format::grayf32, Format::rgbf32, Format::rgbaf32,
                           Format{.type = SampleType::f32, .order = "ya"},
                           Format{.type = SampleType::f32, .order = "bgra", .alpha = Alpha::premultiplied}};
  for (const Format& first : formats) {
    for (const Format& second : formats) {
      const Image a = run_into(first, "", noise({7, 3, straight(first)}));
      const Image b = run_into(second, "invert(0.9) | clamp", noise({7, 3, straight(second)}));
      const std::vector<Rgba> made = layers_of(pipeline(a, {.inputs = {{"b", b}}}));
      const std::vector<Rgba> tops = layers_of(a);
      const std::vector<Rgba> bottoms = layers_of(b);
      ASSERT_EQ(made.size(), tops.size());
      for (std::size_t i = 0; i < made.size(); ++i) {
        for (int c = 0; c < 4; ++c) {
          ASSERT_NEAR(made[i][c], formula(tops[i][c], bottoms[i][c], tops[i][3]), 4e-6)
              << first.name() << " with " << second.name();
        }
      }
    }
  }
}

TEST(Over, FollowsItsFormulaForEveryKindOfAlpha) {
  expect_formula(over("b"),
                 [](double top, double bottom, double alpha) { return top + bottom * (1 - alpha); });
}

TEST(Mix, FollowsItsFormulaForEveryKindOfAlpha) {
  expect_formula(mix("b", 0.3), [](double a, double b, double /*alpha*/) { return 0.7 * a + 0.3 * b; });
}

TEST(Over, HasAnAlphaOnlyIfTheBackgroundHas) {
  const Image white = grey({255});
  EXPECT_THAT(over("b")(rgba({255, 0, 0, 51}), {.inputs = {{"b", white}}}), PixelsAre(255, 204, 204));
  const Image clear = rgba({9, 9, 9, 0, 9, 9, 9, 0});
  EXPECT_THAT(over("b")(rgba({10, 20, 30, 40, 1, 2, 3, 0}), {.inputs = {{"b", clear}}}),
              PixelsAre(10, 20, 30, 40, 0, 0, 0, 0));
}

TEST(Mix, HiddenColourDoesNotBleed) {
  const Image clear = rgba({0, 0, 0, 0});
  EXPECT_THAT(mix("b", 0.2)(rgba({255, 255, 255, 255}), {.inputs = {{"b", clear}}}),
              PixelsAre(255, 255, 255, 204));
}

TEST(Mix, TreatsAFourthChannelThatIsNoAlphaAsData) {
  const Format data{.order = "rgba", .alpha = Alpha::none};
  const Image b = row_of(data, {30, 40, 50, 0});
  const Image mixed = mix("b")(row_of(data, {10, 20, 30, 100}), {.inputs = {{"b", b}}});
  EXPECT_THAT(mixed, PixelsAre(20, 30, 40, 50));
  EXPECT_EQ(mixed.format(), data);
}

TEST(Mix, RefusesImagesThatDoNotMatchOnALaterRunToo) {
  const Pipeline pipeline = mix("b");
  const auto error = [&](const Image& a, const Image& b) {
    return error_of(Error::Kind::pipeline, [&] { pipeline(a, {.inputs = {{"b", b}}}); });
  };
  const Image b = grey({1, 2});
  EXPECT_THAT(pipeline(grey({3, 4}), {.inputs = {{"b", b}}}), PixelsAre(2, 3));
  EXPECT_THAT(error(grey({1, 2, 3}), b), HasSubstr("the image is 3x1, but b is 2x1"));
  EXPECT_THAT(error(b, row_of(Format::grayi32, {1, 2})), HasSubstr("b is i32"));
  EXPECT_THAT(error(rgb({1, 2, 3}), row_of({.order = "ya", .alpha = Alpha::none}, {1, 2})),
              HasSubstr("has 3 colours, but b has 2"));
}

TEST(Pyramid, HasAnOutputForEachLevel) {
  const auto levels = pyramid(3).all_outputs(floats({0, 0, 0, 0, 160}));
  ASSERT_EQ(levels.size(), 3U);
  EXPECT_EQ(levels[0].name, "level1");
  EXPECT_THAT(levels[0].value, PixelsAre(0, 10, 60));
  EXPECT_THAT(levels[1].value, PixelsAre(12.5, 27.5));
  EXPECT_EQ(levels[2].name, "level3");
  EXPECT_THAT(levels[2].value, PixelsAre(20));
}

TEST(Pyramid, RoundsNothingBetweenLevels) {
  const Image input = noise({37, 22, Format::rgba});
  const Pipeline down = pyrdown({0.25, 0.5, 0.25}, {.border = "wrap"});
  const auto levels =
      pyramid(2, {.taps = {0.25, 0.5, 0.25}, .border = "wrap", .name = "L"}).all_outputs(input);
  EXPECT_EQ(levels[1].name, "L2");
  EXPECT_TRUE(is_accurate(levels[0].value, fractions_of((down | to("f32"))(input))));
  EXPECT_TRUE(is_accurate(levels[1].value, fractions_of((down | down | to("f32"))(input))));
}

TEST(Pyramid, TwoNeedTwoNames) {
  EXPECT_THAT(refusal("pyramid(1) | pyramid(1)", grey({1})), HasSubstr("two outputs are called 'level1'"));
  EXPECT_EQ(Pipeline::parse("pyramid(1) | pyramid(2, name=next) | invert").output_shapes({9, 9}).size(), 4U);
}

}  // namespace
}  // namespace pf::test
