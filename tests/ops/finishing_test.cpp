// overlay, unsharp and antialiased warps.
#include <fmt/core.h>

#include <cmath>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

Image with_logo(std::string_view arguments, const Image& base, const Image& logo) {
  return run(fmt::format("input logo; overlay(logo, {})", arguments), base, {.inputs = {{"logo", logo}}});
}

TEST(Overlay, GoesToItsAnchor) {
  const Image base = image_of({4, 3, Format::gray8}, Numbers(12, 1)), logo = grey({8, 9});
  EXPECT_THAT(with_logo("margin=0", base, logo), PixelsAre(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 8, 9));
  EXPECT_THAT(with_logo("top_left, [2, 1]", base, logo), PixelsAre(1, 1, 1, 1, 1, 1, 8, 9, 1, 1, 1, 1));
  EXPECT_THAT(with_logo("center, 1", base, logo), PixelsAre(1, 1, 1, 1, 1, 8, 9, 1, 1, 1, 1, 1));
  EXPECT_THAT(with_logo("top_right, 0.34", base, logo), PixelsAre(1, 1, 1, 1, 1, 8, 9, 1, 1, 1, 1, 1));
  EXPECT_THAT(with_logo("center", grey({1}), grey({7, 8, 9})), PixelsAre(8));
}

TEST(Overlay, BlendsAnyKindsOfImage) {
  EXPECT_THAT(with_logo("opacity=0.5", grey({100, 100}), rgba({200, 0, 100, 102})),
              PixelsAre(100, 100, 100, 120, 80, 100));
  EXPECT_THAT(with_logo("opacity=0.2", rgba({5, 6, 7, 0, 5, 6, 7, 0}), row_of(Format::gray16, {65'535})),
              PixelsAre(5, 6, 7, 0, 255, 255, 255, 51));
}

TEST(Overlay, IsResizedWithoutItsHiddenColours) {
  const Image base = image_of({4, 1, Format::gray8}, Numbers(4, 100));
  const Image logo = image_of({2, 2, {.order = "ya"}}, {200, 255, 0, 0, 200, 255, 0, 0});
  EXPECT_THAT(with_logo("width=0.25", base, logo), PixelsAre(100, 100, 100, 150));
  EXPECT_THAT(with_logo("width=2", base, grey({9})), PixelsAre(100, 100, 9, 9));
}

TEST(Unsharp, AddsWhatTheBlurTakesAway) {
  const double near = std::exp(-0.5), side = 30 * near / (1 + 2 * near);
  const Image input = grey({100, 100, 130, 100, 100});
  EXPECT_THAT(run("unsharp(1, 2, radius=1)", input),
              PixelsNear({100, 100 - 2 * side, 130 + 4 * side, 100 - 2 * side, 100}, 0.56));
  EXPECT_THAT(run("unsharp(1, 2, 10/255, radius=1)", input),
              PixelsNear({100, 100, 130 + 4 * side, 100, 100}, 0.56));
}

Image stripes(int side) {
  Numbers samples;
  for (int i = 0; i < side * side; ++i) samples.push_back(i % 4 == 0 ? 255 : 0);
  return image_of({side, side, Format::gray8}, samples);
}

TEST(Antialias, AShrinkingWarpGivesTheMeanOfFineLines) {
  const char* const places = "m = generate(16, 16) { return vec2(4 * x, 4 * y); }; in | ";
  for (const std::string& text :
       {std::string("warp_affine([0.25, 0, 0, 0, 0.25, 0], 16, 16"),
        std::string("warp_affine([0.1, 0.1, 3, -0.1, 0.1, 0], 16, 16, filter=cubic"),
        std::string("warp_perspective([0.2, 0, 0, 0, 0.2, 0, 0.001, 0, 1], 16, 16"),
        std::string(places) + "remap(m"})
    EXPECT_THAT(run(text + ", border=wrap, antialias=true)", stripes(64)), PixelsNear(Numbers(256, 63.75), 8))
        << text;
  EXPECT_THAT(run("warp_affine([0.25, 0, 0, 0, 0.25, 0], 2, 1, border=wrap, antialias=true)", stripes(8)),
              PixelsAre(64, 64));
}

TEST(Antialias, IsTheFilterOfResizeOrOfAPlainWarp) {
  const Image input = noise({60, 40, Format::rgbaf32});
  for (const char* filter : {"linear", "cubic"}) {
    const Image resized = run(fmt::format("resize(20, 20, {}) | crop(2, 2, 16, 16)", filter), input);
    EXPECT_THAT(
        run(fmt::format("warp_affine([3, 0, 7, 0, 2, 4.5], 16, 16, true, {}, antialias=true)", filter),
            input),
        PixelsNear(samples_of(resized), 1e-4));
    const Image opaque = pf::rgb()(input),
                plain = run(fmt::format("rotate(30, filter={}, fill=0.5)", filter), opaque);
    EXPECT_THAT(run(fmt::format("rotate(30, filter={}, fill=0.5, antialias=true)", filter), opaque),
                PixelsNear(samples_of(plain), 1e-4));
  }
  EXPECT_THAT(refusal("labels | rotate(3, antialias=true)", grey({1})), HasSubstr("blend labels"));
}

}  // namespace
}  // namespace pf::test
