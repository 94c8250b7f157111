// How a GPU's runs report a loop that has used up its steps.
#include "cuda/driver/memory.hpp"
#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;

class Overruns : public OnGpu {
 protected:
  /// Takes n steps for one pixel, on device views.
  void count_to(double n, const std::optional<Status>& status) const {
    Image image = floats({2, n, 3}).to(gpu);
    pipeline.run(image, image, {.status = status, .max_steps = 100});
    cuda::wait(0, nullptr);
  }

  const Pipeline pipeline = Pipeline::parse("map { float n = 0.0; while (n < p) n += 1.0; return n; }");
};

TEST_F(Overruns, AStatusReportsOnceAndServesAgain) {
  const Status status;
  for (int round = 0; round < 2; ++round) {
    count_to(50, status);
    EXPECT_NO_THROW(status.check());
    count_to(1e30, status);
    EXPECT_THAT(error_of(Error::Kind::run, [&] { status.check(); }), HasSubstr("budget of 100 loop steps"));
    EXPECT_NO_THROW(status.check());
  }
}

TEST_F(Overruns, WithoutAStatusTheNextRunWaitOrCopyThrowsOnce) {
  Image other = floats({1}).to(gpu);
  const std::vector<std::function<void()>> nexts{[&] { invert().run(other, other); }, [&] { wait(gpu); },
                                                 [&] { std::ignore = other.to(Device::cpu()); }};
  for (const auto& next : nexts) {
    count_to(50, std::nullopt);
    EXPECT_NO_THROW(next());
    count_to(1e30, std::nullopt);
    EXPECT_THAT(error_of(Error::Kind::run, next),
                HasSubstr("in an earlier run on cuda:0, a pixel has used up its budget of 100 loop steps"));
    EXPECT_NO_THROW(next());
  }
}

TEST_F(Overruns, ThoseOfADroppedStatusEndAndReachNoOther) {
  Image endless = floats({1e30}).to(gpu);
  Image output(endless.shape(), gpu);
  for (int round = 0; round < 3; ++round) {
    pipeline.run(endless, output, {.status = Status(), .max_steps = 100});
    const Status next;
    count_to(50, next);
    EXPECT_NO_THROW(next.check());
  }
}

TEST_F(Overruns, ARunOnHostViewsThrows) {
  const RunOptions options{.device = gpu, .max_steps = 100};
  Image output = floats({7, 7});
  EXPECT_THAT(error_of(Error::Kind::run, [&] { pipeline.run(floats({2, 1e30}), output, options); }),
              HasSubstr("raise max_steps"));
  EXPECT_THAT(pipeline(floats({2, 50}), options), PixelsAre(2, 50));
}

}  // namespace
}  // namespace pf::test
