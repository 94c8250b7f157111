// The ops that shape a model's batch, and those beneath the augmentations. tests/python holds them to their
// libraries.
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Image counting(const Shape& shape) {
  Numbers samples(std::size_t{1} * shape.width * shape.height * shape.format.channels());
  std::iota(samples.begin(), samples.end(), 0);
  return image_of(shape, samples);
}

std::pair<int, int> size_after(std::string_view text, int width, int height) {
  const Shape shape = Pipeline::parse(text).output_shape({width, height, Format::rgb24});
  return {shape.width, shape.height};
}

TEST(Resize, KeepsToALongerSideAMultipleAndABudget) {
  EXPECT_EQ(size_after("resize(shorter=800, max_size=1333)", 640, 480), std::pair(1067, 800));
  EXPECT_EQ(size_after("resize(shorter=800, max_size=1333)", 1000, 250), std::pair(1333, 333));
  EXPECT_EQ(size_after("resize(max_size=100)", 30, 60), std::pair(50, 100));
  EXPECT_EQ(size_after("resize(max_size=100, enlarge=false)", 30, 60), std::pair(30, 60));
  EXPECT_EQ(size_after("resize(shorter=100, multiple_of=32)", 300, 200), std::pair(160, 96));
  EXPECT_EQ(size_after("resize(max_pixels=10000)", 800, 200), std::pair(200, 50));
  EXPECT_EQ(size_after("resize(min_pixels=10000)", 20, 5), std::pair(200, 50));
  EXPECT_EQ(size_after("resize(patches=12, multiple_of=10)", 400, 300), std::pair(40, 30));
  EXPECT_EQ(size_after("resize(50, 50, fit=outside)", 400, 200), std::pair(100, 50));
  EXPECT_THAT(refusal("resize(patches=4)", grey({1})), HasSubstr("multiple_of"));
}

TEST(FitTiles, TakesTheGridThatSuitsTheImage) {
  EXPECT_EQ(size_after("fit_tiles(10, 10, [1, 1, 2, 1, 1, 2])", 90, 50), std::pair(20, 10));
  EXPECT_THAT(run("fit_tiles(2, 2, [1, 1, 2, 1], nearest, fit=pad, fill=1)", grey({1, 2, 3, 4})),
              PixelsAre(1, 2, 3, 4, 255, 255, 255, 255));
}

TEST(Patchify, MakesARowOfEachPatch) {
  EXPECT_THAT(run("patchify(2)", counting({4, 2, Format::gray8})), PixelsAre(0, 1, 4, 5, 2, 3, 6, 7));
  EXPECT_THAT(run("patchify(1, merge=2)", counting({4, 2, Format::gray8})),
              PixelsAre(0, 1, 4, 5, 2, 3, 6, 7));
  EXPECT_EQ(size_after("patchify([4, 2])", 8, 6), std::pair(8, 6));
  EXPECT_THAT(refusal("patchify(3)", counting({4, 3, Format::gray8})),
              HasSubstr("4x3 is no multiple of 3x3"));
}

TEST(Patchify, MayGiveEachChannelItsOwnRows) {
  const Image image = counting({4, 1, Format::rgb24});
  for (const char* text : {"patchify([2, 1], first)", "patchify([2, 1], first) | flip | flip"})
    EXPECT_THAT(run(text, image), PixelsAre(0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11)) << text;
  EXPECT_THAT(run("patchify([2, 1], first, copies=2)", grey({1, 2, 3, 4})),
              PixelsAre(1, 2, 1, 2, 3, 4, 3, 4));

  Image part = image_of({2, 6, Format::gray8}, Numbers(12, 99));
  Pipeline::parse("patchify([2, 1], first)").run(image, part, {.region = Box{0, 2, 2, 2}});
  EXPECT_THAT(part, PixelsAre(99, 99, 99, 99, 2, 5, 6, 9, 99, 99, 99, 99));
}

