// The user's own device functions, beside the ops and the pixel code that do the same.
#include <fmt/core.h>

#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

class DeviceFunctions : public OnGpu {};

constexpr const char* graded = R"(
#include <cuda_runtime.h>
#define load(i) m[i]  // The kernel's own has to stay what it is.
static __device__ float dot(const float* m, float3 p) { return load(0) * p.x + load(1) * p.y + load(2) * p.z; }
__device__ float3 grade(const float3& p, const float m[9]) { return {dot(m, p), dot(m + 3, p), dot(m + 6, p)}; }
)";
constexpr std::array weights{0.7, 0.2, 0.1, -0.3, 1.2, 0.1, 0.0, 0.5, 0.5};

void expect_like(const Pipeline& own, const Pipeline& usual, const Image& input, double tolerance = 0) {
  const Image expected = usual(input, {.device = Device::reference()}), actual = own(input);
  EXPECT_EQ(actual.shape(), expected.shape());
  EXPECT_THAT(actual, PixelsNear(samples_of(expected), tolerance)) << own.text();
}

TEST_F(DeviceFunctions, AMatrixIsTheOpAndFusesWithPyrdown) {
  const Pipeline own = cuda_function(graded, "grade", {weights});
  expect_like(own, matrix(weights), noise({67, 9, Format::bgra, 2}), 1);
  const Image input = noise({200, 40, Format::rgbf32});
  expect_like(own | pyrdown(), matrix(weights) | pyrdown(), input, 1e-6);
  EXPECT_THAT((own | pyrdown()).explain(input, dense_view({100, 20, Format::rgbf32})),
              testing::HasSubstr("1 kernel,"));
}

TEST_F(DeviceFunctions, TakeCodesPositionsAndParams) {
  const Pipeline own = cuda_function(R"(
      __device__ void mark(uchar4& p, int x, int y, unsigned step, int2 position, int width, bool swaps) {
        if (swaps) p = {p.z, p.y, p.x, p.w};
        p.y = x * step + 10 * y + 100 * (position.x == width - 1);
      })",
                                     "mark", {param("step", 1), true});
  const Image input = image_of({2, 2, Format::rgb24}, {1, 0, 2, 3, 0, 4, 5, 0, 6, 7, 0, 8});
  EXPECT_THAT(own(input, {.params = {{"step", 3}}}), PixelsAre(2, 0, 1, 4, 103, 3, 6, 10, 5, 8, 113, 7));
}

TEST_F(DeviceFunctions, JoinWithEachOtherAndRunOnEachChannel) {
  const Pipeline halve = cuda_function("__device__ float f(float v) { return v / 2; }", "f");
  const Pipeline add =
      cuda_function("__device__ float f(float v, const float* k) { return v + k[1]; }", "f", {{0, 0.25}});
  expect_like(halve | add | halve, Pipeline::parse("map((p / 2 + 0.25) / 2)"),
              noise({9, 5, Format::of_channels(6, SampleType::f32)}));
}

TEST_F(DeviceFunctions, GiveWhatPixelCodeDoesAmongRandomOps) {
  const Pipeline own =
      cuda_function("__device__ float fold(float v) { return 2 * v > 1 ? 2 - 2 * v : 2 * v; }", "fold");
  const Pipeline usual = Pipeline::parse("map(2 * p > 1 ? 2 - 2 * p : 2 * p)");
  constexpr std::array ops{"",           "gaussian(1)", "flip",          "resize(31, 17)", "median(3)",
                           "rotate(20)", "equalize",    "map(at(1, 0))", "random_flip"};
  on_all_cores(random_cases() / 12, [&](int seed) {
    std::mt19937 random(seed);
    const Pipeline before = Pipeline::parse(ops.at(random() % ops.size()));
    const Pipeline after = Pipeline::parse(ops.at(random() % ops.size()));
    const Image input = noise({20 + seed % 50, 11 + seed % 23, Format::grayf32, 1 + seed % 3});
    const Image expected = (before | usual | after)(input, {.device = Device::reference(), .seed = 1});
    EXPECT_THAT((before | own | after)(input, {.seed = 1}), PixelsNear(samples_of(expected), 1e-5));
  });
}

}  // namespace
}  // namespace pf::test
