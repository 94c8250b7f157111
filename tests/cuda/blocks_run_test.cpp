// The loops whose blocks have one shape give the reference's bits, at any size and alignment, whole and in
// regions.
#include <gmock/gmock.h>

#include <bit>
#include <string>

#include "cuda/on_gpu.hpp"
#include "support/dice.hpp"
#include "support/pixels.hpp"
#include "support/slices.hpp"

namespace pf::test {
namespace {

class Blocks : public OnGpu {
 protected:
  struct Use {
    std::string text;
    Format input, output = input;
    int alignment = 16;
  };

  /// Each on a tiny, a wide and a tall image, by the loop that `explain` describes in those words.
  static void expect_equal(const std::string& loop, const std::vector<Use>& uses) {
    on_all_cores(count(uses), [&](int i) {
      std::mt19937 random(i);
      Dice dice(random);
      const auto& [text, input, output, alignment] = uses[i];
      const int scale = is_shim() ? 1 : 3;
      for (const Shape& shape :
           {Shape{2 * dice.between(4, 6), 2 * dice.between(4, 6), input, 2},
            Shape{2 * dice.between(70, 90 * scale), 2 * dice.between(9, 12 * scale), input},
            Shape{2 * dice.between(9, 12 * scale), 2 * dice.between(35, 50 * scale), input}}) {
        const Case run = make_case(text, shape, output, alignment);
        EXPECT_THAT(explained(run), testing::HasSubstr(loop)) << text;
        EXPECT_TRUE(equals_reference(run, gpu));
        EXPECT_TRUE(slices_equal_whole(run, i, gpu, gpu));
      }
    });
  }

  static std::string explained(const Case& run) {
    const auto imagined = [](const Canvas& canvas, std::ptrdiff_t block) {
      return placed(canvas, std::bit_cast<void*>(block << 32), gpu);
    };
    return Pipeline::parse(run.text).explain(imagined(run.input, 1), imagined(run.output, 2));
  }

