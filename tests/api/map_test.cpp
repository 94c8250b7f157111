// Pixel code as a C++ function.
#include "pixfuse/map.hpp"

#include <array>
#include <cmath>
#include <optional>
#include <thread>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

template <class T>
concept CanBeTested = requires(T value) { value ? 1 : 2; };
static_assert(!CanBeTested<Pixel> && !CanBeTested<Condition> && !std::is_assignable_v<Pixel, int>);

std::string refusal_of(const std::function<Pixel(Pixel)>& function) {
  return error_of(Error::Kind::pipeline, [&] { map(function)(rgb({1, 2, 3})); });
}

TEST(Lambda, ServesAnyNumberOfChannelsAndJoinsOtherOps) {
  const Pipeline negative = map([](const Pixel& p) { return 1 - p; });
  EXPECT_EQ(negative.text(), "map(1.0 - p)");
  EXPECT_THAT(negative(grey({0, 55})), PixelsAre(255, 200));
  EXPECT_THAT((swizzle("bgr") | negative | negative | invert())(rgb({1, 2, 3})), PixelsAre(252, 253, 254));
}

TEST(Lambda, ItsResultSetsTheChannels) {
  const Image in = rgb({10, 20, 30});
  EXPECT_THAT(map([](const Pixel& p) { return p.g(); })(in), PixelsAre(20));
  EXPECT_THAT(map([](const Pixel& p) { return Pixel{p[2], p.r() + p.g(), 0}; })(in), PixelsAre(30, 30, 0));
  EXPECT_THAT(map([](const Pixel& p) { return Pixel{(p * 2).swizzle("bgr"), 1}; })(in),
              PixelsAre(60, 40, 20, 255));
  EXPECT_THAT(map([](const Pixel& p) { return dot(p, {1, 2, 3}); })(in), PixelsAre(140));
}

TEST(Lambda, KeepsTheOrderOfOperationsAndEveryConstant) {
  const Pipeline formula =
      map([](const Pixel& p) { return -(-p - (p - -2)) / (p * (1 / p)) * Pixel(-3).r(); });
  EXPECT_THAT(formula(floats({4})), PixelsAre(-30));
  for (const float number : {0.1F, 0x1p-149F, 3e38F, 16777216.0F, -INFINITY, NAN}) {
    EXPECT_THAT(map([&](const Pixel&) { return Pixel(number).r(); })(floats({0})), PixelsAre(number));
  }
}

TEST(Lambda, HasTheFunctionsOfGlsl) {
  const Pipeline formula = map([](const Pixel& p) {
    return pow(p, 2.2) + pow(2, p) + atan(p, 2) + min(0.3, p) + mix(1, 3, p) + Pixel::call("sinh", {p});
  });
  Numbers expected{0.125, 0.5, 0.75};
  const Image in = row_of(Format::rgbf32, expected);
  for (double& v : expected)
    v = std::pow(v, 2.2) + std::exp2(v) + std::atan2(v, 2) + std::min(0.3, v) + 1 + 2 * v + std::sinh(v);
  EXPECT_THAT(formula(in), PixelsNear(expected, 2e-6));
}

TEST(Lambda, SelectsChannelByChannel) {
  const Image in = rgb({10, 100, 200});
  const auto kept = [&](const std::function<Condition(Pixel)>& test) {
    return map([&](const Pixel& p) { return select(test(p), p, 0); })(in);
  };
  EXPECT_THAT(kept([](const Pixel& p) { return p > 0.1 && p <= 0.5; }), PixelsAre(0, 100, 0));
  EXPECT_THAT(kept([](const Pixel& p) { return p == p.r() || !(p < 0.5); }), PixelsAre(10, 0, 200));
  EXPECT_THAT(kept([](const Pixel& p) { return p.b() >= 0.5 && p != p.g(); }), PixelsAre(10, 0, 200));
  EXPECT_THAT(kept([](const Pixel& p) { return any(p > 0.5) && all(p.r() > 0); }), PixelsAre(10, 100, 200));
  EXPECT_THAT(kept([](const Pixel& p) { return all(p > 0.5); }), PixelsAre(0, 0, 0));
}

