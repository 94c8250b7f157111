// resize and letterbox, against their formulas in double.
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <set>

#include "pixfuse/geometry.hpp"
#include "support/dice.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

struct Method {
  std::string_view filter;
  bool antialias;

  [[nodiscard]] std::string text() const { return fmt::format("filter={}, antialias={}", filter, antialias); }
};

constexpr std::array<Method, 8> methods{{{"nearest", true},
                                         {"area", true},
                                         {"linear", true},
                                         {"linear", false},
                                         {"cubic", true},
                                         {"cubic", false},
                                         {"lanczos", true},
                                         {"lanczos", false}}};

double sinc(double t) { return t == 0 ? 1 : std::sin(std::numbers::pi * t) / (std::numbers::pi * t); }

double kernel(std::string_view filter, double t) {
  t = std::abs(t);
  if (filter == "linear") return std::max(1 - t, 0.0);
  if (filter == "lanczos") return t < 3 ? sinc(t) * sinc(t / 3) : 0;
  if (t < 1) return 1.5 * t * t * t - 2.5 * t * t + 1;
  return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

/// Output i of `to`, from the `from` samples that `at` gives.
double resampled(const Method& method, int from, int to, int i, const std::function<double(int)>& at) {
  if (method.filter == "nearest") return at(static_cast<int>((2LL * i + 1) * from / (2LL * to)));
  const double scale = static_cast<double>(from) / to;
  const double center = (i + 0.5) * scale;
  const double widening = method.antialias ? std::max(scale, 1.0) : 1;
  double sum = 0;
  double total = 0;
  for (int k = static_cast<int>(center - 3 * widening) - 1; k < center + 3 * widening; ++k) {
    if (method.antialias && (k < 0 || k >= from)) continue;
    const double covered = std::max(std::min(k + 1.0, (i + 1) * scale) - std::max<double>(k, i * scale), 0.0);
    const double weight =
        method.filter == "area" ? covered : kernel(method.filter, (k + 0.5 - center) / widening);
    sum += weight * at(std::clamp(k, 0, from - 1));
    total += weight;
  }
  return sum / total;
}

/// Every channel by itself.
Numbers resized(const Method& method, const Image& image, int width, int height) {
  const Shape shape = image.shape();
  const int channels = shape.format.channels();
  const Numbers source = fractions_of(image);
  Numbers result;
  for (int i = 0; i < width * height * channels; ++i) {
    result.push_back(resampled(method, shape.height, height, i / channels / width, [&](int y) {
      return resampled(method, shape.width, width, i / channels % width,
                       [&](int x) { return source[(y * shape.width + x) * channels + i % channels]; });
    }));
  }
  return result;
}

std::pair<int, int> size_after(std::string_view text, int width, int height) {
  const Shape shape = Pipeline::parse(text).output_shape({width, height, Format::gray8});
  return {shape.width, shape.height};
}

TEST(Resize, FollowsItsFormulaUpAndDown) {
  std::mt19937 engine(1);
  Dice dice(engine);
  for (const Method& method : methods) {
    for (int round = 0; round < 16; ++round) {
      const Format format = dice.pick({Format::rgb24, Format::gray16, Format::grayf32, Format::grayf32});
      const Image image = noise({dice.between(1, 40), dice.between(1, 40), format});
      const int width = dice.between(1, 50);
      const int height = dice.between(1, 50);
      const std::string text = fmt::format("resize({}, {}, {})", width, height, method.text());
      EXPECT_TRUE(is_accurate(run(text, image), resized(method, image, width, height))) << text;
    }
  }
}

TEST(Resize, PositionsStayExactOnTheLongestSide) {
  const Image image = noise({(1 << 22) - 3, 1, Format::grayf32});
  const Numbers source = fractions_of(image);
  for (const Method& method : methods) {
    for (const int width : {1'000'003, 1 << 22}) {
      const std::string text =
          fmt::format("resize({}, 1, {}) | crop({}, 0, 500, 1)", width, method.text(), width - 500);
      Numbers expected;
      for (int i = width - 500; i < width; ++i) {
        expected.push_back(resampled(method, count(source), width, i, [&](int k) { return source[k]; }));
      }
      EXPECT_TRUE(is_accurate(run(text, image), expected)) << text;
    }
  }
}

TEST(Resize, NearestSamplesCentresAndCopiesIntegers) {
  EXPECT_THAT(run("resize(3, 1, nearest)", grey({0, 1, 2, 3, 4})), PixelsAre(0, 2, 4));
  EXPECT_THAT(run("resize(3, 1, nearest)", row_of(Format::grayi32, {2147483647, -16777217})),
              PixelsAre(2147483647, -16777217, -16777217));
}

TEST(Resize, LinearHasNoHalfPixelShift) {
  EXPECT_THAT(run("resize(4, 1, linear)", grey({0, 100})), PixelsAre(0, 25, 75, 100));
  EXPECT_THAT(run("resize(4, 1, linear, antialias=false)", grey({0, 100})), PixelsAre(0, 25, 75, 100));
}

TEST(Resize, AntialiasIsAnOptionAndRenormalisesEdges) {
  const Image spikes = grey({255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0});
  EXPECT_THAT(run("resize(3, 1, linear, antialias=false)", spikes), PixelsAre(0, 0, 0));
  EXPECT_THAT(run("resize(3, 1, linear)", spikes), PixelsAre(73, 64, 46));
}

TEST(Resize, TheCubicConstantIsNamed) {
  const Image step = floats({0, 0, 100, 100});
  EXPECT_NEAR(samples_of(run("resize(8, 1)", step))[3], 20.3125, 1e-4);
  EXPECT_NEAR(samples_of(run("resize(8, 1, a=-0.75)", step))[3], 22.65625, 1e-4);
}

TEST(Resize, OvershootStaysInFloatsAndClampsInCodes) {
  constexpr std::string_view text = "resize(8, 1, a=-0.75, antialias=false)";
  const Numbers unclamped = samples_of(run(text, floats({0, 0, 255, 255})));
  EXPECT_NEAR(unclamped[2], -26.89, 0.01);
  EXPECT_NEAR(unclamped[5], 281.89, 0.01);
  EXPECT_THAT(run(text, grey({0, 0, 255, 255})), PixelsAre(0, 0, 0, 58, 197, 255, 255, 255));
}

TEST(Resize, FlatStaysFlatAtLargeRatios) {
  const Image flat = image_of({1000, 1000, Format::gray8}, Numbers(1'000'000, 200));
  for (const Method& method : methods) {
    EXPECT_THAT(run(fmt::format("resize(10, 10, {})", method.text()), flat),
                PixelsNear(Numbers(100, 200), 0));
  }
}

TEST(Resize, HiddenColourDoesNotBleed) {
  const Image half = rgba({255, 255, 255, 255, 0, 0, 0, 0});
  for (const Method& method : std::span(methods).subspan(1)) {
    const std::string text = fmt::format("resize(1, 1, {})", method.text());
    EXPECT_THAT(run(text, half), PixelsNear({255, 255, 255, 127.5}, 0.5)) << text;
    EXPECT_THAT(run(text, row_of(Format::rgbaf32, {1, 1, 1, 0, 1, 0, 0, 0})), PixelsAre(0, 0, 0, 0)) << text;
  }
  EXPECT_THAT(run("resize(1, 1)", half), PixelsAre(255, 255, 255, 128));
  for (const std::string_view peer : {"opencv", "torch"}) {
    EXPECT_THAT(
        run(fmt::format("resize(1, 1, linear, like={})", peer), rgba({200, 200, 200, 200, 0, 0, 0, 0})),
        PixelsAre(100, 100, 100, 100));
  }
}

TEST(Resize, EachWayToGiveASize) {
  using Size = std::pair<int, int>;
  EXPECT_EQ(size_after("resize(width=50)", 100, 75), Size(50, 38));
  EXPECT_EQ(size_after("resize(height=50)", 100, 75), Size(67, 50));
  EXPECT_EQ(size_after("resize(width=5, height=6)", 100, 75), Size(5, 6));
  EXPECT_EQ(size_after("resize(shorter=50)", 75, 100), Size(50, 67));
  EXPECT_EQ(size_after("resize(shorter=50, round=down)", 75, 100), Size(50, 66));
  EXPECT_EQ(size_after("resize(shorter=50, like=torch)", 75, 100), Size(50, 66));
  EXPECT_EQ(size_after("resize(scale=0.5)", 5, 7), Size(2, 4));
  EXPECT_EQ(size_after("resize(scale=[2, 0.001])", 5, 7), Size(10, 1));
  EXPECT_EQ(size_after("resize(40, 40, fit=inside)", 100, 75), Size(40, 30));
  EXPECT_EQ(size_after("resize(40, 40, fit=cover)", 100, 75), Size(40, 40));
  EXPECT_EQ(size_after("resize(400, 400, fit=inside, enlarge=false)", 100, 75), Size(100, 75));
  EXPECT_EQ(size_after("resize(90, 90, fit=cover, enlarge=false)", 100, 75), Size(90, 75));
  EXPECT_EQ(size_after("resize(200, 50, enlarge=false)", 100, 75), Size(100, 50));
  EXPECT_EQ(size_after("resize(scale=2, enlarge=false)", 100, 75), Size(100, 75));
}

TEST(Resize, CoverKeepsTheMiddle) {
  const Image image = noise({30, 10, Format::grayf32});
  for (const Method& method : methods) {
    const Numbers whole = resized(method, image, 21, 7);
    Numbers expected;
    for (int i = 0; i < 6 * 7; ++i) expected.push_back(whole[i / 6 * 21 + 7 + i % 6]);
    EXPECT_TRUE(is_accurate(run(fmt::format("resize(6, 7, {}, fit=cover)", method.text()), image), expected));
  }
}

TEST(Resize, OnePipelineServesEverySize) {
  for (const Method& method : methods) {
    const Pipeline pipeline = Pipeline::parse(fmt::format("resize(24, 24, {})", method.text()));
    for (const int side : {100, 24, 5, 61}) {
      const Image image = noise({side, 130 - side, Format::grayf32});
      EXPECT_TRUE(is_accurate(pipeline(image), resized(method, image, 24, 24))) << method.text() << side;
    }
  }
}

TEST(Resize, NewSizesNeedOnlyAFewKernels) {
  constexpr int pitch = 1 << 15;  // Each alignment of the rows is a kernel of its own.
  std::vector<std::string> texts{"resize(224, 224, like=pillow)",
                                 "resize(scale=0.7, filter=linear, like=torch)",
                                 "resize(shorter=64, filter=area, like=opencv)", "letterbox(64, 64)"};
  for (const Method& method : methods) texts.push_back(fmt::format("resize(224, 224, {})", method.text()));
  std::mt19937 engine(1);
  Dice dice(engine);
  for (const std::string& text : texts) {
    const Pipeline pipeline = Pipeline::parse(text);
    std::set<std::string> sources;
    for (int round = 0; round < 60; ++round) {
      const View input{nullptr, dice.between(50, 4000), dice.between(50, 4000),
                       pitch,   Format::rgb24,          Device::cuda()};
      const Shape shape = pipeline.output_shape(input.shape());
      sources.insert(pipeline.cuda_source(
          input, View{nullptr, shape.width, shape.height, pitch, shape.format, Device::cuda()}));
    }
    EXPECT_LE(sources.size(), 4) << text;
  }
}

TEST(Resize, PeersDropAFactorThatLeavesTheSizeAsItIs) {
  const Image ramp = grey({0, 60, 120, 180});
  for (const char* peer : {"opencv", "torch"}) {
    EXPECT_THAT(resize({.scale = 1.1, .filter = "linear", .like = peer})(ramp), PixelsAre(0, 60, 120, 180));
  }
}

TEST(Resize, RefusesWhatIsAmbiguousOrOutOfReach) {
  const Image image = grey({1, 2});
  EXPECT_THAT(refusal("resize(256)", image), HasSubstr("width=, height=, shorter= or scale="));
  EXPECT_THAT(refusal("resize", image), HasSubstr("in one way"));
  EXPECT_THAT(refusal("resize(2, 2, scale=2)", image), HasSubstr("in one way"));
  EXPECT_THAT(refusal("resize(2, 2, width=2)", image), HasSubstr("width is given twice"));
  EXPECT_THAT(refusal("resize(width=2, fit=cover)", image), HasSubstr("both a width and a height"));
  EXPECT_THAT(refusal("resize(2, 2, linear, a=-0.5)", image), HasSubstr("a goes with filter=cubic"));
  EXPECT_THAT(refusal("resize(2, 2, a=0.5)", image), HasSubstr("from -1 to 0"));
  EXPECT_THAT(refusal("resize(2, 2, like=pillow, antialias=false)", image), HasSubstr("always antialiases"));
  EXPECT_THAT(refusal("resize(2, 2, like=opencv, antialias=true)", image), HasSubstr("filter=area"));
  EXPECT_THAT(refusal("resize(2, 2, lanczos, like=torch)", image), HasSubstr("like=torch takes"));
  EXPECT_THAT(refusal("resize(2, 2)", row_of(Format::grayi32, {1})), HasSubstr("filter=nearest"));
  EXPECT_THAT(refusal("resize(4194305, 1)", image), HasSubstr("4,194,304 a side"));
  EXPECT_THAT(refusal("resize(scale=1e30)", image), HasSubstr("4,194,304 a side"));
  EXPECT_THAT(refusal("testcard(4194305, 1) | resize(2, 2)", {}), HasSubstr("4194305x1 is too large"));
}

TEST(Letterbox, AnOddSparePixelGoesRightOrBelow) {
  EXPECT_THAT(letterbox_placement(10, 7, 4, 4), FieldsAre(0, 0, 4, 3, 0.4, 3.0 / 7));
  EXPECT_THAT(letterbox_placement(1920, 1080, 640, 640), FieldsAre(0, 140, 640, 360, 1.0 / 3, 1.0 / 3));
  EXPECT_THAT(letterbox_placement(3, 2, 8, 8, false), FieldsAre(2, 3, 3, 2, 1, 1));
  EXPECT_THAT(run("letterbox(4, 1)", grey({9})), PixelsAre(0, 9, 0, 0));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { letterbox_placement(0, 1, 2, 2); }),
              HasSubstr("at least 1"));
}

