// A process that sees ever more pipelines, sizes and lists of numbers does not grow.
#include <gmock/gmock.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "support/pixels.hpp"

namespace pf::test {
namespace {

class Growth : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("PIXFUSE_SANITIZED") != nullptr) GTEST_SKIP() << "a sanitizer has a heap of its own";
  }

  /// Of the heap, over the second half of so many steps.
  static std::ptrdiff_t bytes_over(int steps, const std::function<void(int)>& step) {
    const auto heap = [] { return static_cast<std::ptrdiff_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    for (int i = 0; i < steps / 2; ++i) step(i);
    const std::ptrdiff_t before = heap();
    for (int i = steps / 2; i < steps; ++i) step(i);
    return heap() - before;
  }

  const Image input_ = noise({200, 100, Format::gray8});
};

TEST_F(Growth, NoneWithPipelines) {
  const auto growth_from = [&](double first) {
    return bytes_over(
        2000, [&](int i) { std::ignore = (gamma(first + i * 1e-3) | resize(8 + i % 50, 8))(input_); });
  };
  // A leak shows both times. What a thread keeps from its first turn, which may come late, shows once.
  EXPECT_LT(std::min(growth_from(1), growth_from(3)), 100'000);
}

TEST_F(Growth, NoneWithSizes) {
  const Pipeline pipeline = median(3) | resize(16, 16);
  EXPECT_LT(
      bytes_over(8000,
                 [&](int i) { std::ignore = pipeline(input_.view().crop(0, 0, 100 + i % 89, 3 + i % 97)); }),
      500'000);
}

TEST_F(Growth, NoneWithTheLengthsOfAList) {
  const Pipeline pipeline = Pipeline::parse("param t = [1]; separable(t)");
  const auto run = [&](int i) {
    std::ignore = pipeline(input_.view().crop(0, 0, 8, 2), {.params = {{"t", std::vector(2 * i + 1, 0.5)}}});
  };
  EXPECT_LT(bytes_over(1000, run), 8'000'000);
}

}  // namespace
}  // namespace pf::test
