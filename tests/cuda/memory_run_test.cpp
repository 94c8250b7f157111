// Views on either side of the bus, and mistakes about which side that is.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>

#include "cuda/driver/driver.hpp"
#include "cuda/on_gpu.hpp"

namespace pf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Memory = OnGpu;
using Bytes = std::vector<std::uint8_t>;

View row_of(Bytes& bytes) { return {bytes.data(), static_cast<int>(bytes.size()), 1, {}, Format::gray8}; }

Bytes bytes_of(const Image& image) {
  const Image host = image.to(Device::cpu());
  const std::span all(static_cast<const std::uint8_t*>(host.data()), host.bytes());
  return {all.begin(), all.end()};
}

TEST_F(Memory, HostViewsKeepTheirPaddingAndTheirDirection) {
  Bytes in{1, 2, 3, 99, 4, 5, 6, 99};
  Bytes out(10, 7);
  invert().run(View{in.data(), 3, 2, 4, Format::gray8}, View{&out[5], 3, 2, -5, Format::gray8},
               {.device = gpu});
  EXPECT_THAT(out, ElementsAre(251, 250, 249, 7, 7, 254, 253, 252, 7, 7));
}

TEST_F(Memory, EitherViewAndTheWorkMayBeOnEitherSide) {
  Bytes in{0, 10, 200};
  for (const Device from : {Device::cpu(), gpu}) {
    for (const Device to : {Device::cpu(), gpu}) {
      for (const Device worker : {Device::cpu(), gpu}) {
        Image out = Image::copy_of(row_of(in), to);
        invert().run(Image::copy_of(row_of(in), from), out, {.device = worker});
        EXPECT_THAT(bytes_of(out), ElementsAre(255, 245, 55)) << from.name() << to.name() << worker.name();
      }
    }
  }
}

TEST_F(Memory, HostMemoryCalledDeviceMemoryIsRefusedAndTheGpuGoesOn) {
  Bytes pixels{1, 2, 3};
  View mistaken = row_of(pixels);
  mistaken.device = gpu;
  EXPECT_THAT([&] { invert()(mistaken); }, ThrowsMessage<Error>(HasSubstr("not memory that CUDA knows")));
  EXPECT_THAT(bytes_of(invert()(Image::copy_of(row_of(pixels), gpu))), ElementsAre(254, 253, 252));
}

TEST_F(Memory, DeviceMemoryCalledHostMemoryIsRefused) {
  Image image(4, 4, Format::gray8, gpu);
  View mistaken = image.view();
  mistaken.device = Device::cpu();
  EXPECT_THAT([&] { invert()(mistaken); },
              ThrowsMessage<Error>(HasSubstr("set its device to Device::cuda(0)")));
}

TEST_F(Memory, RunningOutIsAnErrorAfterWhichTheGpuWorks) {
  EXPECT_THAT([] { Image(1 << 20, 1 << 20, Format::rgba, gpu); },
              testing::Throws<Error>(testing::Property(&Error::kind, Error::Kind::memory)));
  Bytes pixels{9};
  EXPECT_THAT(bytes_of(invert()(row_of(pixels), {.device = gpu})), ElementsAre(246));
}

TEST_F(Memory, AGpuThatIsNotThereIsNamed) {
  EXPECT_THAT([] { Image(1, 1, Format::rgba, Device::cuda(99)); },
              ThrowsMessage<Error>(HasSubstr("there is no cuda:99")));
}

TEST_F(Memory, TheCallersContextIsRestored) {
  std::thread([] {
    Bytes pixels{9};
    invert()(row_of(pixels), {.device = gpu});
    cuda::Handle current = &current;
    ASSERT_EQ(cuda::driver().context_get(&current), 0);
    EXPECT_EQ(current, nullptr);
  }).join();
}

TEST_F(Memory, AForkedChildKeepsTheCpuAndIsToldToSpawn) {
  Bytes pixels{9};
  invert()(row_of(pixels), {.device = gpu});
  const pid_t child = fork();
  if (child == 0) {
    const auto on_gpu = [&] { invert()(row_of(pixels), {.device = gpu}); };
    const bool told = testing::Value(on_gpu, ThrowsMessage<Error>(HasSubstr("spawn")));
    _exit(told && bytes_of(invert()(row_of(pixels))) == Bytes{246} ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Memory, FastGammaStaysWithinTheBoundOfItsFormula) {
  Bytes codes(256);
  std::iota(codes.begin(), codes.end(), 0);
  const Bytes result = bytes_of(gamma(2.2)(row_of(codes), {.device = gpu, .fast = true}));
  for (const int k : codes) EXPECT_NEAR(result[k], 255 * std::pow(k / 255.0, 1 / 2.2), 0.52) << k;
}

}  // namespace
}  // namespace pf::test