TEST(PadTo, PadsAListToItsLargestWhereTheOpStands) {
  const std::vector<Image> list{grey({1, 2}), image_of({1, 2, Format::gray8}, {3, 4})};
  EXPECT_THAT(pad_to({}, {}, 1)(list), PixelsAre(1, 2, 255, 255, 3, 255, 4, 255));
  EXPECT_THAT(pad_mask()(list), PixelsAre(1, 1, 0, 0, 1, 0, 1, 0));
  EXPECT_EQ(Pipeline::parse("pad_to(h=5) | resize(scale=2)").output_shape(list),
            (Shape{4, 10, Format::gray8, 2}));
  EXPECT_THAT(run("pad_to", list[0]), PixelsAre(1, 2));
  EXPECT_THAT(refusal("pad_to(1, 1)", list[0]), HasSubstr("the image is 2x1, so it does not fit in w = 1"));
}

TEST(Posterize, RoundsDown) {
  EXPECT_THAT(run("posterize(2)", grey({63, 64, 255})), PixelsAre(0, 64, 192));
  EXPECT_THAT(run("posterize(2)", floats({0.24, 0.25, 1})), PixelsAre(0, 0.25, 0.75));
}

TEST(Solarize, InvertsFromTheThresholdUp) {
  EXPECT_THAT(run("solarize(200 / 255)", grey({199, 200, 255})), PixelsAre(199, 55, 0));
  EXPECT_THAT(run("solarize", floats({0.25, 0.75})), PixelsAre(0.25, 0.25));
}

TEST(Sharpness, MovesAwayFromASmoothedCopy) {
  const Image spot = image_of({3, 3, Format::grayf32}, {0, 0, 0, 0, 0.26, 0, 0, 0, 0});
  EXPECT_THAT(run("sharpness(2)", spot), PixelsNear({0, 0, 0, 0, 0.1 + 2 * 0.16, 0, 0, 0, 0}, 1e-6));
}

TEST(Hue, TurnsInHsv) {
  EXPECT_THAT(run("to(f32) | hue(120, hsv) | to(u8)", rgb({200, 100, 50})), PixelsAre(50, 200, 100));
}

TEST(Augmentations, MoveBothWordsOfASampleAlike) {
  Numbers samples(30);
  for (int i = 0; i < 30; ++i) samples[i] = i * (0x1p32 + 1);
  const Image labels = image_of({6, 5, Format::of_channels(1, SampleType::i64)}, samples);
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    for (const double sample :
         samples_of(run("random_resized_crop(4) | random_flip | random_affine(90) | random_crop(3)", labels,
                        {.seed = seed})))
      EXPECT_THAT(samples, testing::Contains(sample));
  }
}

TEST(Augmentations, RefuseWhatMakesNoSense) {
  for (const auto& [text, words] : {std::pair{"random_flip(2)", "a chance from 0 to 1"},
                                    {"random_resized_crop(9, scale=[1, 0.5])", "the lower first"},
                                    {"random_crop(9)", "reaches outside"},
                                    {"color_jitter(hue=30)", "in turns"},
                                    {"rand_augment(std=1)", "goes with like=timm"},
                                    {"rand_augment(2, 31)", "under bins"},
                                    {"random_erase(fill=1, noise=box)", "either"},
                                    {"to(i16) | solarize", "no value for white"}})
    EXPECT_THAT(refusal(text, rgb({1, 2, 3})), HasSubstr(words));
}

TEST(Masks, FollowTheGeometryAloneWithTheSameDraws) {
  const Pipeline pipeline = Pipeline::parse("brightness(random(1, 1)) | random_crop(5, 4) | random_flip");
  const Image image = counting({9, 7, Format::gray8});
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Numbers made = samples_of(pipeline(image, {.seed = seed}));
    EXPECT_EQ(samples_of((pipeline | invert())(image, {.seed = seed, .masks = Masks{}})), made);
    const auto m = pipeline.matrix(image.shape(), {.seed = seed});
    const auto first = static_cast<int>(made[0]);
    const auto [row, column] = std::div(first, 9);
    EXPECT_THAT((std::array{m[0][0] * (column + 0.5) + m[0][2], m[1][1] * (row + 0.5) + m[1][2]}),
                ElementsAre(0.5, 0.5));
  }
}

}  // namespace
}  // namespace pf::test
