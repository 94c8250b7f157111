// The filters, against a direct two-dimensional sum in double.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

constexpr std::array borders{"reflect101", "replicate", "reflect", "wrap", "constant"};
constexpr double border_fill = 0.3;

struct Filter {
  Numbers x, y;
  int step_x = 1, step_y = 1;
  std::string_view border = "reflect101";

  [[nodiscard]] std::string text() const {
    return fmt::format("separable(x=[{}], y=[{}], step=[{}, {}], border={}{})", fmt::join(x, ", "),
                       fmt::join(y, ", "), step_x, step_y, border,
                       border == "constant" ? fmt::format(", fill={}", border_fill) : "");
  }
};

/// Folds an index back a bounce at a time; -1 is the constant.
int inside(int i, int size, std::string_view border) {
  while (i < 0 || i >= size) {
    if (border == "constant") return -1;
    if (border == "replicate" || size == 1) return i < 0 ? 0 : size - 1;
    const int repeats_edge = border == "reflect" ? 1 : 0;
    const int bounced = i < 0 ? -i - repeats_edge : 2 * (size - 1) - i + repeats_edge;
    i = border == "wrap" ? i + (i < 0 ? size : -size) : bounced;
  }
  return i;
}

/// One output pixel, as fractions. Straight alpha weighs colour, and the fill is opaque.
Numbers correlate_at(const Filter& filter, const Shape& shape, const Numbers& source, int x, int y) {
  const int channels = shape.format.channels();
  const int colors = channels % 2 == 0 && shape.format.alpha != Alpha::none ? channels - 1 : channels;
  const bool weighs = colors < channels && shape.format.alpha == Alpha::straight;
  const auto rows = static_cast<int>(filter.y.size());
  const auto columns = static_cast<int>(filter.x.size());
  Numbers sum(channels);
  for (int j = 0; j < rows; ++j) {
    for (int i = 0; i < columns; ++i) {
      const int v = inside(y + j - rows / 2, shape.height, filter.border);
      const int u = inside(x + i - columns / 2, shape.width, filter.border);
      const auto at = [&](int c) {
        if (u < 0 || v < 0) return c < colors ? border_fill : 1;
        return source[(v * shape.width + u) * channels + c];
      };
      for (int c = 0; c < channels; ++c)
        sum[c] += filter.y[j] * filter.x[i] * at(c) * (weighs && c < colors ? at(colors) : 1);
    }
  }
  for (int c = 0; weighs && c < colors; ++c) sum[c] = sum[colors] == 0 ? 0 : sum[c] / sum[colors];
  return sum;
}

Numbers correlate(const Filter& filter, const Image& input) {
  const Numbers source = fractions_of(input);
  Numbers result;
  for (int y = 0; y < input.height(); y += filter.step_y) {
    for (int x = 0; x < input.width(); x += filter.step_x) {
      for (const double v : correlate_at(filter, input.shape(), source, x, y)) result.push_back(v);
    }
  }
  return result;
}

/// Lopsided, so that a convolution or a wrong anchor shows. They add up to 1.
Numbers rising_taps(int size) {
  Numbers taps(size);
  std::iota(taps.begin(), taps.end(), 1);
  for (double& tap : taps) tap /= size * (size + 1) / 2.0;
  return taps;
}

TEST(Separable, CorrelatesForEveryBorderStepTapCountAndSize) {
  for (const char* border : borders) {
    for (const auto& [columns, rows] : {std::pair{1, 1}, {2, 3}, {3, 2}, {4, 4}, {5, 5}, {12, 1}, {7, 19}}) {
      for (const auto& [step_x, step_y] : {std::pair{1, 1}, {2, 2}, {2, 1}, {1, 3}, {7, 5}}) {
        const Filter filter{rising_taps(columns), rising_taps(rows), step_x, step_y, border};
        const Pipeline pipeline = Pipeline::parse(filter.text());
        for (const auto& [width, height] :
             {std::pair{1, 1}, {2, 1}, {1, 2}, {2, 2}, {3, 5}, {8, 4}, {37, 21}}) {
          const Image input = noise({width, height, Format::grayf32});
          const Image output = pipeline(input);
          ASSERT_EQ(output.width(), (width + step_x - 1) / step_x);
          ASSERT_TRUE(is_accurate(output, correlate(filter, input))) << filter.text();
        }
      }
    }
  }
}

