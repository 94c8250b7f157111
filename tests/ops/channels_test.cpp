// Images of any number of channels.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

Format bands(int channels, SampleType type = SampleType::f32, Layout layout = Layout::interleaved) {
  return Format::of_channels(channels, type, layout);
}

Numbers channel_of(const Image& image, int channel) {
  const Numbers all = samples_of(image);
  Numbers own;
  for (std::size_t i = channel; i < all.size(); i += image.shape().format.channels()) own.push_back(all[i]);
  return own;
}

TEST(Channels, EachGoesAsGreyWould) {
  for (const char* text :
       {"resize(9, 7)", "resize(30, 20, like=pillow)", "gaussian(1.5)", "median(3)", "rotate(20)",
        "crop(1, 2, 8, 5) | flip | gamma(2)", "pad(2, fill=0.5) | pyrdown", "map { return p * p; }"}) {
    for (const Format& format : {bands(5, SampleType::u8), bands(7, SampleType::u16, Layout::planar)}) {
      const Image source = noise({14, 11, format, 2});
      const Image result = run(text, source);
      EXPECT_EQ(result.shape().format, format);
      for (int c = 0; c < format.channels(); ++c) {
        const Image alone = image_of({14, 11, bands(1, format.type), 2}, channel_of(source, c));
        EXPECT_EQ(channel_of(result, c), samples_of(run(text, alone))) << text << ", channel " << c;
      }
    }
  }
}

TEST(Channels, EachTakesItsOwnArgument) {
  const Image pixel = row_of(bands(5), {1, 2, 3, 4, 5});
  EXPECT_THAT(run("normalize([0, 1, 1, 2, 1], [1, 2, 4, 8, 0.5])", pixel), PixelsAre(1, 0.5, 0.5, 0.25, 8));
  EXPECT_THAT(run("pad(1, 0, 0, 0, fill=[9, 8, 7, 6, 5])", pixel), PixelsAre(9, 8, 7, 6, 5, 1, 2, 3, 4, 5));
  EXPECT_THAT(refusal("normalize([0, 1, 2], 1)", pixel), HasSubstr("5"));
}

TEST(Channels, SwizzleTakesAnyByNumber) {
  const Image six = row_of(bands(6, SampleType::u16), {10, 11, 12, 13, 14, 15});
  EXPECT_THAT(run("swizzle(3, 2, 1)", six), PixelsAre(13, 12, 11));
  EXPECT_THAT(run("swizzle(5, 5, 0, 1, 4, 2, 3) | swizzle(6, 0, 2, 3, 4)", six),
              PixelsAre(13, 15, 10, 11, 14));
  EXPECT_THAT(run("swizzle(2, 1, 0, 0, 1, 2)", rgb({1, 2, 3})), PixelsAre(3, 2, 1, 1, 2, 3));
  EXPECT_FALSE(has_alpha(run("swizzle(0, 1, 2, 3)", six).shape().format));
  EXPECT_THAT(refusal("swizzle(6)", six), HasSubstr("the channels 0 to 5, and no 6"));
  EXPECT_THAT(refusal("swizzle(bgr)", six), HasSubstr("give their numbers"));
  EXPECT_THAT(refusal("gray", six), HasSubstr("gray needs colours, but the image has 6 channels"));
}

TEST(Channels, AMatrixHasAnyShape) {
  for (const auto& [rows, columns] : {std::pair{1, 13}, {3, 50}, {6, 3}, {7, 30}, {2, 1}}) {
    const Image source = noise({5, 2, bands(columns)});
    const Numbers weights = samples_of(noise({columns + 1, rows, Format::grayf32}));
    const Numbers samples = samples_of(source);
    Numbers expected;
    for (auto pixel = samples.begin(); pixel != samples.end(); pixel += columns) {
      for (auto row = weights.begin(); row != weights.end(); row += columns + 1)
        expected.push_back(std::inner_product(row, row + columns, pixel, row[columns]));
    }
    EXPECT_TRUE(is_accurate(run(fmt::format("matrix([{}], rows={})", fmt::join(weights, ","), rows), source),
                            expected));
  }
}

TEST(Channels, AMatrixOfNoPlainShapeIsRefused) {
  EXPECT_THAT(refusal("matrix(1, 2, 3)", rgb({1, 2, 3})), HasSubstr("matrix takes 9 or 12 numbers, not 3"));
  EXPECT_THAT(refusal("matrix(1, 2, 3)", row_of(bands(5), {1, 2, 3, 4, 5})), HasSubstr("give rows="));
}

TEST(Channels, PixelCodeIndexesThem) {
  const Image pixel = row_of(bands(13), {0, 0, 0, 0.25, 0, 0, 0, 0.75, 0, 0, 0, 0, 0});
  EXPECT_THAT(run("map { return (p[7] - p[3]) / (p[7] + p[3]); }", pixel), PixelsAre(0.5));
}

TEST(Channels, CodeDoesNotGrowWithTheirNumber) {
  const auto code_size = [](int channels) {
    const Pipeline pipeline = Pipeline::parse("resize(8, 8) | normalize(0.5, 0.25)");
    const Shape from{16, 16, bands(channels, SampleType::u16)};
    const Shape to = pipeline.output_shape(from);
    return pipeline
        .explain({.width = 16, .height = 16, .format = from.format},
                 {.width = 8, .height = 8, .format = to.format})
        .size();
  };
  EXPECT_LT(code_size(max_channels), code_size(40) + 100);
}

TEST(Channels, HaveALimit) {
  Numbers ramp(max_channels);
  std::iota(ramp.begin(), ramp.end(), 0);
  EXPECT_EQ(samples_of(run("flip", row_of(bands(max_channels, SampleType::i16), ramp))), ramp);
  EXPECT_THAT(error_of(Error::Kind::view, [] { bands(max_channels + 1); }), HasSubstr("1 to 4,096 channels"));
}

}  // namespace
}  // namespace pf::test
