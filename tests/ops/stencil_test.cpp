// Blurs, stencils and rank filters, against their formulas in double.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/views.hpp"
#include "ir/border.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using ir::Border;
using testing::Each;
using testing::HasSubstr;

constexpr double border_fill = 0.3;

/// An image as fractions, continued beyond its edges. The constant border is opaque.
struct Plane {
  Shape shape;
  Numbers fractions;
  Border border;

  [[nodiscard]] int channels() const { return shape.format.channels(); }
  [[nodiscard]] bool is_alpha(int c) const { return channels() % 2 == 0 && c == channels() - 1; }

  [[nodiscard]] double at(int x, int y, int c) const {
    const int column = ir::border_index(border, x, shape.width);
    const int row = ir::border_index(border, y, shape.height);
    if (column < 0 || row < 0) return is_alpha(c) ? 1 : border_fill;
    return fractions[(row * shape.width + column) * channels() + c];
  }

  [[nodiscard]] Numbers around(int x, int y, int c, int width, int height) const {
    Numbers samples;
    for (int i = 0; i < width * height; ++i)
      samples.push_back(at(x + i % width - width / 2, y + i / width - height / 2, c));
    return samples;
  }
};

using Formula = std::function<double(const Plane&, int x, int y, int c)>;

double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Formula edge_filter(const Numbers& taps, int width) {
  return [=](const Plane& in, int x, int y, int c) {
    return in.is_alpha(c) ? in.at(x, y, c) : dot(taps, in.around(x, y, c, width, count(taps) / width));
  };
}

Formula average(const Numbers& taps, int width) {
  return [=](const Plane& in, int x, int y, int c) {
    const int height = count(taps) / width;
    const Numbers samples = in.around(x, y, c, width, height);
    if (in.channels() % 2 != 0 || in.is_alpha(c)) return dot(taps, samples);
    Numbers weights = in.around(x, y, in.channels() - 1, width, height);
    const double total = dot(taps, weights);
    std::ranges::transform(weights, taps, weights.begin(), std::multiplies());
    return total == 0 ? 0 : dot(weights, samples) / total;
  };
}

Formula ranked(int width, int height, int rank) {
  return [=](const Plane& in, int x, int y, int c) {
    Numbers samples = in.around(x, y, c, width, height);
    std::ranges::nth_element(samples, samples.begin() + rank);
    return samples[rank];
  };
}

Numbers outer(const Numbers& across, const Numbers& down) {
  Numbers taps;
  for (const double v : down) {
    for (const double u : across) taps.push_back(u * v);
  }
  return taps;
}

Numbers bell(double sigma, int radius) {
  Numbers taps;
  for (int k = -radius; k <= radius; ++k) taps.push_back(std::exp(-k * k / (2 * sigma * sigma)));
  const double total = std::reduce(taps.begin(), taps.end());
  for (double& tap : taps) tap /= total;
  return taps;
}

Numbers evaluate(const Formula& formula, const Plane& in, const Shape& out) {
  Numbers result;
  const int channels = out.format.channels();
  for (int i = 0; i < out.width * out.height; ++i) {
    for (int c = 0; c < channels; ++c) result.push_back(formula(in, i % out.width, i / out.width, c));
  }
  return result;
}

/// OpenCV's definition, with each neighbour weighed by its alpha too.
Formula bilateral_mean(int radius, double sigma_color, double sigma_space) {
  return [=](const Plane& in, int x, int y, int c) {
    if (in.is_alpha(c)) return in.at(x, y, c);
    const int last = in.channels() - 1;
    double sum = 0;
    double total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        if (std::hypot(dx, dy) > radius) continue;
        double difference = 0;
        for (int k = 0; k <= last && !in.is_alpha(k); ++k)
          difference += std::abs(in.at(x + dx, y + dy, k) - in.at(x, y, k));
        const double weight = (in.is_alpha(last) ? in.at(x + dx, y + dy, last) : 1) *
                              std::exp(-std::pow(difference / sigma_color, 2) / 2 -
                                       (dx * dx + dy * dy) / (2 * sigma_space * sigma_space));
        sum += weight * in.at(x + dx, y + dy, c);
        total += weight;
      }
    }
    return total == 0 ? 0 : sum / total;
  };
}

