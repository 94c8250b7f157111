// Jobs that are large enough to be shared out, and what the caller's thread may not change.
#include <gmock/gmock.h>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <span>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "base/worker_pool.hpp"
#include "support/effort.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

/// As on a machine of eight cores, whatever this one has.
void with_eight_threads(const auto& test) {
  const int cores = pretend_cores(8);
  test();
  pretend_cores(cores);
}

std::string explain(const Case& run, int threads = 0) {
  return Pipeline::parse(run.text).explain(run.input.layout, run.output.layout, {.threads = threads});
}

std::string explain(const std::string& text, const View& view, int threads = 0) {
  return Pipeline::parse(text).explain(view, view, {.threads = threads});
}

TEST(Threads, ShareReductionsAndTheImagesOfTheirBands) {
  with_eight_threads([] {
    for (const char* text : {"stddev", "clahe(2, 2)", "box(3) | equalize | flip(when=random(0, 1) < 0.5)"}) {
      for (const Shape& shape :
           {Shape{600, 301, Format::gray8}, Shape{200, 150, Format::gray8, is_sanitized() ? 3 : 150}})
        EXPECT_TRUE(equals_reference(make_case(text, shape, Pipeline::parse(text).output_shape(shape).format),
                                     Device::cpu(), 2 + shape.width / 200));
    }
  });
}

TEST(Threads, TheirNumberChangesNoBit) {
  with_eight_threads([] {
    for (const Case& run :
         {make_case("gamma(2.2)", {701, 301, Format::bgr24, 2}, Format::rgba),
          make_case("gamma(2.2) | pyrdown(border=wrap)", {1401, 153, Format::rgb24}, Format::rgb48)}) {
      ASSERT_THAT(explain(run), HasSubstr(" 8 threads"));
      for (const int threads : {0, 1, 2, 3, 100}) EXPECT_TRUE(equals_reference(run, Device::cpu(), threads));
    }
  });
}

TEST(Threads, TilesOfAGeneratorKnowWhereTheyAre) {
  with_eight_threads([] {
    for (const auto& [text, shape] :
         {std::pair{"testcard(40000, 3)", Shape{40'000, 3}}, {"testcard(500, 300)", {500, 300}}}) {
      std::mt19937 random(shape.width);
      const Case run{.text = text, .input = {}, .output = random_canvas(shape, random)};
      ASSERT_THAT(explain(run), HasSubstr(" threads"));
      EXPECT_TRUE(equals_reference(run, Device::cpu()));
    }
  });
}

TEST(Threads, ShareOneColumnAndOneRow) {
  with_eight_threads([] {
    for (const char* text : {"invert", "separable([0.25, 0.5, 0.25])"}) {
      for (const Shape& shape : {Shape{1, 2'097'121, Format::gray8}, Shape{2'097'121, 1, Format::gray8}}) {
        const Case run = make_case(text, shape, Format::gray8, 2);
        EXPECT_THAT(explain(run), HasSubstr(" threads"));
        EXPECT_TRUE(equals_reference(run, Device::cpu()));
      }
    }
  });
}

TEST(Threads, SmallImagesGetOneAndTheCallersLimitHolds) {
  with_eight_threads([] {
    EXPECT_THAT(explain("invert", {.width = 128, .height = 128}), HasSubstr(" 1 thread,"));
    EXPECT_THAT(explain("invert", {.width = 3840, .height = 2160}), HasSubstr(" 8 threads,"));
    EXPECT_THAT(explain("invert", {.width = 3840, .height = 2160}, 3), HasSubstr(" 3 threads,"));
  });
}

TEST(Threads, DenseImagesRunAsOneRow) {
  EXPECT_THAT(explain("invert", {.width = 10, .height = 20, .batch = 3}), HasSubstr("tiles of 600x1 "));
  EXPECT_THAT(explain("invert", {.width = 10, .height = 20, .pitch = 32}), HasSubstr("tiles of 10x20 "));
}

TEST(Threads, TheCallersFloatModeChangesNoBitAndStays) {
  constexpr float denormal = 0x1p-140F;
  std::vector<float> pixels(1 << 21, denormal);
  pixels.back() = 1.0F;
  const View view{.data = pixels.data(), .width = 2048, .height = 1024, .format = Format::grayf32};
  const Pipeline third = Pipeline::parse("normalize(0, 3)");
  Image expected = third(view, {.device = Device::reference()});
  ASSERT_GT(*static_cast<const float*>(expected.data()), 0);

  std::fenv_t saved;
  std::fegetenv(&saved);
  std::fesetround(FE_UPWARD);
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040U);  // Flush to zero, and take denormals for zero.
#endif
  // A new thread starts in this mode.
  with_eight_threads([&] { third.run(view, view); });
  const int rounding = std::fegetround();
  std::fesetenv(&saved);

  EXPECT_EQ(rounding, FE_UPWARD);
  EXPECT_TRUE(
      std::ranges::equal(pixels, std::span(static_cast<const float*>(expected.data()), pixels.size())));
}

/// Whether inverting many zeros makes every one of them 255.
bool inverts_all() {
  std::vector<std::uint8_t> pixels(1 << 22);
  const View view{.data = pixels.data(), .width = 2048, .height = 2048, .format = Format::gray8};
  Pipeline::parse("invert").run(view, view);
  return std::ranges::count(pixels, 255) == std::ssize(pixels);
}

TEST(Threads, AForkedChildCanRun) {
  ASSERT_TRUE(inverts_all());
  EXPECT_EXIT(std::_Exit(inverts_all() ? 0 : 1), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace pf::test
