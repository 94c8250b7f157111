// Chains of kernels that the CPU takes a band at a time.
#include <gmock/gmock.h>

#include "api/internal.hpp"
#include "base/worker_pool.hpp"
#include "measure/scheduled_run.hpp"
#include "support/dice.hpp"
#include "support/pixels.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

constexpr const char* two_kernels = "gray | median(3) | sobel";
constexpr const char* four_kernels = "median(3) | gaussian(1) | median(3) | box(3)";

std::size_t tiles_of(const Pipeline& pipeline, const runtime::Call& call) {
  return measure::ScheduledRun(api::runner_of(pipeline), call, Device::cpu())
      .schedule()
      .phases.back()
      .tiles.size();
}

std::size_t tiles_of(Case run, const RunOptions& options) {
  const View output = placed(run.output, run.output.bytes.data(), Device::cpu());
  const ConstView input = run.in_place ? output : placed(run.input, run.input.bytes.data(), Device::cpu());
  return tiles_of(Pipeline::parse(run.text), {input, output, options});
}

void expect_bands(const Case& run, const RunOptions& options) {
  EXPECT_GT(tiles_of(run, options), 1) << run.text;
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

TEST(Bands, ChangeNoBitInPlace) {
  const int cores = pretend_cores(2);
  std::mt19937 random(5);
  Dice dice(random);
  for (const int threads : {1, 2}) {
    Case run = make_case(four_kernels, {dice.between(900, 1000), dice.between(1200, 1300), Format::gray8},
                         Format::gray8);
    run.output = run.input;
    run.in_place = true;
    expect_bands(run, {.device = Device::cpu(), .threads = threads});
  }
  pretend_cores(cores);
}

TEST(Bands, ChangeNoBitOfSeveralOutputsOfSeveralSizes) {
  const Pipeline pipeline = Pipeline::parse(
      "clean = in | median(3) | gaussian(1); out small = clean | pyrdown; out edges = clean | sobel; "
      "clean | median(3)");
  const Image input = noise({1001, 803, Format::gray8});
  const std::vector<Named<Image>> expected = pipeline.all_outputs(input, {.device = Device::reference()});
  std::vector<Named<Image>> actual = pipeline.all_outputs(input, {.threads = 1});
  for (std::size_t i = 0; i < expected.size(); ++i)
    EXPECT_TRUE(bytes_of(actual[i].value) == bytes_of(expected[i].value)) << expected[i].name;

  const RunOptions options{.threads = 1, .outputs = {{"small", actual[0].value}, {"edges", actual[1].value}}};
  EXPECT_GT(tiles_of(pipeline, {ConstView(input), actual[2].value, options}), 1);
}

TEST(Bands, AreNotForSmallImagesNorWhereEachNeedsMostRows) {
  EXPECT_EQ(tiles_of(make_case(two_kernels, {300, 200, Format::rgb24}, Format::gray8), {.threads = 1}), 1);
  const Case far = make_case("gaussian(1) | rotate(45)", {1001, 640, Format::gray8}, Format::gray8);
  EXPECT_EQ(tiles_of(far, {.threads = 1}), 1);
}

}  // namespace
}  // namespace pf::test