struct Trial {
  int growth = 1;
  double of_bytes = 0;  ///< The further error that is stated for fixed point, in codes.
  std::vector<std::pair<int, int>> sizes{{19, 11}, {1, 1}, {2, 1}, {1, 4}, {3, 2}};
};

/// `call` lacks its border and its closing bracket.
void expect_formula(std::string_view call, const Formula& formula, const Trial& trial = {}) {
  for (int b = 0; b < count(ir::border_names); ++b) {
    const auto border = static_cast<Border>(b);
    const std::string text =
        fmt::format("{}border={}{})", call, ir::border_names.at(b),
                    border == Border::constant ? fmt::format(", fill={}", border_fill) : "");
    const Pipeline pipeline = Pipeline::parse(text);
    for (const Format& format :
         {Format::grayf32, Format::rgb24, Format{.type = SampleType::u16, .order = "ya"}}) {
      for (const auto& [width, height] : trial.sizes) {
        const Image input = noise({width, height, format});
        const Image output = pipeline(input);
        ASSERT_EQ(output.shape(), (Shape{trial.growth * width, trial.growth * height, format}));
        ASSERT_TRUE(is_accurate(
            output, evaluate(formula, {input.shape(), fractions_of(input), border}, output.shape()),
            format == Format::rgb24 ? trial.of_bytes / 255 : 0))
            << text << " on " << describe(input.shape());
      }
    }
  }
}

TEST(Gaussian, ReachesThreeSigmas) {
  expect_formula("gaussian(1.1, ", average(outer(bell(1.1, 4), bell(1.1, 4)), 9), {.of_bytes = 0.05});
}

TEST(Gaussian, TakesASigmaAndARadiusForEachAxis) {
  expect_formula("gaussian([2, 0.5], radius=[1, 3], ", average(outer(bell(2, 1), bell(0.5, 3)), 3));
  expect_formula("gaussian([0, 1], ", average(bell(1, 3), 1));
}

TEST(Gaussian, KeepsAFlatImageUnderAnySigma) {
  const Image flat = image_of({9, 7, Format::gray8}, Numbers(63, 200));
  for (const double sigma : {0.0, 1e-300, 0.1, 50.0, 700.0})
    EXPECT_THAT(samples_of(gaussian(sigma)(flat)), Each(200)) << sigma;
}

TEST(Gaussian, SigmaMayChangeFromRunToRun) {
  const Pipeline blur = gaussian(param("s", 1));
  const Image input = noise({30, 1, Format::grayf32});
  for (const auto& [sigma, radius] : {std::pair{1.0, 3}, {0.9, 3}, {2.5, 8}, {0.7, 3}}) {
    const Plane plane{input.shape(), fractions_of(input), Border::reflect101};
    EXPECT_TRUE(is_accurate(blur(input, {.params = {{"s", sigma}}}),
                            evaluate(average(bell(sigma, radius), 2 * radius + 1), plane, input.shape())));
  }
}

TEST(Box, AveragesARectangleOfOddOrEvenSides) {
  expect_formula("box(3, ", average(Numbers(9, 1.0 / 9), 3));
  expect_formula("box([4, 1], ", average(Numbers(4, 0.25), 4));
}

