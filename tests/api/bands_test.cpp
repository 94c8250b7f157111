// Chains of kernels that the CPU takes a band at a time.
#include <gmock/gmock.h>

#include <atomic>

#include "runtime/executor.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

constexpr const char* two_kernels = "gray | median(3) | sobel";

int launches_of(Case run, const RunOptions& options) {
  std::atomic<int> launches = 0;
  const Pipeline pipeline = Pipeline::parse(run.text);
  const ConstView input = placed(run.input, run.input.bytes.data(), Device::cpu());
  for_each_launch(api::plans_of(pipeline), input, placed(run.output, run.output.bytes.data(), Device::cpu()),
                  options, api::Purpose::run, [&](const api::Launch& /*launch*/) { ++launches; });
  return launches;
}

void expect_bands(const Case& run, const RunOptions& options) {
  EXPECT_GT(launches_of(run, options), 3) << run.text;
  EXPECT_TRUE(equals_reference(run, Memory::pageable, Memory::pageable, options)) << run.text;
}

TEST(Bands, ChangeNoBitOfAnImageOrABatch) {
  expect_bands(make_case(two_kernels, {1001, 640, Format::rgb24}, Format::gray8),
               {.device = Device::cpu(), .threads = 1});
  expect_bands(make_case(two_kernels, {400, 330, Format::rgb24, 9}, Format::gray8),
               {.device = Device::cpu(), .threads = 2});
}

TEST(Bands, ChangeNoBitOfARegion) {
  expect_bands(make_case(two_kernels, {1001, 640, Format::rgb24}, Format::gray8),
               {.device = Device::cpu(), .threads = 1, .region = Box{3, 21, 990, 611}});
}

TEST(Bands, AreNotForSmallImagesNorWhereEachNeedsMostRows) {
  EXPECT_EQ(launches_of(make_case(two_kernels, {300, 200, Format::rgb24}, Format::gray8), {.threads = 1}), 2);
  const Case far = make_case("gaussian(1) | rotate(45)", {1001, 640, Format::gray8}, Format::gray8);
  EXPECT_EQ(launches_of(far, {.threads = 1}), 2);
}

}  // namespace
}  // namespace pf::test
