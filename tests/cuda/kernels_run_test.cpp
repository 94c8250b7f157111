// Generated kernels give the reference's bits, and leave every guard byte alone.
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>

#include "cuda/on_gpu.hpp"

namespace pf::test {
namespace {

constexpr const char* matrix = "matrix(1.57, 0.09, -0.19, -0.34, 1.58, -1.68, -1.01, -1.78, 2.40)";

class Kernels : public OnGpu {
 protected:
  /// A height at which rows of `width` get the kernel meant for large images.
  static int large_height(int width) { return (is_shim() ? 3'000 : 1'200'000) / width + 1; }
};

std::string ramp_taps(int count) {
  std::vector<int> taps(count);
  std::iota(taps.begin(), taps.end(), 1);
  return fmt::format("[{}] / {}", fmt::join(taps, ","), count * (count + 1) / 2);
}

TEST_F(Kernels, RandomPipelinesEqualTheReference) {
  expect_all_equal(random_cases(), [](int seed) { return random_case(seed, 300); });
}

TEST_F(Kernels, RandomArraysEqualTheReference) {
  expect_all_equal(random_cases() / 3, [](int seed) { return random_array_case(seed); });
}

TEST_F(Kernels, LargePointwiseKernelsHandleEveryPixelSizeAndAlignment) {
  const std::vector<std::pair<const char*, const char*>> formats{
      {"bgr24", "bgr24"},          {"rgba", "gray"},
      {"rgbf32", "bgra"},          {"gray", "gray16"},
      {"rgb48", "f16 rgb planar"}, {"u8 rgb planar", "rgbaf32"},
      {"ya8", "bf16 ya"},          {"grayf32", "rgb24"}};
  expect_all_equal(static_cast<int>(formats.size()) * 4, [&](int i) {
    const Format from = Format::parse(formats[i / 4].first);
    const Format to = Format::parse(formats[i / 4].second);
    const int width = 1031 + 37 * i;
    return make_case(to.channels() < 3 ? "gray | invert" : "invert", {width, large_height(width), from}, to,
                     std::array{1, 2, 4, 16}[i % 4]);
  });
}

TEST_F(Kernels, SpansEndAnywhereInAChunk) {
  expect_all_equal(36, [](int i) {
    const int width = i < 18 ? i + 1 : 485 + i;
    return make_case(matrix, {width, std::min(large_height(width), 70'000), Format::bgr24}, Format::bgr24, 1);
  });
}

TEST_F(Kernels, InPlaceEqualsOutOfPlace) {
  expect_all_equal(4, [](int i) {
    Case run = make_case(i < 2 ? matrix : "separable([1, 2, 1] / 4)",
                         {1021, large_height(1021), Format::bgr24}, Format::bgr24, i % 2 == 0 ? 1 : 16);
    run.output = run.input;
    run.in_place = true;
    return run;
  });
}

TEST_F(Kernels, FiltersHandleEveryBorderAtEverySize) {
  constexpr std::array borders{"reflect101", "replicate", "reflect", "wrap", "constant, fill=0.25"};
  constexpr std::array<std::pair<int, int>, 8> sizes{
      {{1, 1}, {2, 3}, {3, 2}, {119, 5}, {121, 4}, {248, 9}, {253, 6}, {500, 41}}};
  expect_all_equal(borders.size() * sizes.size(), [&](int i) {
    const auto [width, height] = sizes.at(i % sizes.size());
    return make_case(fmt::format("pyrdown([1, 2, 4, 8, 16] / 31, border={})", borders.at(i / sizes.size())),
                     {width, height, Format::grayf32}, Format::grayf32, 4);
  });
}

TEST_F(Kernels, TheBenchmarkedFiltersEqualTheReferenceAtAnyAlignment) {
  std::vector<Case> cases;
  const int height = is_shim() ? 37 : 517;
  for (const int alignment : {1, 16}) {
    const std::string grade = std::string(matrix) + " | clamp | gamma(2.2) | gray | pyrdown";
    cases.push_back(make_case(grade, {1003, height, Format::rgb24}, Format::gray8, alignment));
    cases.push_back(make_case("separable([1, 4, 6, 4, 1] / 16)", {1003, height, Format::rgb24}, Format::rgb24,
                              alignment));
    cases.push_back(make_case("pyrdown", {1003, height, Format::grayf32}, Format::grayf32, alignment));
  }
  expect_all_equal(cases);
}

TEST_F(Kernels, TapsBeyondTheSizeOfKernelArgumentsAreUploaded) {
  expect_all_equal(
      {make_case(fmt::format("separable(x={})", ramp_taps(2500)), {40, 3, Format::gray8}, Format::grayf32)});
}

TEST_F(Kernels, EveryHalfAndEveryCodeConvertsAsOnTheReference) {
  expect_all_equal(3, [](int i) {
    const Format from{.type = std::array{SampleType::f16, SampleType::bf16, SampleType::u16}[i],
                      .order = "y"};
    Case run = make_case("invert(0) | to(f16) | invert(0) | clamp(-inf, inf)", {65'536, 1, from},
                         Format::grayf32, 2);
    for (int code = 0; code < 65'536; ++code)
      std::memcpy(&run.input.bytes[run.input.origin + 2L * code], &code, 2);
    return run;
  });
}

TEST_F(Kernels, HalvesStoredAtOddAddressesKeepTheirLowByte) {
  const Format halves = Format::parse("f16 ya");
  expect_all_equal(6, [&](int i) {
    return make_case("separable([-0.59], step=[4, 3])", {13 + i, 9, Format::grayf32}, halves, 1);
  });
}

TEST_F(Kernels, GridsPastTheirLimitTakeSeveralLaunches) {
  if (is_shim()) GTEST_SKIP() << "millions of fibers would take minutes";
  expect_all_equal({make_case("invert", {3, 2'097'121, Format::gray8}, Format::gray8, 4),
                    make_case("testcard(2, 600000)", {}, Format::rgb24),
                    make_case("separable([1, 2, 1] / 4)", {1, 9'000'000, Format::gray8}, Format::gray8),
                    make_case("pyrdown", {3, 3, Format::gray8, 70'000}, Format::gray8)});
}

}  // namespace
}  // namespace pf::test