TEST(Box, AveragesLongSides) {
  for (const int size : {12, 64, 65, 72, 127, 128, 129}) {
    const Numbers taps(size, 1.0 / size);
    const double of_bytes = size > 64 ? 0.1 : 0.05;
    const int side = size / 3;
    expect_formula(fmt::format("box([{}, 1], ", size), average(taps, size),
                   {.of_bytes = of_bytes, .sizes = {{side, 1}, {size < 100 ? 5 : size + 9, 2}}});
    expect_formula(fmt::format("box([1, {}], ", size), average(taps, 1),
                   {.of_bytes = of_bytes, .sizes = {{1, side}}});
  }
  expect_formula("box([1031, 1], ", average(Numbers(1031, 1.0 / 1031), 1031),
                 {.of_bytes = 0.1, .sizes = {{260, 1}}});
  expect_formula("box([66, 70], ", average(Numbers(4620, 1.0 / 4620), 66),
                 {.of_bytes = 0.1, .sizes = {{17, 18}}});
}

TEST(Box, HoldsTheLargestSumsOfCodes) {
  for (const int size : {181, 182}) {
    EXPECT_THAT(box(size)(row_of(Format::gray16, {65535, 65535})), PixelsAre(65535, 65535));
    EXPECT_THAT(box(size)(rgba({255, 254, 1, 255})), PixelsAre(255, 254, 1, 255));
  }
}

TEST(Box, KeepsANanAndAHugeValueWithinItsReach) {
  for (const double odd : {double{NAN}, 1e30}) {
    Numbers samples(400, 1);
    samples[200] = odd;
    const Numbers means = samples_of(box({101, 1})(floats(samples)));
    for (int x = 0; x < count(means); ++x)
      EXPECT_EQ(std::abs(means[x] - 1) < 4e-6, std::abs(x - 200) > 50) << x;
  }
}

TEST(Bilateral, WeighsADiscByDistanceAndColour) {
  expect_formula("bilateral(", bilateral_mean(2, 0.2, 3));
  expect_formula("bilateral(1, 0.5, 0.8, ", bilateral_mean(1, 0.5, 0.8));
  expect_formula("bilateral(6, 0.3, 2, ", bilateral_mean(3, 0.3, 2));
  expect_formula("bilateral(11, 0.4, 4, ", bilateral_mean(5, 0.4, 4));
}

TEST(Bilateral, ChangesNothingUnderATinySigma) {
  const Image input = noise({20, 9, Format::rgb24});
  EXPECT_EQ(bytes_of(bilateral(5, 1e-30)(input)), bytes_of(input));
  EXPECT_EQ(bytes_of(bilateral(9, 0.2, 1e-30)(input)), bytes_of(input));
}

TEST(Stencils, KeepAnInfiniteMultipleOfACodeInfinite) {
  EXPECT_THAT(run("map(sqrt(at(1, 0) * (1.0 / float(y))))", grey({1, 2, 3})), PixelsAre(255, 255, 255));
}

TEST(Box, ReadsNothingBeyondItsView) {
  const std::array<std::uint8_t, 4> parent{90, 0, 0, 0};
  EXPECT_THAT(box(3)(ConstView{&parent[1], 3, 1, {}, Format::gray8}), PixelsAre(0, 0, 0));
}

TEST(Stencils, WorkInPlace) {
  for (const Pipeline& mean : {box(3), correlate({1.0 / 3, 1.0 / 3, 1.0 / 3}, {.width = 3})}) {
    Image image = grey({0, 90, 0, 0});
    mean.run(image, image);
    EXPECT_THAT(image, PixelsAre(60, 30, 30, 0));
  }
}

TEST(Stencils, LetNoHiddenColourBleed) {
  const Image edge = rgba({255, 255, 255, 255, 0, 0, 0, 0});
  for (const Pipeline& blur : {gaussian(1), box(3), correlate({0.25, 0.25, 0.25, 0.25}), pyrup()}) {
    const Numbers out = samples_of(blur(edge));
    EXPECT_THAT(Numbers(out.begin() + 4, out.begin() + 7), Each(255)) << blur.text();
  }
}

TEST(Correlate, AveragesWithTapsThatAddUpToOne) {
  const Numbers taps{0.05, 0.1, 0.15, 0.2, 0.22, 0.28};
  expect_formula(fmt::format("correlate([{}], width=2, ", fmt::join(taps, ", ")), average(taps, 2));
}

