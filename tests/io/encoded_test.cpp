// Runs on image files on the CPU, and the format of a JPEG's planes. tests/cuda has the GPU's decoder.
#include "io/jpeg_outline.hpp"
#include "jpeg/expectations.hpp"
#include "jpeg/samples.hpp"
#include "support/effort.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::StartsWith;

const std::string classify = "to(rgb) | resize(shorter=12, like=pillow) | center_crop(10) | to(f16, planar)";

std::string random_crop(Dice& dice, const Shape& shape) {
  const int x = dice.between(0, shape.width - 1), y = dice.between(0, shape.height - 1);
  return fmt::format("crop({}, {}, {}, {})", x, y, dice.between(1, shape.width - x),
                     dice.between(1, shape.height - y));
}

TEST(Encoded, AnyBoxOfAnyJpegHasThePixelsOfTheWhole) {
  for (unsigned seed = 0; seed < trials(400); ++seed) {
    std::mt19937 engine(seed);
    Dice dice(engine);
    JpegRecipe recipe = random_jpeg(dice, 150);
    recipe.orientation = dice.between(1, 8);
    recipe.is_progressive = dice.one_in(8);
    const std::string file = recipe.encode();
    EXPECT_TRUE(runs_as_on_pixels(random_crop(dice, decode(file).shape()), {file}, {})) << seed;
  }
}

TEST(Encoded, AnyRowsOfAJpegWithTallBlocksHaveThePixelsOfTheWhole) {
  for (const auto& [luma, chroma] : {std::pair{4, 2}, {4, 1}, {3, 1}}) {
    const std::string file = JpegRecipe{.height = 100, .luma = {1, luma}, .chroma = {1, chroma}}.encode();
    for (int y = 0; y < 94; ++y)
      EXPECT_TRUE(runs_as_on_pixels(fmt::format("crop(3, {}, 9, 6)", y), {file}, {})) << luma << ' ' << y;
  }
}

TEST(Encoded, SkippedBlocksHideNoDamage) {
  const Pipeline corner = Pipeline::parse("crop(0, 0, 1, 1)");
  int refused = 0;
  for (unsigned seed = 0; seed < trials(600); ++seed) {
    std::mt19937 engine(seed);
    Dice dice(engine);
    const std::string file = damaged(random_jpeg(dice, 100).encode(), dice);
    const std::string message = message_of([&] { quietly_decoded(file); });
    EXPECT_EQ(message_of([&] { corner(list_of({file}, {.max_pixels = 1 << 22})); }), message) << seed;
    refused += message.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, trials(600) / 3);
}

TEST(Encoded, AListMayMixKindsAndSizesAndGiveEachItsParams) {
  const std::vector files{
      JpegRecipe{.width = 90}.encode(), JpegRecipe{.color = JpegRecipe::Color::grey}.encode(),
      JpegRecipe{.is_progressive = true, .orientation = 6}.encode(), "P5 16 16 255 " + std::string(256, 'a')};
  EXPECT_TRUE(runs_as_on_pixels(classify, files, {}));
  EXPECT_TRUE(runs_as_on_pixels("param x = 0; to(rgb) | crop(x, 1, 8, 8)", files,
                                {.item_params = {{{"x", 70}}, {{"x", 3}}, {}, {{"x", 8}}}}));
}

TEST(Encoded, AnErrorNamesTheImageOrItsFile) {
  const std::string good = JpegRecipe().encode();
  const Pipeline pipeline = Pipeline::parse(classify);
  EXPECT_EQ(message_of([&] { pipeline(list_of({good, good.substr(0, good.size() - 40)})); }),
            "image 1: bad JPEG: the file is cut short");
  EXPECT_THAT(message_of([&] { pipeline(EncodedList({{.bytes = good}, {.path = "no/such.jpg"}})); }),
              StartsWith("no/such.jpg: cannot read"));
  const std::string grey = JpegRecipe{.color = JpegRecipe::Color::grey}.encode();
  EXPECT_THAT(message_of([&] { Pipeline::parse("normalize([0, 0, 0], 1)")(list_of({good, good, grey})); }),
              testing::AllOf(StartsWith("image 2: "), HasSubstr("to(rgb)")));
  EXPECT_THAT(message_of([&] { pipeline(list_of({good}, {.max_pixels = 100})); }),
              HasSubstr("over the limit"));
  EXPECT_THAT(message_of([&] { pipeline(list_of({})); }), HasSubstr("no images"));
  EXPECT_THAT(
      message_of([&] { pipeline.run(list_of({good, good}), Image(Shape{10, 10, Format::rgb24, 3})); }),
      HasSubstr("but there are 2 images"));
}

