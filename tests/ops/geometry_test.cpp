// The ops that move whole pixels, and the warps against their formulas in double.
#include "pixfuse/geometry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "ir/border.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

using Matrix = std::array<double, 9>;

/// 1 2 3 above 4 5 6.
Image six() { return image_of({3, 2, Format::gray8}, {1, 2, 3, 4, 5, 6}); }

TEST(Crop, KeepsItsBox) {
  EXPECT_THAT(crop(1, 0, 2, 2)(six()), PixelsAre(2, 3, 5, 6));
  EXPECT_THAT(crop(2, 1, 1, 1)(six()), PixelsAre(6));
}

TEST(Crop, RefusesABoxOutsideUnlessGivenABorder) {
  for (const char* text :
       {"crop(-1, 0, 2, 2)", "crop(2, 0, 2, 2)", "crop(0, -1, 1, 1)", "crop(0, 1, 1, 2)", "center_crop(3)"}) {
    EXPECT_THAT(refusal(text, six()), HasSubstr("outside the 3x2 image")) << text;
  }
  EXPECT_THAT(run("crop(2, 1, 2, 2, border=constant, fill=9/255)", six()), PixelsAre(6, 9, 9, 9));
  EXPECT_THAT(run("crop(-2000000000, 2000000000, 2, 1, border=replicate)", six()), PixelsAre(4, 4));
  EXPECT_THAT(run("crop(-3000001, 0, 3, 1, border=wrap)", six()), PixelsAre(3, 1, 2));
  EXPECT_THAT(refusal("crop(-5000000, 0, 1, 1, border=wrap)", six()), HasSubstr("at most 4,194,304"));
  EXPECT_THAT(refusal("crop(0.5, 0, 1, 1)", six()), HasSubstr("x must be a whole number"));
  EXPECT_THAT(refusal("crop(0, 0, 1, 1, fill=1)", six()), HasSubstr("fill goes with border=constant"));
}

TEST(Crop, ABoxThatMovesOutsideIsRefusedByAWarmPipeline) {
  const Pipeline moving = crop(param("x", 0), 0, 2, 1);
  EXPECT_THAT(moving(six(), {.params = {{"x", 1}}}), PixelsAre(2, 3));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [&] { moving(six(), {.params = {{"x", 2}}}); }),
              HasSubstr("outside"));
}

TEST(CenterCrop, HalvesGoDownOrToEven) {
  const Image row = grey({0, 1, 2, 3, 4, 5});
  EXPECT_THAT(center_crop(3, 1)(row), PixelsAre(1, 2, 3));
  EXPECT_THAT(center_crop(3, 1, {.round = "even"})(row), PixelsAre(2, 3, 4));
  EXPECT_THAT(center_crop(1, 1, {.round = "even"})(row), PixelsAre(2));
  EXPECT_THAT(center_crop(4, 1, {.border = "constant"})(grey({7})), PixelsAre(0, 7, 0, 0));
}

TEST(Pad, TakesOneTwoOrFourNumbersOrSidesByName) {
  EXPECT_THAT(pad(1)(grey({7})), PixelsAre(0, 0, 0, 0, 7, 0, 0, 0, 0));
  EXPECT_THAT(run("pad(1, 0, fill=1)", grey({7})), PixelsAre(255, 7, 255));
  EXPECT_THAT(run("pad(1, 0, 0, 1)", grey({7})), PixelsAre(0, 7, 0, 0));
  EXPECT_THAT(run("pad(right=1, top=1)", grey({7})), PixelsAre(0, 0, 7, 0));
  EXPECT_THAT(refusal("pad(1, 2, 3)", six()), HasSubstr("1, 2 or 4 numbers"));
  EXPECT_THAT(refusal("pad(-1)", six()), HasSubstr("whole number from 0"));
  EXPECT_THAT(refusal("pad", six()), HasSubstr("pad needs"));
  EXPECT_THAT(refusal("pad(2000000000, 0)", six()), HasSubstr("the limit"));
}

TEST(Pad, BordersGoOnPastTheImagesOwnWidth) {
  const Image row = grey({1, 2, 3});
  EXPECT_THAT(run("pad(4, 0, border=reflect101)", row), PixelsAre(1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3));
  EXPECT_THAT(run("pad(4, 0, border=reflect)", row), PixelsAre(3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1));
  EXPECT_THAT(run("pad(4, 0, border=wrap)", row), PixelsAre(3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1));
}