  const Format halves_ = Format::parse("f16 rgb planar");
};

TEST_F(Blocks, BandedFixedTaps) {
  expect_equal("banded matrices", {{"gaussian(2)", Format::rgb24},
                                   {"gaussian(8, border=wrap)", Format::gray8},
                                   {"gaussian(1.5) | resize(scale=0.4)", Format::rgb24},
                                   {"gaussian([0, 3], border=constant)", Format::bgr24, halves_, 4},
                                   {"box([40, 3], border=reflect)", Format::rgb24, Format::rgba, 1},
                                   {"box(9, border=constant)", Format::rgbx, Format::rgb24},
                                   {"separable([-1, 0, 3, 4, 6, 9, 20, 9, 6, 4, 3, 0, -1] / 62, step=[2, 1])",
                                    Format::gray8, Format::gray8, 1},
                                   {"invert | gaussian(1.2) | to(nv12) | to(rgb)", Format::rgb24}});
}

TEST_F(Blocks, BandedWindows) {
  expect_equal("banded matrices",
               {{"resize(scale=0.45)", Format::rgb24},
                {"resize(scale=[2.1, 1.7], filter=lanczos)", Format::rgb24, Format::rgb24, 4},
                {"resize(scale=0.07, filter=lanczos)", Format::gray8},
                {"resize(scale=0.3, filter=area)", Format::bgr24, halves_, 1},
                {"resize(3, 2, filter=cubic, like=opencv)", Format::rgba},
                {"letterbox(50, 50, lanczos, fill=0.5) | normalize(0.4, 0.2)", Format::rgb24, halves_},
                {"crop(3, 1, 3, 7) | resize(40, 33)", Format::rgb24}});
}

TEST_F(Blocks, Enlarging) {
  expect_equal("across and then down in registers",
               {{"pyrup", Format::gray8},
                {"resize(scale=2, filter=linear)", Format::rgb24},
                {"resize(scale=[1.01, 3.3], filter=cubic, like=opencv)", Format::rgba, Format::rgba, 4},
                {"resize(scale=[2.6, 1], filter=area)", Format::gray8, Format::gray8, 1},
                {"invert | resize(scale=1.3, filter=cubic) | normalize(0.4, 0.2)", Format::bgr24, halves_, 1},
                {"crop(3, 1, 5, 7) | resize(140, 133)", Format::rgb24}});
}

TEST_F(Blocks, EnlargingFloats) {
  expect_equal("down in registers and then across",
               {{"resize(scale=2.3)", Format::rgba},
                {"resize(scale=[1, 1.1], filter=cubic, like=opencv)", Format::rgb48, Format::rgb48, 2},
                {"resize(scale=[9, 3], filter=area)", Format::grayf32},
                {"letterbox(600, 320, linear, fill=0.5)", Format::rgb24, Format::rgbf32, 4},
                {"pyrup", Format::rgbf32, halves_, 4}});
}

TEST_F(Blocks, LongFiltersOfFloats) {
  expect_equal("sums a thread",
               {{"gaussian(3)", Format::rgba},
                {"gaussian([9, 2], border=wrap)", Format::rgb48, Format::rgb48, 2},
                {"gaussian([0, 12], border=constant, fill=0.3)", Format::grayf32},
                {"gaussian([25, 0], border=replicate)", Format::rgb24, Format::rgbf32, 4},
                {"separable([1, 0, 0, 2, 0, 3, 0, 0, 4, 0, 0, 0, 5, 0, 0, 0, 1, 2] / 18)", Format::rgbf32}});
}

TEST_F(Blocks, BoxesOfWiderCodes) {
  expect_equal("sums a thread", {{"box(9)", Format::rgba},
                                 {"box([181, 40], wrap)", Format::rgb48, Format::rgbf32, 2},
                                 {"box([1, 33], constant)", Format::gray16}});
}

TEST_F(Blocks, BandedAsPillowRoundsIt) {
  expect_equal("banded matrices",
               {{"resize(scale=0.4, like=pillow)", Format::rgb24, Format::rgb24, 4},
                {"resize(scale=1.6, filter=lanczos, like=pillow)", Format::rgba},
                {"resize(scale=0.1, like=pillow)", Format::gray8, Format::grayf32, 1},
                {"resize(shorter=24, like=pillow) | center_crop(19)", Format::nv12, halves_}});
}

TEST_F(Blocks, BandedListsOfMixedSizesAndCrops) {
  const Pipeline pipeline = Pipeline::parse("param x = 0; param w = 9; crop(x, 1, w, 9) | resize(20, 18)");
  std::vector<Image> images;
  std::vector<ConstView> on_host, on_device;
  RunOptions options;
  for (const int width : {12, 301, 77, 150}) {
    on_host.push_back(images.emplace_back(noise({width, 10 + width / 9, Format::rgb24})));
    on_device.push_back(images.emplace_back(images.back().to(gpu)));
    options.item_params.push_back({{"x", width / 7}, {"w", width * 4 / 5}});
  }
  const Image actual = pipeline(ViewList(on_device), options).to(Device::cpu());
  options.device = Device::reference();
  EXPECT_EQ(bytes_of(actual), bytes_of(pipeline(ViewList(on_host), options)));
}

TEST_F(Blocks, ListsWhoseTablesOfTapsAreBuiltOnTheGpu) {
  const std::vector<std::pair<std::string, Format>> uses{
      {"linear, like=pillow", Format::rgb24},    {"cubic, like=pillow", Format::gray8},
      {"lanczos, like=pillow", Format::gray8},   {"area, like=pillow", Format::gray8},
      {"lanczos, like=pillow", Format::grayf32}, {"area, like=opencv", Format::grayf32}};
  on_all_cores(count(uses), [&](int i) {
    std::mt19937 random(i);
    Dice dice(random);
    const Pipeline pipeline = Pipeline::parse("resize(131, 11, " + uses[i].first + ")");
    std::vector<Image> images;
    std::vector<ConstView> on_host, on_device;
    for (int n = 0; n < (is_shim() ? 6 : 200); ++n) {
      on_host.push_back(
          images.emplace_back(noise({dice.between(1, 400), dice.between(5, 40), uses[i].second})));
      on_device.push_back(images.emplace_back(images.back().to(gpu)));
    }
    EXPECT_EQ(bytes_of(pipeline(ViewList(on_device)).to(Device::cpu())),
              bytes_of(pipeline(ViewList(on_host), {.device = Device::reference()})))
        << uses[i].first;
  });
}

TEST_F(Blocks, StencilsThatRankPairsOfPixels) {
  expect_equal("two to a register", {{"median(3)", Format::rgb24},
                                     {"median(5, border=wrap)", Format::gray8, Format::gray8, 1},
                                     {"erode(3, border=reflect)", Format::gray16, Format::gray16, 2},
                                     {"dilate([2, 4], border=replicate)", Format::rgb24, Format::bgra, 4},
                                     {"erode([20, 9])", Format::gray8},
                                     {"dilate([70, 40])", Format::rgb24, Format::rgb24, 1}});
}

TEST_F(Blocks, StencilsOfAnyProgram) {
  expect_equal("a thread, from shared memory",
               {{"sobel", Format::gray8},
                {"sharpen(border=constant, fill=0.3)", Format::rgba, Format::rgba, 1},
                {"median(3)", Format::rgbf32, Format::rgbf32, 4},
                {"bilateral(4)", Format::rgb24},
                {"bilateral(11, border=wrap)", Format::rgb24, halves_, 1},
                {"demosaic(rggb)", Format::gray16, Format::rgb48},
                {"map(at(3, 0) - at(int(p.r > 0.5), -2) * float(x % 3 + y))", Format::rgb24}});
}

TEST_F(Blocks, RootsOfBoundedNumbersAreExact) {
  const Case run = make_case("map(sqrt(vec3(p.r * 1e-38, p.g * p.r * 1e18, p.b - 0.1)))",
                             {999, is_shim() ? 9 : 999, Format::rgb48}, Format::rgbf32, 16);
  EXPECT_TRUE(equals_reference(run, gpu));
}

TEST_F(Blocks, Runs) {
  expect_equal("loaded as one run", {{"flip", Format::rgb24},
                                     {"flip", Format::rgb24, Format::bgr24, 1},
                                     {"flip(vertical)", Format::gray8, Format::gray8, 1},
                                     {"crop(1, 1, 7, 5) | rotate(180)", Format::rgb48, Format::rgb48, 2},
                                     {"flip | map(p * float(x))", Format::bgr24, halves_, 4}});
}

TEST_F(Blocks, AWarpWhoseRowsStayRowsTakesNoSquares) {
  expect_equal("pixels a thread",
               {{"warp_perspective([1.1, 0.1, -3, 0, 1.1, -1, 0, 0.0005, 1])", Format::rgb24}});
}

TEST_F(Blocks, Squares) {
  expect_equal("pixels a block, in patches",
               {{"transpose", Format::rgb24},
                {"rotate(90, expand=true)", Format::gray8, Format::gray8, 1},
                {"rotate(30)", Format::rgb24, Format::rgb24, 1},
                {"rotate(-70, filter=nearest)", Format::rgba, halves_, 2},
                {"rotate(35, filter=cubic)", Format::gray8, Format::gray8, 1},
                {"rotate(100, filter=cubic, border=reflect)", Format::rgb24},
                {"rotate(25, border=replicate)", Format::rgb48, Format::rgb48, 2},
                {"map(at(int(4 * p.r) * x / 4, 0))", Format::rgb24, Format::rgb24, 4},
                {"map(at(0, int(3 * p) * y / 4))", Format::gray8, Format::gray8, 4},
                {"transpose", Format::nv12, Format::rgbf32, 4}});
}

}  // namespace
}  // namespace pf::test