TEST(Separable, AveragesEveryFormatAndKindOfAlpha) {
  for (const char* name : {"u8 y", "u8 bgr", "u8 ay", "u8 argb", "u8 bgrx", "u8 rgba premultiplied",
                           "u8 rgba no-alpha", "u16 rgba", "u16 gbr planar 10-bit", "f16 rgb", "bf16 ya",
                           "f32 bgra planar", "u8 rgb packed 0xf800 0x7e0 0x1f"}) {
    const Image input = noise({19, 11, Format::parse(name)});
    for (const char* border : borders) {
      for (const int step : {1, 2}) {
        const Filter filter{rising_taps(4), rising_taps(3), step, step, border};
        EXPECT_TRUE(is_accurate(run(filter.text(), input), correlate(filter, input))) << filter.text();
      }
    }
  }
}

TEST(Separable, TakesTheTapsAsGivenEvenAroundAConstant) {
  for (const Format& format : {Format::rgb24, Format::rgb48, Format::rgbf32}) {
    const Image input = noise({9, 6, format});
    const Filter sobel{{-1, 0, 1}, {1, 2, 1}, 1, 1, "constant"};
    EXPECT_TRUE(is_accurate(run(sobel.text(), input), correlate(sobel, input)));
    EXPECT_TRUE(is_accurate(run(sobel.text() + " | to(f32)", input), correlate(sobel, input)));
  }
}

TEST(Separable, AnAxisWithoutTapsIsOnlyDecimated) {
  const Image input = image_of({3, 2, Format::gray8}, {0, 40, 80, 100, 100, 200});
  EXPECT_THAT(run("separable(x=[0.5, 0.5])", input), PixelsAre(20, 20, 60, 100, 100, 150));
  EXPECT_THAT(run("separable(y=[0.5, 0.5], step=[2, 1])", input), PixelsAre(50, 140, 50, 140));
  EXPECT_THAT(run("separable([0.5, 0.5], y=1)", input), PixelsAre(20, 20, 60, 100, 100, 150));
  EXPECT_THAT(run("separable(1, step=2000000000)", input), PixelsAre(0));
}

TEST(Separable, AKernelFarWiderThanTheImageKeepsItFlat) {
  const Image flat = image_of({5, 3, Format::gray8}, Numbers(15, 200));
  for (const double sigma : {0.1, 50.0}) {
    Numbers taps;
    for (int i = -200; i <= 200; ++i) taps.push_back(std::exp(-i * i / (2 * sigma * sigma)));
    EXPECT_THAT(run("param t = 1; separable(t / sum(t))", flat, {.params = {{"t", taps}}}),
                PixelsNear(Numbers(15, 200), 0));
  }
}

TEST(Separable, LongFiltersStayAccurate) {
  const Filter filter{rising_taps(1001), {1}};
  const Image input = noise({300, 2, Format::grayf32});
  EXPECT_TRUE(is_accurate(run(filter.text(), input), correlate(filter, input), (1001 - 64) * 3e-8));
}

TEST(Separable, HiddenColourDoesNotBleed) {
  const char* const halve = "separable(x=[0.5, 0.5], step=2)";
  EXPECT_THAT(run(halve, rgba({255, 255, 255, 255, 0, 0, 0, 0})), PixelsAre(255, 255, 255, 128));
  EXPECT_THAT(run(halve, row_of(Format::rgbaf32, {1, 1, 1, 0, 1, 0, 1, 0})), PixelsAre(0, 0, 0, 0));
}

TEST(Separable, AnEdgeFilterPassesAlphaThrough) {
  const Image input = rgba({10, 0, 0, 1, 20, 0, 0, 0, 70, 0, 0, 3, 200, 0, 0, 4});
  EXPECT_THAT(run("separable(x=[-1, 0, 1], border=replicate, step=2)", input),
              PixelsAre(10, 0, 0, 1, 180, 0, 0, 3));
}