TEST(Correlate, PassesAlphaThroughOtherTaps) {
  const Numbers taps{-1, 0.5, 0, 0.25, 2, -0.75, 0.1, -0.3, -0.6};
  expect_formula(fmt::format("correlate({}, ", fmt::join(taps, ", ")), edge_filter(taps, 3));
}

TEST(Correlate, TakesFifteenByFifteen) {
  const Numbers taps = outer(bell(3, 7), bell(5, 7));
  const Image input = noise({20, 9, Format::rgba});
  const Plane plane{input.shape(), fractions_of(input), Border::reflect101};
  EXPECT_TRUE(is_accurate(correlate(taps)(input), evaluate(average(taps, 15), plane, input.shape())));
}

TEST(Sobel, GivesEitherGradientOrTheirLength) {
  const Formula across = edge_filter(outer({-1, 0, 1}, {1, 2, 1}), 3);
  const Formula down = edge_filter(outer({1, 2, 1}, {-1, 0, 1}), 3);
  expect_formula("sobel(x, ", across);
  expect_formula("sobel(y, ", down);
  expect_formula("sobel(", [&](const Plane& in, int x, int y, int c) {
    return in.is_alpha(c) ? in.at(x, y, c) : std::hypot(across(in, x, y, c), down(in, x, y, c));
  });
}

TEST(Sharpen, SubtractsTheLaplacian) {
  expect_formula("sharpen(", edge_filter({0, -1, 0, -1, 5, -1, 0, -1, 0}, 3));
  expect_formula("sharpen(0.25, ", edge_filter({0, -0.25, 0, -0.25, 2, -0.25, 0, -0.25, 0}, 3));
}

TEST(Median, PicksTheMiddleSample) {
  expect_formula("median(", ranked(3, 3, 4));
  expect_formula("median(5, ", ranked(5, 5, 12));
  expect_formula("median(7, ", ranked(7, 7, 24));
}

TEST(Morphology, PicksTheExtremeOfARectangle) {
  for (const auto& [width, height] : {std::pair{1, 1}, {3, 3}, {2, 4}, {7, 4}, {1, 31}}) {
    expect_formula(fmt::format("erode([{}, {}], ", width, height), ranked(width, height, 0));
    expect_formula(fmt::format("dilate([{}, {}], ", width, height),
                   ranked(width, height, width * height - 1));
  }
}

TEST(Morphology, TakesLongSidesInSeveralPasses) {
  for (const auto& [width, height] :
       {std::pair{32, 1}, {33, 2}, {1, 48}, {64, 1}, {3, 65}, {100, 1}, {1, 254}, {255, 1}}) {
    // Under a window that spans the image, every pixel would have the same extreme.
    const Trial trial{.sizes = {{width > height ? width + 40 : 2, width > height ? 2 : height + 40}, {3, 2}}};
    expect_formula(fmt::format("erode([{}, {}], ", width, height), ranked(width, height, 0), trial);
    expect_formula(fmt::format("dilate([{}, {}], ", width, height), ranked(width, height, width * height - 1),
                   trial);
  }
}

TEST(Morphology, GrowsOnePixelIntoTheRectangle) {
  constexpr int side = 300;
  Numbers dot(std::size_t{side} * side);
  dot[140 * side + 150] = 255;
  const Image input = image_of({side, side, Format::gray8}, dot);
  for (const auto& [width, height] : {std::pair{34, 47}, {101, 64}, {254, 255}}) {
    for (int i = 0; i < count(dot); ++i) {
      const int column = 150 - i % side + width / 2;
      const int row = 140 - i / side + height / 2;
      dot[i] = column >= 0 && column < width && row >= 0 && row < height ? 255 : 0;
    }
    EXPECT_TRUE(samples_of(run(fmt::format("dilate([{}, {}], replicate)", width, height), input)) == dot)
        << width;
  }
}