TEST(Lambda, ReadsItsPositionAndOtherPixels) {
  const Image in = floats({1, 2, 8});
  EXPECT_THAT(map([](const Pixel& p) { return p.at(1, 0) - p.at(-1, 0); })(in), PixelsAre(0, 7, 0));
  EXPECT_THAT(map([](const Pixel& p) { return p.sample({1.5, 0}); })(in), PixelsAre(5, 5, 5));
  EXPECT_THAT(map([](const Pixel&) { return dot(Pixel::position() + Pixel::image_size(), {1, 10}); })(in),
              PixelsAre(13, 14, 15));
}

TEST(Lambda, DeclaresItsParamsAndInputsAndSurvivesAsText) {
  const Pipeline traced = map([](const Pixel& p) {
    const Pixel gain = param("gain", 2);
    const Pixel sum = p * param("tint", {1, 2, 3}) + Pixel::input("glow");
    return gain * sum + param("gain", 2) * sum * param("twice", false);
  });
  const Image glow = grey({1});
  for (const Pipeline& pipeline : {traced, Pipeline::parse(traced.text())}) {
    EXPECT_THAT(pipeline(rgb({5, 5, 5}), {.inputs = {{"glow", glow}}}), PixelsAre(12, 22, 32));
    EXPECT_THAT(
        pipeline(rgb({5, 5, 5}), {.params = {{"gain", 3}, {"twice", true}}, .inputs = {{"glow", glow}}}),
        PixelsAre(36, 66, 96));
  }
}

TEST(Lambda, WritesWhatItReusesOnceAndTakesLongLoops) {
  const auto repeated = [](int rounds, Pixel (*round)(const Pixel&)) {
    return map([=](Pixel p) {
      for (int i = 0; i < rounds; ++i) p = round(p);
      return p;
    });
  };
  EXPECT_THAT(repeated(100, [](const Pixel& p) { return p + p; })(floats({1})), PixelsAre(0x1p100));
  EXPECT_THAT(repeated(2000, [](const Pixel& p) { return p + 1; })(floats({1})), PixelsAre(2001));
  Pixel deep = 0;  // Too deep for a recursive destructor.
  for (int i = 0; i < 300'000; ++i) deep = -deep;
}

TEST(Lambda, ThreadsMayShareValues) {
  const Pixel shared = sqrt(Pixel(4));
  std::array<std::jthread, 4> threads;
  for (int i = 0; std::jthread & thread : threads) {
    thread = std::jthread([&shared, n = i++] {
      EXPECT_THAT(map([&](const Pixel& p) { return p * shared + n; })(floats({3})), PixelsAre(6 + n));
    });
  }
}

TEST(Lambda, MistakesAreNamed) {
  std::optional<Pixel> escaped;
  map([&](const Pixel& p) { return escaped.emplace(p * 2); });
  EXPECT_THAT(refusal_of([&](const Pixel& p) { return p + escaped.value(); }),
              HasSubstr("the pixel of another map"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return (p * 2).at(1, 0); }), HasSubstr("call at first"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p.a(); }), HasSubstr("map(p.a)"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p[4]; }), HasSubstr("0 to 3, not 4"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p.swizzle("r)"); }), HasSubstr("not 'r)'"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return Pixel{p, p}; }), HasSubstr("vec(p, p)"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p * param("x", 1); }), HasSubstr("its own 'x'"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p * param("k", 1) * param("k", 2); }), HasSubstr("'k'"));
  EXPECT_THAT(refusal_of([](const Pixel& p) { return p * Argument("mask"); }), HasSubstr("Pixel::input"));
  EXPECT_THAT(refusal_of(nullptr), HasSubstr("empty function"));
}

}  // namespace
}  // namespace pf::test