TEST(Letterbox, HoldsTheResizedImageWhereItsPlacementSays) {
  for (const Method& method : methods) {
    for (const auto& [width, height] : {std::pair(50, 21), {7, 12}, {90, 1}, {17, 16}}) {
      const Image image = noise({width, height, Format::grayf32});
      const Placement box = letterbox_placement(width, height, 17, 16);
      const Numbers content = resized(method, image, box.width, box.height);
      Numbers expected(17UL * 16, 0.25);
      for (int i = 0; i < count(content); ++i)
        expected[(box.y + i / box.width) * 17 + box.x + i % box.width] = content[i];
      const std::string text = fmt::format("letterbox(17, 16, {}, fill=0.25)", method.text());
      EXPECT_TRUE(is_accurate(run(text, image), expected)) << text << " from " << width;
    }
  }
}

TEST(Letterbox, PaddingComesBeforeNormalising) {
  EXPECT_THAT(run("letterbox(2, 1) | normalize(0.485, 0.229)", grey({255})),
              PixelsNear({2.2489, -2.1179}, 1e-4));
}

TEST(Letterbox, AColourFillIsOpaqueAndNoFillIsTransparent) {
  EXPECT_THAT(run("letterbox(2, 1, fill=114/255)", rgba({1, 2, 3, 4})),
              PixelsAre(1, 2, 3, 4, 114, 114, 114, 255));
  EXPECT_THAT(run("letterbox(2, 1)", rgba({1, 2, 3, 4})), PixelsAre(1, 2, 3, 4, 0, 0, 0, 0));
  EXPECT_THAT(refusal("letterbox(2, 1, fill=114)", grey({1})), HasSubstr("114/255"));
}

