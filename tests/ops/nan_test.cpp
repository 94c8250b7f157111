// A NaN or an infinity reaches only the outputs in which it has some weight.
#include <cmath>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

constexpr int side = 5;

Numbers ones_around(double middle) {
  Numbers samples(side * side, 1);
  samples[samples.size() / 2] = middle;
  return samples;
}

Image filtered(std::string_view text, double middle, Device device) {
  return run(text, image_of({side, side, Format::grayf32}, ones_around(middle)), {.device = device});
}

TEST(NonFinite, StaysOnePixelUnderFiltersThatChangeNothing) {
  for (const char* text :
       {"resize(5, 5)", "resize(5, 5, linear)", "resize(5, 5, lanczos)", "resize(5, 5, area)",
        "resize(5, 5, linear, antialias=false)", "resize(5, 5, cubic, antialias=false)",
        "resize(5, 5, like=opencv)", "resize(5, 5, area, like=opencv)", "resize(5, 5, like=pillow)",
        "resize(5, 5, cubic, like=torch)", "warp_affine([1, 0, 0, 0, 1, 0])",
        "warp_affine([1, 0, 0, 0, 1, 0], cubic)", "map(sample(p, vec2(x, y)))", "separable([0, 1, 0])",
        "gaussian(0.01, 3)", "correlate(0, 0, 0, 0, 1, 0, 0, 0, 0)", "sharpen(0)"}) {
    for (const Device device : {Device::reference(), Device::cpu()}) {
      for (const double middle : {double{NAN}, double{INFINITY}})
        EXPECT_THAT(filtered(text, middle, device), PixelsNear(ones_around(middle), 1e-6))
            << text << ", " << middle;
    }
  }
}

TEST(NonFinite, ReachesThePixelsWhoseTapsWeighIt) {
  const auto nans = [](std::string_view text) {
    return std::ranges::count_if(samples_of(filtered(text, NAN, Device::cpu())),
                                 [](double v) { return std::isnan(v); });
  };
  EXPECT_EQ(nans("sobel(x)"), 6);
  EXPECT_EQ(nans("gaussian(1, 1)"), 9);
  EXPECT_EQ(nans("resize(15, 5)"), 9);  // 11 lie within two pixels of it, and two of those on other pixels.
  EXPECT_EQ(nans("resize(15, 5, linear)"), 5);
  EXPECT_EQ(nans("warp_affine([1, 0, 0.5, 0, 1, 0])"), 2);
  EXPECT_EQ(nans("pyrup"), 25);
}

TEST(NonFinite, AnInfinityBlendsToAnInfinity) {
  EXPECT_THAT(run("resize(4, 1, linear, antialias=false)", floats({INFINITY, 1})),
              PixelsAre(INFINITY, INFINITY, INFINITY, 1));
}

}  // namespace
}  // namespace pf::test
