// Pipelines as C++ callers write, share and run them.
#include <atomic>
#include <cfenv>
#include <thread>

#include "support/pixels.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

TEST(Api, OpsJoinIntoAPipelineThatAllocatesItsResult) {
  const float m[9] = {0, 0, 1, 0, 1, 0, 1, 0, 0};
  const pf::Pipeline grade = pf::matrix(m) | pf::gray() | pf::pyrdown();
  const pf::Image small = grade(rgb({0, 0, 255, 0, 0, 255, 0, 0, 255}));
  EXPECT_EQ(small.shape(), (Shape{2, 1, Format::gray8}));
  EXPECT_THAT(small, PixelsAre(76, 76));
}

TEST(Api, RunsInPlaceOnTheCallersFrame) {
  std::vector<std::uint8_t> pixels{10, 100, 200, 99};
  const std::size_t pitch = pixels.size();
  void* const stream = nullptr;
  const pf::View frame{.data = pixels.data(),
                       .width = 1,
                       .height = 1,
                       .pitch = pitch,
                       .format = pf::Format::bgr24,
                       .device = pf::Device::cpu()};
  const pf::Pipeline balance = pf::matrix({2, 0, 0, 0, 1.5, 0, -1, 0, 1});
  balance.run(frame, frame, {.stream = stream});
  EXPECT_THAT(pixels, ElementsAre(0, 150, 255, 99));
}

TEST(Api, EachOpFunctionMeansWhatItsTextDoes) {
  const std::array mean{0.5F, 0.25F, 0.125F};
  const std::vector<std::pair<Pipeline, const char*>> pairs{
      {gray("bt709"), "gray(bt709)"},
      {invert() | invert(0.5), "invert | invert(0.5)"},
      {gamma(2.2), "gamma(2.2)"},
      {clamp() | clamp(0, 0.9) | clamp({}, 0.5), "clamp | clamp(0, 0.9) | clamp(max=0.5)"},
      {normalize(mean, std::vector{1, 2, -1}), "normalize([0.5, 0.25, 0.125], [1, 2, -1])"},
      {swizzle("0gr1"), "swizzle('0gr1')"},
      {to("f16", "planar"), "to(f16, planar)"},
      {to("u16", {}, "bgr", {.scale = false, .bits = 10}), "to(u16, bgr, scale=false, bits=10)"},
      {separable({0.25, 0.75}, {.step = {2, 1}, .border = "constant", .fill = 0.5}),
       "separable([0.25, 0.75], step=[2, 1], border=constant, fill=0.5)"},
      {separable({}, {.x = {-1, 1}}), "separable(x=[-1, 1])"},
      {pyrdown({0.5, 0.5}, {.border = "wrap"}), "pyrdown([0.5, 0.5], wrap)"},
      {Pipeline::op("Clamp", {{"", 0.25}, {"max", 0.75}}), "clamp(0.25, 0.75)"},
  };
  const Image input = noise({7, 5, Format::rgb24});
  for (const auto& [pipeline, text] : pairs) {
    EXPECT_EQ(pipeline.output_shape(input.shape()), run(text, input).shape()) << text;
    EXPECT_EQ(bytes_of(pipeline(input)), bytes_of(run(text, input))) << text;
  }
  EXPECT_EQ(bytes_of(testcard(9, 6)()), bytes_of(run("testcard(9, 6)")));
}

TEST(Api, ABadArgumentThrowsWhereThePipelineIsMade) {
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { gamma(-1); }), HasSubstr("g must be above 0"));
  EXPECT_THAT(error_of(Error::Kind::pipeline, [] { swizzle("q"); }), HasSubstr("the letters r, g, b"));
}

TEST(Api, APipelineHasAnInputOrAGenerator) {
  EXPECT_THAT(refusal("invert", {}), HasSubstr("needs an input image"));
  EXPECT_THAT(refusal("testcard(4, 4)", grey({1})), HasSubstr("takes no input"));
  EXPECT_EQ(testcard(4, 3).output_shape({.batch = 0}), (Shape{4, 3, Format::rgbf32}));
}

