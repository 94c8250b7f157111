// The step budget of runs that wait.
#include <climits>
#include <thread>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(StepBudget, ARunThatWaitsThrowsAndSaysHowToRaiseIt) {
  const Pipeline pipeline = Pipeline::parse("map { float n = 0.0; while (n < p) n += 1.0; return n; }");
  for (const Device device : {Device::reference(), Device::cpu()}) {
    const Status status;
    const auto count_to = [&](double n, int max_steps) {
      return pipeline(floats({2, n, 3}), {.device = device, .status = status, .max_steps = max_steps});
    };
    EXPECT_THAT(error_of(Error::Kind::run, [&] { count_to(2000, 1000); }),
                AllOf(HasSubstr("budget of 1,000 loop steps"), HasSubstr("raise max_steps")));
    EXPECT_THAT(count_to(900, 1000), PixelsAre(2, 900, 3));
    EXPECT_THAT(count_to(2000, 3000), PixelsAre(2, 2000, 3));
    EXPECT_NO_THROW(status.check());
  }
}

TEST(StepBudget, CountsOnlyThePixelsOfARegion) {
  const Pipeline pipeline = Pipeline::parse("map { float n = 0.0; while (n < p) n += 1.0; return n; }");
  Image output = floats({0, 0, 0});
  pipeline.run(floats({2, 3, 1e30}), output, {.region = Box{0, 0, 2, 1}, .max_steps = 100});
  EXPECT_THAT(output, PixelsAre(2, 3, 0));
}

TEST(StepBudget, MustBePositive) {
  EXPECT_THAT(refusal("invert", grey({1}), {.max_steps = 0}), HasSubstr("max_steps is 0"));
}

TEST(Interruption, EndsALongRunOnEveryHostDeviceAndAsksOnlyTheCallersThread) {
  const Pipeline slow = Pipeline::parse(
      "generate(4000, 4000) { float n = x; for (int i = 0; i < 100000; i++) n = sin(n); return n; }");
  for (const Device device : {Device::cpu(), Device::reference()}) {
    int asked = 0;
    const auto interrupt = [&, caller = std::this_thread::get_id()] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return ++asked == 2;
    };
    EXPECT_THAT(error_of(Error::Kind::run, [&] { slow({}, {.device = device, .interrupt = interrupt}); }),
                testing::HasSubstr("interrupted"));
    EXPECT_EQ(asked, 2);
  }
}

TEST(Interruption, EndsALoopInOnePixelOnWhicheverThreadHasIt) {
  const Pipeline endless = Pipeline::parse(
      "param row = 0; generate(256, 256) { float n = 0.0; while (x == 0 && y == int(row) && n < 2.0) n = "
      "sin(n); return n; }");
  for (const int row : {0, 20, 130, 255}) {
    const RunOptions options{
        .params = {{"row", row}}, .max_steps = INT_MAX, .interrupt = [] { return true; }};
    EXPECT_THAT(error_of(Error::Kind::run, [&] { endless({}, options); }), HasSubstr("interrupted"));
  }
}

}  // namespace
}  // namespace pf::test