TEST(Resize, TheFunctionsPassOnTheirOptions) {
  EXPECT_THAT(resize(4, 1, {.filter = "linear", .antialias = false})(grey({0, 100})),
              PixelsAre(0, 25, 75, 100));
  EXPECT_THAT(resize({.shorter = 1, .filter = "nearest", .round = "down"})(grey({5, 6})), PixelsAre(5, 6));
  EXPECT_THAT(letterbox(3, 1, {.enlarge = false, .fill = 1})(grey({7})), PixelsAre(255, 7, 255));
}

TEST(Resize, GivesTheSamePixelsWhenOnlyACropOfThemIsMade) {
  for (const char* method :
       {"linear", "lanczos", "area", "cubic, like=pillow", "area, like=opencv", "cubic, like=torch"}) {
    for (const Format& format : {Format::rgb24, Format::grayf32}) {
      const Image input = noise({83, 47, format});
      const std::string text = fmt::format("resize(31, 60, {})", method);
      const Image whole = run(text, input);
      for (const char* crop :
           {"crop(5, 17, 20, 9)", "crop(30, 0, 1, 60)", "center_crop(9) | crop(1, 2, 3, 4)"})
        EXPECT_EQ(bytes_of(run(text + " | " + crop, input)), bytes_of(run(crop, whole)))
            << text << " | " << crop;
    }
  }
}

}  // namespace
}  // namespace pf::test
