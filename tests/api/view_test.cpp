// Views: strides, boxes, batches, overlap, and the ones that make no sense.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

View grey_view(std::uint8_t* data, int width, int height = 1, Stride pitch = {}) {
  return {data, width, height, pitch, Format::gray8};
}

std::string view_error(const ConstView& input, const View& output) {
  return error_of(Error::Kind::view, [&] { invert().run(input, output); });
}

TEST(View, NeedsNoAlignment) {
  Bytes bytes{9, 0, 1, 2, 3};
  EXPECT_THAT(run("invert", grey_view(&bytes[1], 4)), PixelsAre(255, 254, 253, 252));

  Bytes block(16);
  const View odd{&block[1], 1, 3, 5, Format::grayf32};
  invert().run(image_of({1, 3, Format::grayf32}, {0.25, 1, 4}), odd);
  EXPECT_THAT(run("", odd), PixelsAre(0.75, 0, -3));
}

TEST(View, ANegativeStrideGoesBackwards) {
  Bytes bytes{1, 2, 3};
  EXPECT_THAT(run("invert", grey_view(&bytes[2], 1, 3, -1)), PixelsAre(252, 253, 254));
  EXPECT_THAT(run("", View{.data = &bytes[2],
                           .width = 1,
                           .height = 1,
                           .format = Format::parse("rgb planar"),
                           .plane_stride = -1}),
              PixelsAre(3, 2, 1));
  EXPECT_THAT(run("", View{.data = &bytes[2],
                           .width = 1,
                           .height = 1,
                           .format = Format::gray8,
                           .batch = 2,
                           .batch_stride = -2}),
              PixelsAre(3, 1));
}

TEST(View, PlanesMayAlternateRowByRow) {
  Bytes bytes(12);
  std::iota(bytes.begin(), bytes.end(), 0);
  const View view{.data = bytes.data(),
                  .width = 1,
                  .height = 2,
                  .pitch = 3,
                  .format = Format::parse("rgb planar"),
                  .batch = 2,
                  .plane_stride = 1};
  EXPECT_EQ(bytes_of(run("to(interleaved)", view)), bytes);
}

TEST(View, ABoxCutsEveryPlaneOfEveryImage) {
  Numbers samples(16);
  std::iota(samples.begin(), samples.end(), 0);
  const Image batch = image_of({2, 2, Format::parse("ya planar"), 2}, samples);
  const ConstView corner = batch.view().crop(1, 1, 1, 1);
  EXPECT_THAT(run("", corner), PixelsAre(6, 7, 14, 15));
  EXPECT_THAT(Image::copy_of(corner), PixelsAre(6, 7, 14, 15));
  EXPECT_THAT(run("", corner.item(1)), PixelsAre(14, 15));
}

TEST(View, AnImageDoesNotDependOnTheRestOfItsBatch) {
  const Pipeline pipeline = pyrdown() | gamma(2.2) | separable({-1, 0, 1}) | to("f16", "planar");
  const Image batch = noise({13, 9, Format::bgra, 3});
  const Image together = pipeline(batch);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(bytes_of(Image::copy_of(together.view().item(i))), bytes_of(pipeline(batch.view().item(i))));
  }
}

TEST(View, ABoxOrAnItemOutsideIsRefused) {
  const Image image(4, 3, Format::gray8);
  for (const auto& box : std::vector<std::array<int, 4>>{
           {-1, 0, 2, 2}, {3, 0, 2, 2}, {0, 2, 2, 2}, {0, 0, 0, 1}, {INT32_MAX, 0, INT32_MAX, 1}}) {
    EXPECT_THAT(error_of(Error::Kind::view, [&] { (void)image.view().crop(box[0], box[1], box[2], box[3]); }),
                HasSubstr("does not lie inside a 4x3 view"));
  }
  EXPECT_EQ(error_of(Error::Kind::view, [&] { (void)image.view().item(1); }), "a batch of 1 has no image 1");
}

TEST(View, AMalformedOneIsNamedAndNothingIsWritten) {
  Bytes bytes(16, 7);
  const View good = grey_view(bytes.data(), 4, 2);
  EXPECT_EQ(view_error(grey_view(nullptr, 4, 2), good), "the input view is wrong: its data is null");
  EXPECT_EQ(view_error(good, grey_view(nullptr, 8, 8).crop(1, 1, 4, 2)),
            "the output view is wrong: its data is null");
  EXPECT_THAT(view_error(good, grey_view(bytes.data(), 4, 2, 3)), HasSubstr("pitch is in bytes"));
  EXPECT_THAT(view_error(grey_view(bytes.data(), -4, 2), good), HasSubstr("has no pixels"));
  EXPECT_THAT(view_error(grey_view(bytes.data(), INT32_MAX), good), HasSubstr("a side has at most"));
  EXPECT_THAT(view_error(grey_view(bytes.data(), 4, 2, INT64_MIN), good), HasSubstr("beyond any memory"));
  EXPECT_THAT(bytes, testing::Each(7));
}

