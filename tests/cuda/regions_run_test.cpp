// Regions on the GPU, with views on either side of the bus.
#include <array>

#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"
#include "support/slices.hpp"

namespace pf::test {
namespace {

using Regions = OnGpu;

/// Of host views only the needed rows reach the GPU, so on the shim a load from any other is caught.
Device memory_for(std::uint32_t seed) { return seed % 2 == 0 ? gpu : Device::cpu(); }

// These are the seeds of the test of whole runs, which has compiled most of their kernels.
TEST_F(Regions, RandomBoxesOfRandomPipelinesEqualTheWholeRun) {
  on_all_cores(is_shim() ? 30 : random_cases() / 3, [](int seed) {
    EXPECT_TRUE(slices_equal_whole(random_case(seed, 300), seed, gpu, memory_for(seed)));
  });
}

TEST_F(Regions, EachLoopKeepsToItsBoxAndItsRows) {
  for (const char* text : {"invert", "pyrdown | pyrdown", "gaussian(3)", "resize(190, 50)", "rotate(5)"}) {
    const Case run = make_case(text, {416, 70, Format::rgb24}, Format::rgb24, 16);
    for (std::uint32_t seed = 0; seed < 6; ++seed)
      EXPECT_TRUE(slices_equal_whole(run, seed, gpu, memory_for(seed)));
  }
}

TEST_F(Regions, SlicesOfAListFillOneBatch) {
  const Image frame = noise({90, 70, Format::rgb24});
  const std::array list{frame.view().crop(0, 0, 90, 70), frame.view().crop(7, 9, 31, 50)};
  const Pipeline pipeline = Pipeline::parse("gaussian(1) | letterbox(40, 40)");
  const Image whole = pipeline(list);
  Image output = noise(whole.shape()).to(gpu);
  for (int y = 0; y < 40; y += 10) pipeline.run(list, output, {.region = Box{0, y, 40, 10}});
  EXPECT_EQ(bytes_of(output.to(Device::cpu())), bytes_of(whole));
}

}  // namespace
}  // namespace pf::test
