// Sides past 16 bits and offsets past 32, in each kind of kernel, for images on the GPU and on the host.
#include <array>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/on_gpu.hpp"
#include "support/large.hpp"

namespace pf::test {
namespace {

class LargeOnGpu : public OnGpu {
 protected:
  /// The shim's kernels reach any host memory that is pinned, and pinning there touches no page.
  static std::shared_ptr<void> gpu_memory(std::size_t bytes) {
    if (!is_shim()) return cuda::allocate(0, bytes);
    const std::shared_ptr<void> pages = sparse_memory(bytes);
    const auto both = std::make_shared<std::pair<std::shared_ptr<void>, PinnedMemory>>(
        pages, PinnedMemory(pages.get(), bytes));
    return {both, pages.get()};
  }

  static void expect_right(const auto& probes_for, int width, int height) {
    if (is_shim()) GTEST_SKIP() << "millions of fibers would take minutes";
    const double needed = 2.2 * width * height;
    if (static_cast<double>(cuda::free_bytes(0)) < needed || !has_host_memory(needed / 0x1p30))
      GTEST_SKIP() << "it needs " << needed << " bytes on either side";
    std::array host{probe_bytes(width, height), Image(width, height, Format::gray8)};
    std::array device{host[0].to(gpu), Image(width, height, Format::gray8, gpu)};
    // A pass for each side, so that no run finds its own result there already.
    for (auto* const images : {&host, &device}) {
      for (const Probe& probe : probes_for(width, height)) {
        const View output = as_view(probe.output, images->back());
        Pipeline::parse(probe.text).run(as_view(probe.input, images->front()), output, {.device = gpu});
        if (images == &device) api::copy_pixels(output, as_view(probe.output, host[1]), nullptr);
        EXPECT_TRUE(follows_formula(probe, host[1])) << "with views on " << output.device.name();
      }
    }
  }
};

TEST_F(LargeOnGpu, RowsMayLieGibibytesApart) {
  constexpr int width = 288, height = 6;
  if (!is_shim() && cuda::free_bytes(0) < 2.1 * longer_span) GTEST_SKIP() << "it needs 25 GiB on the GPU";
  Image input = probe_bytes(width, height);
  const std::vector<Probe> all = probes(width, height);
  const auto test = [&](int i) {
    const Probe& probe = all[i];
    for (const auto& [home, span] :
         {std::pair(gpu, long_span), {gpu, longer_span}, {Device::cpu(), longer_span}}) {
      const auto allocate = on_gpu(home) ? gpu_memory : sparse_memory;
      const std::array memory{allocate(span), allocate(span)};
      const View from = spread(probe.input, memory[0].get(), span, home);
      const View to = spread(probe.output, memory[1].get(), span, home);
      const View dense = as_view(probe.input, input);
      api::copy_pixels(dense, from, nullptr);
      Pipeline::parse(probe.text).run(from, to, {.device = gpu});
      EXPECT_TRUE(follows_formula(probe, Image::copy_of(to))) << span << " bytes on " << home.name();
    }
  };
  if (is_shim()) return on_all_cores(count(all), test);
  for (int i = 0; i < count(all); ++i) test(i);  // A real GPU has room for only one at a time.
}

TEST_F(LargeOnGpu, ASideMayPassSixteenBits) {
  expect_right(probes, 66'000, 6);
  expect_right(probes, 6, 2'200'002);  // Past 65,535 blocks, even of 32 rows each.
}

TEST_F(LargeOnGpu, DenseImagesMayPassFourGibibytes) { expect_right(probes, 66'000, 66'000); }

TEST_F(LargeOnGpu, RowsMayBeAsLongAsTheLimit) { expect_right(plain_probes, max_side, 2); }

}  // namespace
}  // namespace pf::test