TEST(View, AnOutputOfTheWrongSizeIsRefused) {
  const Image input = noise({4, 2, Format::gray8});
  EXPECT_EQ(view_error(input, Image(2, 4, Format::gray8)),
            "the output view is 2x4 u8 y, but the pipeline makes 4x2 u8 y");
  EXPECT_THAT(view_error(input, Image({4, 2, Format::gray8, 2})), HasSubstr("is 2 of 4x2 u8 y"));
}

TEST(View, ImagesMayOverlapEachOtherOnlyInAnInput) {
  Bytes bytes{1, 2, 3};
  const View sliding{
      .data = bytes.data(), .width = 2, .height = 1, .format = Format::gray8, .batch = 2, .batch_stride = 1};
  EXPECT_THAT(run("", sliding), PixelsAre(1, 2, 2, 3));
  EXPECT_THAT(view_error(noise(sliding.shape()), sliding), HasSubstr("overlap each other"));
}

TEST(View, ASizeBeyondMemoryIsAnErrorOfItsOwnKind) {
  EXPECT_THAT(error_of(Error::Kind::memory, [] { run("testcard(2e9, 2e9)"); }),
              HasSubstr("larger than any memory"));
}

TEST(View, OffsetsPassThirtyTwoBits) {
  constexpr std::size_t pitch = 0x9000'0000;  // Only the three pages that hold rows get any memory.
  constexpr std::size_t size = 2 * pitch + 2;
  void* const block =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (block == MAP_FAILED) GTEST_SKIP() << "no room for " << size << " bytes of addresses";
  const std::shared_ptr<void> unmap(block, [](void* address) { munmap(address, size); });
  const View view{block, 2, 3, pitch, Format::gray8};
  invert().run(image_of(view.shape(), {0, 1, 2, 3, 4, 5}), view);
  EXPECT_EQ(static_cast<std::uint8_t*>(block)[size - 1], 250);
  EXPECT_THAT(run("separable(y=[0, 0, 1])", view), PixelsAre(253, 252, 251, 250, 253, 252));

  const View square = grey_view(nullptr, 46341, 46341);
  EXPECT_THAT(invert().explain(square, square), HasSubstr("writes 2,147,488,281 bytes"));
}

TEST(Overlap, OfAnyKindGivesWhatSeparateMemoryDoes) {
  constexpr int pitch = 200;
  const Image block = noise({pitch, 64, Format::gray8});
  const auto at = [](Image& memory, int offset) {
    return static_cast<std::uint8_t*>(memory.data()) + (20 * pitch + offset);
  };
  for (const char* text : {"", "invert", "separable([0.2, 0.3, 0.5])", "separable(y=[0.5, 0.5])", "pyrdown",
                           "pyrdown | pyrdown"}) {
    const Pipeline pipeline = Pipeline::parse(text);
    for (const char* format : {"rgb24", "bgr24", "bgra", "rgb48", "gbrp"}) {
      for (const int output_pitch : {pitch, -pitch, pitch - 7}) {
        for (const int offset : {0, 1, -1, 3, -3, 62, 63, 100, -63, pitch, -pitch, 4 * pitch + 62}) {
          Image shared = Image::copy_of(block);
          Image apart = Image::copy_of(block);
          const auto input_in = [&](Image& memory) {
            return View{at(memory, 0), 21, 5, pitch, Format::rgb24};
          };
          const Shape shape = pipeline.output_shape(input_in(shared).shape());
          const auto output_in = [&](Image& memory) {
            return View{at(memory, offset), shape.width, shape.height, output_pitch, Format::parse(format)};
          };
          pipeline.run(input_in(shared), output_in(apart));
          pipeline.run(input_in(shared), output_in(shared));
          ASSERT_EQ(bytes_of(shared), bytes_of(apart))
              << "'" << text << "' into " << format << " at " << offset << " with pitch " << output_pitch;
        }
      }
    }
  }
}

TEST(Overlap, PlanesAndImagesMayTradePlaces) {
  Image planes = image_of({1, 1, Format::parse("rgb planar"), 2}, {1, 2, 3, 4, 5, 6});
  swizzle("gbr").run(planes, planes);
  EXPECT_THAT(planes, PixelsAre(2, 3, 1, 5, 6, 4));
  View reversed = planes.view().item(1);
  reversed.batch = 2;
  reversed.batch_stride = -3;
  Pipeline().run(planes, reversed);
  EXPECT_THAT(planes, PixelsAre(5, 6, 4, 2, 3, 1));
}

TEST(Overlap, CostsACopyOnlyWhereItMust) {
  Image image(64, 8, Format::rgb24);
  const auto box = [&](int x) { return image.view().crop(x, 0, 32, 8); };
  EXPECT_THAT(invert().explain(box(0), box(0)), testing::Not(HasSubstr("a copy")));
  EXPECT_THAT(invert().explain(box(0), box(32)), testing::Not(HasSubstr("a copy")));
  EXPECT_THAT(invert().explain(box(0), box(31)), HasSubstr("first, a copy of input"));
}

}  // namespace
}  // namespace pf::test
