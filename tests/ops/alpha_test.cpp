// Dropping alpha, and last channels that are no alpha.
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

const Image erased_then_black = rgba({71, 112, 76, 0, 0, 0, 0, 255});
constexpr Format flow{.type = SampleType::f32, .order = "ya", .alpha = Alpha::unspecified};
constexpr Format latent{.type = SampleType::f32, .order = "rgba", .alpha = Alpha::unspecified};

TEST(Flatten, FollowsItsFormulaForEitherKindOfAlpha) {
  for (const Alpha kind : {Alpha::straight, Alpha::premultiplied, Alpha::unspecified}) {
    const Image input = noise({37, 5, {.type = SampleType::u16, .order = "bgra", .alpha = kind}});
    const Numbers in = fractions_of(input);
    Numbers exact;
    for (std::size_t i = 0; i < in.size(); i += 4) {
      const double alpha = in[i + 3];
      for (std::size_t c = 0; const double color : {0.2, 0.5, 0.9})
        exact.push_back(in[i + c++] * (kind == Alpha::premultiplied ? 1 : alpha) + color * (1 - alpha));
    }
    EXPECT_TRUE(is_accurate(flatten({0.2, 0.5, 0.9})(input), exact));
  }
}

TEST(Flatten, IsWhiteByDefaultAndSpreadsGreyOnlyForAColour) {
  const Image grey_alpha = row_of({.order = "ya"}, {9, 0, 9, 255});
  EXPECT_THAT(run("flatten", grey_alpha), PixelsAre(255, 9));
  EXPECT_THAT(run("flatten(1, 0, 0)", grey_alpha), PixelsAre(255, 0, 0, 9, 9, 9));
  EXPECT_THAT(run("flatten(1, 0, 0)", grey({9})), PixelsAre(9));
  EXPECT_THAT(refusal("flatten(255, 0, 0)", grey_alpha), HasSubstr("write 255/255"));
}

TEST(Gray, KeepsAlphaOnRequest) {
  EXPECT_THAT(gray({}, true)(rgba({100, 100, 100, 7})), PixelsAre(100, 7));
  EXPECT_THAT(gray({}, true)(rgb({100, 100, 100})), PixelsAre(100));
}

TEST(DroppingAlpha, LeavesColourAsStoredInViews) {
  EXPECT_THAT(run("rgb", erased_then_black), PixelsAre(71, 112, 76, 0, 0, 0));
  EXPECT_THAT(run_into(Format::rgb24, "", erased_then_black), PixelsAre(71, 112, 76, 0, 0, 0));
}

TEST(DroppingAlpha, LaysThePictureOverWhiteUnderTheOption) {
  for (const char* text :
       {"", "rgb", "gray", "to(bgr)", "to(nv12)", "swizzle(bgr)", "resize(2, 1)", "gray | invert | invert"}) {
    Image output(2, 1, Format::rgb24);
    Pipeline::parse(text).run(erased_then_black, output, {.flatten = true});
    EXPECT_THAT(output, PixelsAre(255, 255, 255, 0, 0, 0)) << text;
  }
  Image video(2, 1, Format::yuv444p);
  Pipeline().run(erased_then_black, video, {.flatten = true});
  EXPECT_THAT(bytes_of(video), testing::ElementsAre(235, 16, 128, 128, 128, 128));
}

TEST(DroppingAlpha, TouchesNothingThatKeepsItOrIsData) {
  const RunOptions flattening{.flatten = true};
  EXPECT_THAT(run("to(argb)", erased_then_black, flattening), PixelsAre(71, 112, 76, 0, 0, 0, 0, 255));
  EXPECT_THAT(run("swizzle(ra)", erased_then_black, flattening), PixelsAre(71, 0, 0, 255));
  EXPECT_THAT(run("rgb", row_of({.order = "rgba", .alpha = Alpha::none}, {1, 2, 3, 0}), flattening),
              PixelsAre(1, 2, 3));
}

TEST(UnspecifiedAlpha, IsDataToFiltersAndColourOps) {
  EXPECT_THAT(run("resize(1, 1, area)", row_of(flow, {3, -1, 5, 2})), PixelsAre(4, 0.5));
  EXPECT_THAT(run("normalize(0.5, 0.5)", row_of(latent, {1, 1, 1, 0})), PixelsAre(1, 1, 1, -1));
  const Image other = row_of(flow, {5, 2});
  const Image mixed = mix("other")(row_of(flow, {3, -1}), {.inputs = {{"other", other}}});
  EXPECT_THAT(mixed, PixelsAre(4, 0.5));
  EXPECT_EQ(mixed.format(), flow);
}

TEST(UnspecifiedAlpha, IsAlphaToWhatNeedsOne) {
  const Image half_red = row_of(latent, {1, 0, 0, 0.5});
  const Image blue = row_of(Format::rgbf32, {0, 0, 1});
  EXPECT_THAT(run("premultiply", half_red), PixelsAre(0.5, 0, 0, 0.5));
  EXPECT_THAT(over("other")(half_red, {.inputs = {{"other", blue}}}), PixelsAre(0.5, 0, 0.5));
  EXPECT_THAT(mix("other", 0)(half_red, {.inputs = {{"other", blue}}}), PixelsAre(1, 0, 0, 0.5));
  EXPECT_THAT(run("rgb", half_red, {.flatten = true}), PixelsAre(1, 0.5, 0.5));
  EXPECT_EQ(Format::parse(latent.name()), latent);
}

}  // namespace
}  // namespace pf::test