TEST(Separable, TapsSetAtRunTimeDecideAnewWhetherTheyAverage) {
  const Pipeline filter = Pipeline::parse("param t = [0.5, 0.5]; separable(x=t, step=2)");
  const Image input = rgba({200, 0, 0, 250, 100, 0, 0, 0});
  EXPECT_THAT(filter(input), PixelsAre(200, 0, 0, 125));
  EXPECT_THAT(filter(input, {.params = {{"t", {-1, 1}}}}), PixelsAre(100, 0, 0, 250));
}

TEST(Separable, AConstantBorderIsTransparentUntilGivenAColour) {
  const Image red = rgba({200, 0, 0, 255});
  EXPECT_THAT(run("separable(x=[0.4, 0.6], border=constant)", red), PixelsAre(200, 0, 0, 153));
  EXPECT_THAT(run("separable(x=[0.4, 0.6], border=constant, fill=[0, 1, 0])", red),
              PixelsAre(120, 102, 0, 255));
  EXPECT_THAT(run("separable(x=[0.4, 0.6], border=constant, fill=[0, 1, 0, 0])", red),
              PixelsAre(200, 0, 0, 153));
}

TEST(Separable, RefusesMoreTapsThanItsLimit) {
  EXPECT_THAT(refusal("param t = 1; separable(y=t)", grey({1}), {.params = {{"t", Numbers(65536, 0)}}}),
              HasSubstr("the limit is 65,535"));
}

TEST(Pyrdown, IsTheBinomialFilterAtEvenSamples) {
  const Numbers taps{1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
  for (const char* border : borders) {
    const Pipeline halve =
        pyrdown({}, {.border = border, .fill = border == borders.back() ? border_fill : Argument()});
    for (const Format& format : {Format::bgr24, Format::rgba64, Format::grayf32}) {
      for (int width = 1; width <= 7; ++width) {
        for (int height = 1; height <= 7; ++height) {
          const Image input = noise({width, height, format});
          ASSERT_TRUE(is_accurate(halve(input), correlate({taps, taps, 2, 2, border}, input))) << border;
        }
      }
    }
  }
}

TEST(Pyrdown, HandlesOddAndTinySizes) {
  EXPECT_THAT(run("pyrdown", grey({0, 0, 0, 0, 160})), PixelsAre(0, 10, 60));
  EXPECT_THAT(run("pyrdown", grey({0, 160})), PixelsAre(80));
  EXPECT_THAT(run("pyrdown(replicate)", grey({0, 160})), PixelsAre(50));
  EXPECT_THAT(run("pyrdown", grey({7})), PixelsAre(7));
}

TEST(Pyrdown, SamplesAtEvenIndices) {
  EXPECT_THAT(run("pyrdown", grey({0, 160, 160, 0})), PixelsAre(100, 110));
}

TEST(Pyrdown, RoundsExactHalvesToEven) {
  for (int code = 0; code < 255; ++code) {
    EXPECT_THAT(run("pyrdown", grey({code + 0.0, code + 1.0})), PixelsAre(code + code % 2));
  }
}

TEST(Pyrdown, TakesOtherTaps) {
  const Image input = noise({9, 8, Format::rgbf32});
  EXPECT_TRUE(
      is_accurate(pyrdown(rising_taps(5))(input), correlate({rising_taps(5), rising_taps(5), 2, 2}, input)));
}

TEST(Pyrdown, InAChainEqualsItsStagesRunOneByOne) {
  const Image input = noise({23, 14, Format::rgba});
  Image staged = run("to(f32)", input);
  std::string chain = "in";
  for (const char* stage : {"invert", "pyrdown", "matrix(0,1,0, 0.5,0,0.5, 1,0,0)", "separable(x=[-1, 1])",
                            "separable(y=[0.2, 0.8])", "gray", "pyrdown(constant, 0.5)"}) {
    staged = run(stage, staged);
    chain += std::string(" | ") + stage;
    EXPECT_TRUE(is_accurate(run(chain + " | to(f32)", input), fractions_of(staged))) << chain;
  }
}

}  // namespace
}  // namespace pf::test
