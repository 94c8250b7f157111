// Sides past 16 bits and offsets past 32, in each kind of kernel on the host.
#include "support/large.hpp"
#include "api/internal.hpp"

#include <array>
#include <cstdlib>
#include <string_view>

#include "base/views.hpp"

namespace pf::test {
namespace {

void expect_right(const auto& probes_for, int width, int height) {
  Image input = probe_bytes(width, height);
  Image output(width, height, Format::gray8);
  for (const Probe& probe : probes_for(width, height)) {
    Pipeline::parse(probe.text).run(as_view(probe.input, input), as_view(probe.output, output));
    EXPECT_TRUE(follows_formula(probe, output));
  }
}

bool inverts_two_gibibytes(Device device) {
  constexpr int side = 46'341;
  const std::unique_ptr<void, decltype(&std::free)> zeros(std::calloc(side, side), std::free);
  const View view{zeros.get(), side, side, {}, Format::gray8};
  invert().run(view, view, {.device = device});
  const std::string row(side, '\xFF');
  for (std::size_t y = 0; y < side; ++y) {
    if (std::string_view(static_cast<const char*>(view.data) + y * side, side) != row) return false;
  }
  return true;
}

TEST(Large, ASideMayPassSixteenBits) {
  expect_right(probes, 66'000, 6);
  expect_right(probes, 6, 66'000);
}

TEST(Large, RowsMayLieGibibytesApart) {
  constexpr int width = 288, height = 6;
  Image input = probe_bytes(width, height);
  for (const Device device : {Device::cpu(), Device::reference()}) {
    for (const std::size_t span : {long_span, longer_span}) {
      for (const Probe& probe : probes(width, height)) {
        const std::array memory{sparse_memory(span), sparse_memory(span)};
        const View from = spread(probe.input, memory[0].get(), span, Device::cpu());
        const View to = spread(probe.output, memory[1].get(), span, Device::cpu());
        api::copy_pixels(as_view(probe.input, input), from, nullptr);
        Pipeline::parse(probe.text).run(from, to, {.device = device});
        EXPECT_TRUE(follows_formula(probe, Image::copy_of(to))) << device.name();
      }
    }
  }
}

TEST(Large, TwoGibibytesAreInvertedToTheLastByte) {
  if (std::getenv("PIXFUSE_SANITIZED") != nullptr)
    GTEST_SKIP() << "a sanitizer needs several times the memory";
  if (!has_host_memory(3)) GTEST_SKIP() << "it needs 3 GiB of memory";
  EXPECT_TRUE(inverts_two_gibibytes(Device::cpu()));
}

class Huge : public testing::Test {
  void SetUp() override {
    if (std::getenv("PIXFUSE_TEST_HUGE") == nullptr)
      GTEST_SKIP() << "it takes minutes and 9 GiB; set PIXFUSE_TEST_HUGE=1";
  }
};

TEST_F(Huge, DenseImagesMayPassFourGibibytes) { expect_right(probes, 66'000, 66'000); }

TEST_F(Huge, RowsMayBeAsLongAsTheLimit) { expect_right(plain_probes, max_side, 2); }

TEST_F(Huge, TheReferenceInvertsTwoGibibytesToo) { EXPECT_TRUE(inverts_two_gibibytes(Device::reference())); }

}  // namespace
}  // namespace pf::test