TEST(RankFilters, KeepIntegersExact) {
  const Image labels = row_of({.type = SampleType::i32, .order = "y"}, {2147483647, -5, 16777217, 16777219});
  EXPECT_THAT(median(3, {.border = "replicate"})(labels),
              PixelsAre(2147483647, 16777217, 16777217, 16777219));
  EXPECT_THAT(erode()(labels), PixelsAre(-5, -5, -5, 16777217));
  EXPECT_THAT(dilate()(labels), PixelsAre(2147483647, 2147483647, 16777219, 16777219));
}

TEST(Pyrup, InterpolatesBetweenSamples) {
  const auto taps = [](int i, int size, Border border) {
    const bool repeats = border == Border::reflect101 && i / 2 == size - 1;
    const Numbers weights = i % 2 == 0 ? Numbers{0.125, 0.75, 0.125} : Numbers{0, 0.5, 0.5};
    return repeats ? Numbers{weights[0], weights[1] + weights[2], 0} : weights;
  };
  const auto formula = [&](const Plane& in, int x, int y, int c) {
    const Numbers all = outer(taps(x, in.shape.width, in.border), taps(y, in.shape.height, in.border));
    return average(all, 3)(in, x / 2, y / 2, c);
  };
  expect_formula("pyrup(", formula, {.growth = 2});
}

TEST(Demosaic, AveragesTheNearestSamplesOfEachColour) {
  for (const std::string_view pattern : {"rggb", "grbg", "gbrg", "bggr"}) {
    const auto formula = [&](const Plane& in, int x, int y, int c) {
      const auto has = [&](int u, int v) { return pattern[(v & 1) * 2 + (u & 1)] == "rgb"[c]; };
      if (has(x, y)) return in.at(x, y, 0);
      Numbers mask;
      for (int i = 0; i < 9; ++i) mask.push_back(has(x + i % 3 - 1, y + i / 3 - 1) ? 1 : 0);
      return dot(mask, in.around(x, y, 0, 3, 3)) / dot(mask, mask);
    };
    for (const auto& [width, height] : {std::pair{18, 7}, {1, 1}, {2, 2}, {3, 1}}) {
      const Image mosaic = noise({width, height, {.type = SampleType::u16, .order = "y", .bits = 12}});
      const Image color = demosaic(pattern)(mosaic);
      ASSERT_EQ(color.format().channels(), 3);
      const Plane plane{mosaic.shape(), fractions_of(mosaic), Border::reflect101};
      EXPECT_TRUE(is_accurate(color, evaluate(formula, plane, color.shape()))) << pattern;
    }
  }
}

TEST(Stencils, RefuseBadArgumentsWithTheWayOut) {
  const Image input = rgb({1, 2, 3});
  const std::string too_many = fmt::format("correlate({})", fmt::join(Numbers(256, 1), ", "));
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"gaussian(-1)", "sigma must be 0 or more"},
           {"gaussian(1e30)", "give a smaller radius"},
           {"gaussian(1, radius=1.5)", "radius must be a whole number"},
           {"gaussian([1, 2, 3])", "takes 1 or 2"},
           {"box(70000)", "the limit is 65,535"},
           {"correlate(1, 2, 3)", "width="},
           {"correlate([1, 2, 3], width=2)", "no whole rows of 2"},
           {too_many, "separable"},
           {"median(9)", "3, 5 or 7"},
           {"bilateral(103)", "the limit is 101"},
           {"bilateral(5, 50)", "50/255"},
           {"erode(257)", "the limit is 255"},
           {"sobel(fill=0.5)", "border=constant"},
           {"demosaic(rggb)", "one channel"}}) {
    EXPECT_THAT(refusal(text, input), HasSubstr(cause));
  }
  const auto too_wide = [] { static_cast<void>(pyrup().output_shape({1'100'000'000, 1, Format::gray8})); };
  EXPECT_THAT(error_of(Error::Kind::pipeline, too_wide), HasSubstr("2,200,000,000"));
}

}  // namespace
}  // namespace pf::test