TEST(Api, CopiesOfAnImageSharePixelsUnlessAskedNotTo) {
  Image original = grey({0});
  const Image shared = original;
  const Image separate = Image::copy_of(original);
  invert().run(original, original);
  EXPECT_THAT(shared, PixelsAre(255));
  EXPECT_THAT(separate, PixelsAre(0));
}

TEST(Api, PrepareAndExplainCheckTheRunButTouchNoPixel) {
  const Pipeline pipeline = gray() | pyrdown();
  const View input{.width = 1920, .height = 1080, .format = Format::bgr24};
  const View output{.width = 960, .height = 540, .format = Format::gray8};
  pipeline.prepare(input, output);
  EXPECT_THAT(pipeline.explain(input, output), StartsWith("1920x1080 u8 bgr -> 960x540 u8 y on cpu\n"));
  EXPECT_THAT(error_of(Error::Kind::view, [&] { pipeline.prepare(input, input); }),
              HasSubstr("makes 960x540"));

  Image pixel = grey({1});
  invert().prepare(pixel, pixel);
  EXPECT_THAT(invert().explain(pixel, pixel), HasSubstr("1 kernel, 2 bytes moved"));
  EXPECT_THAT(pixel, PixelsAre(1));
}

TEST(Api, ANegativeThreadCountIsRefused) {
  EXPECT_THAT(refusal("", grey({1}), {.threads = -1}), HasSubstr("threads is -1"));
}

TEST(Api, TheCallersRoundingModeChangesNothingAndIsKept) {
  const char* const text = "gamma(2.2) | gray | separable([0.1, 0.2, 0.7])";
  const Image input = noise({33, 9, Format::rgbf32});
  const Image expected = run(text, input);
  std::fesetround(FE_UPWARD);
  const Image actual = run(text, input);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_EQ(bytes_of(actual), bytes_of(expected));
}

#ifdef __x86_64__
TEST(Api, DenormalsSurviveAThreadThatFlushesThem) {
  const Image input = floats({0x1p-140});
  const unsigned normal = _mm_getcsr();
  _mm_setcsr(normal | 0x8040U);
  const Image halved = run("separable(x=0.5)", input);
  _mm_setcsr(normal);
  EXPECT_THAT(halved, PixelsAre(0x1p-141));
}
#endif

TEST(Api, ThreadsShareAPipelineWithoutSharingItsParams) {
  const Pipeline box = Pipeline::parse("param t = 1; param top = 1; separable(x=t / sum(t)) | invert(top)");
  const Image input = grey({0, 100});
  std::atomic<int> right = 0;
  const auto work = [&](int taps, int top, const Numbers& blurred) {
    const RunOptions options{.params = {{"t", Numbers(taps, 1)}, {"top", top / 255.0}}};
    for (int i = 0; i < 200; ++i) {
      if (samples_of(box(input, options)) == Numbers{top - blurred[0], top - blurred[1]}) ++right;
    }
  };
  std::vector<std::jthread> threads;
  for (const int top : {100, 200, 255}) {
    threads.emplace_back(work, 3, top, Numbers{67, 33});
    threads.emplace_back(work, 5, top, Numbers{40, 60});
  }
  threads.clear();
  EXPECT_EQ(right, 1200);
}

TEST(Pipeline, ListsItsParamsWithTheirDeclaredValues) {
  const std::vector<NamedArgument> params =
      Pipeline::parse("param g = 3 / 2; param taps = [1]; param on = true; gamma(g)").params();
  std::vector<std::pair<std::string, Argument::Value>> listed;
  listed.reserve(params.size());
  for (const auto& [name, value] : params) listed.emplace_back(name, value.value());
  EXPECT_TRUE(listed == (decltype(listed){{"g", 1.5}, {"taps", std::vector{1.0}}, {"on", true}}));
}

}  // namespace
}  // namespace pf::test