TEST(Encoded, WithAHandlerBadFilesComeOutBlackAndTheRestAreMade) {
  const std::string good = JpegRecipe().encode();
  const std::vector<std::string> files{"no picture", good, good.substr(0, good.size() - 40)};
  std::vector<std::pair<int, std::string>> heard;
  const auto hear = [&](int image, const Error& error) { heard.emplace_back(image, error.what()); };
  const Image made = Pipeline()(list_of(files, {.on_error = hear}));
  EXPECT_THAT(heard, ElementsAre(Pair(0, StartsWith("image 0: this is ")), Pair(2, HasSubstr("cut short"))));
  EXPECT_TRUE(same_image(Image::copy_of(made.view().item(1)), libjpeg_pixels(good)));
  for (const int bad : {0, 2}) EXPECT_THAT(samples_of(made.view().item(bad)), testing::Each(0));
}

TEST(Encoded, AQueueTakesAListAsOneFrame) {
  const std::vector files{JpegRecipe{.seed = 1}.encode(), JpegRecipe{.seed = 2}.encode()};
  Image batch(Shape{40, 24, Format::rgb24, 2});
  FrameQueue queue{Pipeline()};
  std::future<void> failing = queue.submit(EncodedList({{.path = "no/such.jpg"}}), batch);
  queue.submit(list_of(files), batch).get();
  EXPECT_THAT(message_of([&] { failing.get(); }), StartsWith("no/such.jpg"));
  EXPECT_TRUE(same_image(Image::copy_of(batch.view().item(1)), libjpeg_pixels(files[1])));
}

TEST(Encoded, AnOrientationBehindTheScanIsNeverAppliedToPixelsThatWereSkipped) {
  std::string file = JpegRecipe{.width = 200, .height = 200, .orientation = 3}.encode();
  const std::size_t at = file.find("\xFF\xE1"), size = 2 + static_cast<unsigned char>(file[at + 3]);
  file.insert(file.size() - 2, file.substr(at, size)).erase(at, size);
  EXPECT_TRUE(runs_as_on_pixels("crop(0, 0, 8, 8)", {file}, {}));
}

TEST(JpegOutline, GivesAScanOnlyToWhatAGpuDecodes) {
  const auto has_scan = [](const JpegRecipe& recipe) {
    return io::jpeg::read_outline(recipe.encode(), {})->scan.has_value();
  };
  EXPECT_TRUE(has_scan({}));
  EXPECT_FALSE(has_scan({.is_progressive = true}));
  EXPECT_FALSE(has_scan({.luma = {3, 1}}));
  EXPECT_FALSE(has_scan({.luma = {1, 1}, .chroma = {2, 1}}));
  EXPECT_FALSE(has_scan({.color = JpegRecipe::Color::rgb}));
}

TEST(JpegPlanes, CanOnlyBeReadAndTakeNoOtherTag) {
  const Format planes = Format::parse("yuv420p jpeg");
  EXPECT_EQ(planes.name(), "yuv420p jpeg");
  Image image(Shape{2, 2, planes});
  std::ranges::copy(std::array<std::uint8_t, 6>{0, 100, 200, 255, 128, 228},
                    static_cast<std::uint8_t*>(image.data()));
  // 1.402 and 0.71414 times 100 are 140 and 71.
  EXPECT_THAT(run("", image), PixelsAre(140, 0, 0, 240, 29, 100, 255, 129, 200, 255, 184, 255));
  EXPECT_THAT(message_of([&] { run_into(planes, "", image); }), HasSubstr("can only be read"));
  for (const char* name : {"yuv420p jpeg bt709", "nv12 jpeg", "u8 yuv planar 4:1:1"})
    EXPECT_THAT(message_of([&] { Format::parse(name); }), HasSubstr("the tag jpeg"));
}

}  // namespace
}  // namespace pf::test