TEST(Geometry, FlipsAndTransposes) {
  EXPECT_THAT(flip()(six()), PixelsAre(3, 2, 1, 6, 5, 4));
  EXPECT_THAT(flip("vertical")(six()), PixelsAre(4, 5, 6, 1, 2, 3));
  EXPECT_THAT(flip("both")(six()), PixelsAre(6, 5, 4, 3, 2, 1));
  EXPECT_THAT(transpose()(six()), PixelsAre(1, 4, 2, 5, 3, 6));
}

TEST(Geometry, CopiesSamplesExactlyInEveryType) {
  const Format half{.type = SampleType::f16, .order = "y"};
  for (const Image& image : {row_of(Format::grayi32, {2147483647, -16777217, -2147483648.0}),
                             floats({-0.0, INFINITY, 1e-42, 0.1}), row_of(half, {6e-8, -INFINITY, 0.3}),
                             rgba({10, 20, 30, 0, 1, 2, 3, 4}), noise({40, 9, Format::rgba64})}) {
    const std::string undo_pad =
        fmt::format("pad(2) | crop(2, 2, {}, {})", image.shape().width, image.shape().height);
    for (const std::string& text : std::vector<std::string>{
             "flip(both) | rotate(180)", "transpose | flip(vertical) | rotate(-90, expand=true)", undo_pad,
             "resize(scale=3, filter=nearest) | resize(scale=1/3, filter=nearest)",
             "warp_affine([1, 0, 0.2, 0, 1, -0.2], filter=nearest)"}) {
      EXPECT_EQ(bytes_of(run(text, image)), bytes_of(image)) << text << " of " << image.shape().format.name();
    }
  }
}

TEST(Rotate, TurnsAnticlockwise) {
  EXPECT_THAT(rotate(90, {.expand = true})(six()), PixelsAre(3, 6, 2, 5, 1, 4));
  EXPECT_THAT(rotate(-3690, {.expand = true})(six()), PixelsAre(4, 1, 5, 2, 6, 3));
  EXPECT_THAT(rotate(90)(grey({1, 2, 3})), PixelsAre(0, 2, 0));
  EXPECT_THAT(rotate(180)(six()), PixelsAre(6, 5, 4, 3, 2, 1));
  EXPECT_THAT(rotate(720)(six()), PixelsAre(1, 2, 3, 4, 5, 6));
}

TEST(Rotate, ExpandHoldsTheWholeImage) {
  EXPECT_EQ(rotate(30, {.expand = true}).output_shape({100, 50, Format::gray8}),
            (Shape{112, 94, Format::gray8}));
}

