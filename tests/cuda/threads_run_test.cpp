// Threads that run at once, each on a stream of its own.
#include <array>

#include "api/internal.hpp"
#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"
#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using Threads = OnGpu;

TEST_F(Threads, AStreamThatIsOrderedAfterAnotherSeesItsResult) {
  const cuda::Gpu::Scope scope(cuda::Gpu::get(0));
  const cuda::Stream first;
  const cuda::Stream then;
  Image image = rgb({10, 20, 30}).to(gpu);
  invert().run(image, image, {.stream = first.handle()});
  api::order_streams(gpu, first.handle(), then.handle());
  EXPECT_THAT(image.to(Device::cpu(), then.handle()), PixelsAre(245, 235, 225));
}

TEST_F(Threads, EightWithDifferentPipelinesAllGetTheirOwnResults) {
  constexpr std::array texts{"invert",
                             "gamma(2.2)",
                             "pyrdown | pyrdown",
                             "gaussian(1, border=wrap)",
                             "resize(50, 150)",
                             "resize(90, 31, like=pillow)",
                             "transpose",
                             "gaussian(1) | rotate(90)"};
  const Image input = noise(is_shim() ? Shape{64, 32, Format::rgb24} : Shape{1024, 768, Format::rgb24});
  const Image on_gpu = input.to(gpu);
  std::vector<std::jthread> threads;
  for (const char* text : texts) {
    threads.emplace_back([&, text] {
      const Pipeline pipeline = Pipeline::parse(text);
      const std::vector<std::uint8_t> expected = bytes_of(pipeline(input));
      const cuda::Gpu::Scope scope(cuda::Gpu::get(0));
      const cuda::Stream stream;
      for (int round = 0; round < (is_shim() ? 4 : 100); ++round) {
        const Image result =
            pipeline(round % 2 == 0 ? on_gpu : input, {.device = gpu, .stream = stream.handle()});
        ASSERT_EQ(bytes_of(result.to(Device::cpu(), stream.handle())), expected)
            << text << ", round " << round;
      }
    });
  }
}

}  // namespace
}  // namespace pf::test
