// Schedules, read as text. None of this needs a GPU, or touches a pixel.
#include "runtime/schedule.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <regex>

#include "runtime/runner.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using runtime::Policy;
using testing::HasSubstr;

constexpr Device gpu = Device::cuda();

/// A grey image at a made-up address.
View at(std::uintptr_t megabyte, int width, int height, Device device = {}) {
  return {std::bit_cast<void*>(megabyte << 20U), width, height, {}, Format::gray8, device};
}

/// Without the sizes of workspaces.
std::string scheduled(std::string_view text, const ConstView& input, const View& output, const Policy& policy,
                      const RunOptions& options = {}) {
  const runtime::Runner runner(text::parse(text, {}));
  const runtime::Request request =
      check_request(runner.plans(), {input, output, options}, policy.device, runtime::Purpose::inspect);
  const std::string printed = to_text(schedule(request.plans, request.operands, request.region, policy),
                                      request.plans, request.operands);
  return "\n" + std::regex_replace(printed, std::regex(", in .* bytes"), "");
}

TEST(Schedule, ADirectRunIsOneTile) {
  EXPECT_EQ(scheduled("invert", at(1, 64, 48, gpu), at(2, 64, 48, gpu), {.device = gpu}), R"(
phase
  tile 64x48 at (0, 0)
    launch kernel 1: 64x48 at (0, 0)
)");
}

TEST(Schedule, ARegionIsASmallerTileWhoseEarlierKernelsMakeItsHalo) {
  EXPECT_EQ(
      scheduled("median(3) | median(5)", at(1, 64, 48), at(2, 64, 48), {}, {.region = Box{10, 0, 20, 8}}), R"(
phase
  tile 20x8 at (10, 0)
    launch kernel 1: 24x10 at (8, 0)
    launch kernel 2: 20x8 at (10, 0)
)");
}

TEST(Schedule, HostViewsOnAGpuAreTilesWithCopies) {
  EXPECT_EQ(scheduled("median(3)", at(1, 64, 48), at(2, 64, 48), {.device = gpu, .slices = 2}), R"(
phase on 2 lanes
  tile 64x24 at (0, 0)
    copy input in: 64x25 at (0, 0)
    launch kernel 1: 64x24 at (0, 0)
    copy output out: 64x24 at (0, 0)
  tile 64x24 at (0, 24)
    copy input in: 64x25 at (0, 23)
    launch kernel 1: 64x24 at (0, 24)
    copy output out: 64x24 at (0, 24)
)");
}

TEST(Schedule, InPlaceOnlyAnInputThatIsReadElsewhereIsSetAside) {
  const View both = at(1, 64, 48);
  EXPECT_EQ(scheduled("invert", both, both, {}), R"(
phase
  tile 64x48 at (0, 0)
    launch kernel 1: 64x48 at (0, 0)
)");
  EXPECT_EQ(scheduled("median(3)", both, both, {}), R"(
phase
  tile 64x48 at (0, 0)
    copy input aside: 64x48 at (0, 0)
phase
  tile 64x48 at (0, 0)
    launch kernel 1: 64x48 at (0, 0)
)");
}

TEST(Schedule, AnInputThatIsReadBeforeAnyOutputIsWrittenStaysWhereItIs) {
  const View both = at(1, 64, 48);
  EXPECT_THAT(scheduled("median(3) | median(3)", both, both, {}), testing::Not(HasSubstr("copy")));
}

TEST(Schedule, SlicesInPlaceUploadTheirInputFirst) {
  const View both = at(1, 64, 48);
  EXPECT_EQ(scheduled("flip(vertical)", both, both, {.device = gpu, .slices = 2}), R"(
phase on 1 lane
  tile 64x48 at (0, 0)
    copy input aside: 64x48 at (0, 0)
phase on 2 lanes
  tile 64x24 at (0, 0)
    launch kernel 1: 64x24 at (0, 0)
    copy output out: 64x24 at (0, 0)
  tile 64x24 at (0, 24)
    launch kernel 1: 64x24 at (0, 24)
    copy output out: 64x24 at (0, 24)
)");
}

TEST(Schedule, BandsAreTilesOnALaneForEachThread) {
  const std::string text =
      scheduled("median(3) | median(3)", at(1, 8192, 1024), at(9, 8192, 1024), {.threads = 2});
  EXPECT_THAT(text, testing::StartsWith(R"(
phase on 2 lanes
  tile 8192x128 at (0, 0)
    launch kernel 1: 8192x129 at (0, 0)
    launch kernel 2: 8192x128 at (0, 0)
  tile 8192x128 at (0, 128)
    launch kernel 1: 8192x130 at (0, 127)
)"));
}

TEST(Schedule, IsKeptByShapesStridesAndOverlapsButNotAddresses) {
  const runtime::Runner runner(text::parse("param s = 1; gaussian(s)", {}));
  const auto schedule_of = [&](const View& input, const View& output) {
    return runner.schedule_for(check_request(runner.plans(), {ConstView(input), output, {}}, Device::cpu(),
                                             runtime::Purpose::inspect),
                               {});
  };
  const auto first = schedule_of(at(1, 64, 48), at(2, 64, 48));
  View padded = at(1, 64, 48);
  padded.pitch = 128;
  EXPECT_NE(schedule_of(padded, at(2, 64, 48)), first);
  EXPECT_NE(schedule_of(at(1, 64, 48), at(1, 64, 48)), first);
  EXPECT_NE(schedule_of(at(1, 64, 40), at(2, 64, 40)), first);
  EXPECT_EQ(schedule_of(at(3, 64, 48), at(4, 64, 48)), first);
}

TEST(Schedule, AKeptOneDoesNotServeNumbersThatMoveItsBoxes) {
  const Pipeline pipeline = Pipeline::parse("param x = 0; median(3) | warp_affine([1, 0, x, 0, 1, 0])");
  const Image input = noise({64, 48, Format::gray8});
  for (const int x : {0, 20, -9, 20}) {
    const Image whole = pipeline(input, {.device = Device::reference(), .params = {{"x", x}}});
    Image part = Image::copy_of(whole);
    pipeline.run(input, part, {.params = {{"x", x}}, .region = Box{24, 8, 16, 8}});
    EXPECT_EQ(bytes_of(part), bytes_of(whole)) << x;
  }
}

}  // namespace
}  // namespace pf::test