double keys(double t) {
  t = std::abs(t);
  if (t < 1) return 1.5 * t * t * t - 2.5 * t * t + 1;
  return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

double weight(std::string_view filter, double t) {
  if (filter == "nearest") return t > -0.5 && t <= 0.5 ? 1 : 0;
  return filter == "linear" ? std::max(1 - std::abs(t), 0.0) : keys(t);
}

std::array<double, 2> projected(const Matrix& m, double x, double y) {
  const double depth = m[6] * x + m[7] * y + m[8];
  return {(m[0] * x + m[1] * y + m[2]) / depth, (m[3] * x + m[4] * y + m[5]) / depth};
}

/// A grey image, read through `to_source` at its own size.
Numbers warped(const Image& image, const Matrix& to_source, std::string_view filter, ir::Border border) {
  const int width = image.shape().width;
  const int height = image.shape().height;
  const Numbers source = fractions_of(image);
  Numbers result(source.size());
  for (int i = 0; i < width * height; ++i) {
    const auto [row, column] = std::div(i, width);
    const auto [u, v] = projected(to_source, column, row);
    for (int y = static_cast<int>(v) - 3; y < v + 3; ++y) {
      for (int x = static_cast<int>(u) - 3; x < u + 3; ++x) {
        const int from_x = border_index(border, x, width);
        const int from_y = border_index(border, y, height);
        if (from_x < 0 || from_y < 0) continue;
        result[i] += weight(filter, x - u) * weight(filter, y - v) * source[from_y * width + from_x];
      }
    }
  }
  return result;
}

TEST(Warp, FollowsItsFormulaUnderEveryFilterAndBorder) {
  const Image image = noise({13, 9, Format::grayf32});
  const Matrix m{1.913, 0.417, -7.31, -0.633, 2.207, -3.77, 0.0113, -0.0171, 1};
  for (const std::string_view filter : {"nearest", "linear", "cubic"}) {
    for (int border = 0; border < 5; ++border) {
      const std::string text = fmt::format("warp_perspective([{}], inverse=true, filter={}, border={})",
                                           fmt::join(m, ", "), filter, ir::border_names.at(border));
      EXPECT_TRUE(
          is_accurate(run(text, image), warped(image, m, filter, static_cast<ir::Border>(border)), 4e-6))
          << text;
    }
  }
}

TEST(Warp, TheMatrixMapsSourceToOutput) {
  const Image image = noise({13, 9, Format::grayf32});
  const Numbers expected =
      warped(image, {0.5, -0.125, -1.25, 0, 0.25, -0.5, 0, 0, 1}, "linear", ir::Border::constant);
  EXPECT_TRUE(is_accurate(warp_affine({2, 1, 3, 0, 4, 2})(image), expected));
  EXPECT_TRUE(is_accurate(warp_perspective({-4, -2, -6, 0, -8, -4, 0, 0, -2})(image), expected, 4e-6));
}

TEST(Rotate, TurnsAboutTheCentre) {
  const Image image = noise({13, 8, Format::grayf32});
  for (const double degrees : {30, 90}) {
    const double c = std::cos(degrees * std::numbers::pi / 180);
    const double s = std::sin(degrees * std::numbers::pi / 180);
    const Matrix m{c, -s, 6 - 6 * c + 3.5 * s, s, c, 3.5 - 6 * s - 3.5 * c, 0, 0, 1};
    EXPECT_TRUE(is_accurate(rotate(degrees)(image), warped(image, m, "linear", ir::Border::constant)));
  }
}

TEST(Warp, TheIdentityChangesNothing) {
  const Image image = image_of({2, 2, Format::grayf32}, {10, 20, 30, 40});
  for (const char* filter : {"nearest", "linear", "cubic"}) {
    EXPECT_THAT(warp_affine({1, 0, 0, 0, 1, 0}, {.filter = filter})(image), PixelsAre(10, 20, 30, 40));
    EXPECT_THAT(warp_perspective({1, 0, 0, 0, 1, 0, 0, 0, 1}, {.filter = filter})(image),
                PixelsAre(10, 20, 30, 40));
  }
}

/// A linear warp of a sawtooth shows the low bits of its coordinates.
double worst_coordinate_error(std::string_view op, const Matrix& m, int numbers) {
  constexpr int width = 3840;
  constexpr int height = 2160;
  constexpr int period = 64;
  constexpr int step = 15;
  static const Image sawtooth = [] {
    Numbers samples;
    for (int i = 0; i < width * height; ++i)
      samples.insert(samples.end(), {1.0 * (i % width % period), 1.0 * (i / width % period)});
    return image_of({width, height, {.type = SampleType::u8, .order = "ya", .alpha = Alpha::none}}, samples);
  }();
  const Numbers seen = samples_of(
      run(fmt::format("{}([{}], inverse=true) | resize(scale=1/{}, filter=nearest) | to(f32, scale=false)",
                      op, fmt::join(std::span(m).first(numbers), ", "), step),
          sawtooth));
  double worst = -1;
  for (int i = 0; i < width / step * (height / step); ++i) {
    const auto [row, column] = std::div(i, width / step);
    const auto place = projected(m, column * step + (step - 1) / 2.0, row * step + (step - 1) / 2.0);
    if (place[0] < 1 || place[1] < 1 || place[0] > width - 2 || place[1] > height - 2) continue;
    for (int axis = 0; axis < 2; ++axis) {
      const double tooth = std::fmod(place.at(axis), period);
      if (tooth > 1 && tooth < period - 2) worst = std::max(worst, std::abs(seen[2 * i + axis] - tooth));
    }
  }
  return worst;
}

TEST(Warp, CoordinatesAreRightToAThousandthOfAPixelAt4K) {
  const auto is_small = testing::AllOf(testing::Ge(0), testing::Lt(1e-3));
  EXPECT_THAT(worst_coordinate_error("warp_affine",
                                     {0.8660254, -0.5001, 797.3, 0.5001, 0.8660254, -815.7, 0, 0, 1}, 6),
              is_small);
  EXPECT_THAT(worst_coordinate_error("warp_affine", {10.1, 0.7, -36000.3, -0.7, 10.1, -16000.7, 0, 0, 1}, 6),
              is_small);
  EXPECT_THAT(worst_coordinate_error("warp_perspective",
                                     {1.07, 0.11, -91.3, -0.05, 1.13, 37.9, 2.1e-5, 4.3e-5, 1}, 9),
              is_small);
  EXPECT_THAT(worst_coordinate_error("warp_perspective",
                                     {0.31, -0.47, 1310.7, 0.02, 0.29, 11.3, 1e-5, -3.3e-4, 1}, 9),
              is_small);
}

TEST(Warp, HiddenColourDoesNotBleedAndTheFillBlendsIn) {
  EXPECT_THAT(run("warp_affine([1, 0, 0.25, 0, 1, 0])", rgba({200, 100, 40, 200})),
              PixelsAre(200, 100, 40, 150));
  EXPECT_THAT(run("warp_affine([1, 0, 0.25, 0, 1, 0], fill=[1, 1, 1, 0])", rgba({8, 8, 8, 200})),
              PixelsAre(8, 8, 8, 150));
  EXPECT_THAT(run("warp_affine([1, 0, 0.25, 0, 1, 0], fill=200/255)", grey({100})), PixelsAre(125));
}

TEST(Warp, TheHorizonAndHugeMatricesReadAsOutside) {
  EXPECT_THAT(run("warp_perspective([1, 0, 0, 0, 1, 0, -1, 0, 1], inverse=true)", grey({5, 6, 7})),
              PixelsAre(5, 0, 0));
  EXPECT_THAT(run("warp_affine([1, 0, 3e38, 0, 1, -3e38])", grey({5, 6})), PixelsAre(0, 0));
}

TEST(Warp, RefusesBadMatricesAndIntegers) {
  EXPECT_THAT(refusal("warp_affine([0.1, 0.3, 0, 0.7, 2.1, 0])", six()), HasSubstr("singular"));
  EXPECT_THAT(refusal("warp_perspective([1, 2, 3, 4, 5, 6, 7, 8, 9], inverse=true)", six()),
              HasSubstr("singular"));
  EXPECT_THAT(refusal("warp_affine([1, 0, 0, 1])", six()), HasSubstr("takes 6 numbers"));
  EXPECT_THAT(refusal("rotate(10)", row_of(Format::grayi32, {1})), HasSubstr("filter=nearest"));
}

TEST(Remap, ReadsWhereAnotherImageSays) {
  const Image both = row_of({.type = SampleType::f32, .order = "ya"}, {2, 1, 0.5, 0.5, -1, 0, 1, 0});
  EXPECT_THAT(run("input xy; remap(xy)", six(), {.inputs = {{"xy", both}}}), PixelsAre(6, 3, 0, 2));
  const Image x = row_of(Format::grayi32, {2, 0});
  const Image y = floats({0, 1});
  EXPECT_THAT(run("input u; input v; remap(u, v)", six(), {.inputs = {{"u", x}, {"v", y}}}), PixelsAre(3, 4));
}

TEST(Remap, NanAndFarCoordinatesAreOutside) {
  const Image places = floats({NAN, INFINITY, -INFINITY, 3e38, -2147483648.0, 2147483648.0});
  const RunOptions options{.inputs = {{"far", places}}};
  const Image flat = image_of({3, 2, Format::gray8}, Numbers(6, 9));
  for (const std::string_view filter : {"nearest", "linear", "cubic"}) {
    for (const std::string_view border : ir::border_names) {
      EXPECT_THAT(
          run(fmt::format("input far; remap(far, far, {}, border={})", filter, border), flat, options),
          PixelsNear(Numbers(6, border == "constant" ? 0 : 9), 0));
    }
  }
}

TEST(Remap, RefusesImagesThatHoldNoCoordinates) {
  const Image one = floats({0});
  const Image two = floats({0, 0});
  const RunOptions options{.inputs = {{"u", one}, {"v", two}}};
  EXPECT_THAT(refusal("remap(in, in)", six()), HasSubstr("to(f32, scale=false)"));
  EXPECT_THAT(refusal("remap(in)", one), HasSubstr("this has 1"));
  EXPECT_THAT(refusal("input u; input v; remap(u, v)", six(), options), HasSubstr("y is 2x1, but x is 1x1"));
}

}  // namespace
}  // namespace pf::test
