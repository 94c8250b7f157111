// Faults that users of other libraries have met, each cut down to a small input, on all three back ends.
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>

#include "backend/cuda/gpu.hpp"
#include "backend/cuda/memory.hpp"
#include "backend/cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

using Faults = OnGpu;
using Bytes = std::vector<std::uint8_t>;

struct Fault {
  const char* text;
  Shape shape;
  Numbers samples;  ///< For YUV, the bytes of its planes in turn.
  Numbers right;
  double tolerance = 0;
};

Shape row(int width, const char* format = "gray") { return {width, 1, Format::parse(format)}; }

std::vector<Fault> small_faults() {
  const Shape square{2, 2, Format::gray8};
  return {
      {"resize(3, 1, nearest)", row(5), {0, 1, 2, 3, 4}, {0, 2, 4}},
      {"resize(4, 1, linear)", row(2), {0, 100}, {0, 25, 75, 100}},
      {"resize(3, 1, linear)", row(12), {255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0}, {73, 64, 46}},
      {"resize(3, 1, linear, antialias=false)",
       row(12),
       {255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0},
       {0, 0, 0}},
      {"resize(8, 1) | crop(3, 0, 1, 1)", row(4, "grayf32"), {0, 0, 100, 100}, {20.3125}, 1e-4},
      {"resize(8, 1, a=-0.75) | crop(3, 0, 1, 1)", row(4, "grayf32"), {0, 0, 100, 100}, {22.65625}, 1e-4},
      {"resize(8, 1, a=-0.75, antialias=false)", row(4), {0, 0, 255, 255}, {0, 0, 0, 58, 197, 255, 255, 255}},
      {"resize(1, 1)", row(2, "rgba"), {255, 255, 255, 255, 0, 0, 0, 0}, {255, 255, 255, 128}},
      {"invert", row(1, "rgba"), {10, 20, 30, 255}, {245, 235, 225, 255}},
      {"rgb", row(1, "yuv444p bt601"), {128, 128, 178}, {210, 90, 130}},
      {"rgb", row(1, "yuv444p bt709"), {128, 128, 178}, {220, 104, 130}},
      {"gray", row(2, "yuv444p limited"), {16, 235, 128, 128, 128, 128}, {0, 255}},
      {"gray", row(2, "yuv444p full"), {16, 235, 128, 128, 128, 128}, {16, 235}},
      {"letterbox(2, 1) | normalize(0.485, 0.229)", row(1), {255}, {2.2489, -2.1179}, 1e-4},
      {"pyrdown", row(5), {0, 0, 0, 0, 160}, {0, 10, 60}},
      {"pyrdown", row(4), {0, 160, 160, 0}, {100, 110}},
      {"pyrdown", row(2), {0, 160}, {80}},
      {"pyrdown", row(1), {7}, {7}},
      {"gaussian(0.1)", row(3), {200, 200, 200}, {200, 200, 200}},
      {"gaussian(50)", row(3), {200, 200, 200}, {200, 200, 200}},
      {"warp_affine([1, 0, 0, 0, 1, 0])", square, {10, 20, 30, 40}, {10, 20, 30, 40}},
      {"warp_perspective([1, 0, 0, 0, 1, 0, 0, 0, 1])", square, {10, 20, 30, 40}, {10, 20, 30, 40}},
      {"gray", row(2, "rgb24"), {0, 255, 0, 255, 0, 0}, {150, 76}},
      {"to(u8)", row(3, "grayf32"), {0.9999, 1.01, -0.01}, {255, 255, 0}},
  };
}

Image input_of(const Fault& fault) {
  if (!fault.shape.format.is_yuv()) return image_of(fault.shape, fault.samples);
  Image frame(fault.shape);
  std::ranges::copy(fault.samples, static_cast<std::uint8_t*>(frame.data()));
  return frame;
}

Image on_host(const Image& image) { return image.to(Device::cpu()); }

TEST_F(Faults, SmallInputsGiveTheRightValues) {
  for (const Fault& fault : small_faults()) {
    const Image input = input_of(fault);
    for (const Device device : {Device::reference(), Device::cpu(), gpu}) {
      EXPECT_THAT(run(fault.text, input, {.device = device}), PixelsNear(fault.right, fault.tolerance))
          << fault.text << " on " << device.name();
    }
  }
}

TEST_F(Faults, AViewNeedsNoAlignmentAndHidesItsParent) {
  const Image unaligned = grey({9, 0, 1, 2, 3}).to(gpu);
  EXPECT_THAT(on_host(invert()(unaligned.view().crop(1, 0, 4, 1))), PixelsAre(255, 254, 253, 252));
  const Image parent = grey({90, 0, 0, 0}).to(gpu);
  EXPECT_THAT(on_host(box({3, 1})(parent.view().crop(1, 0, 3, 1))), PixelsAre(0, 0, 0));
}

TEST_F(Faults, ThreadsShareNoTaps) {
  const Image input = grey({0, 100}).to(gpu);
  const auto work = [&](double taps, const Numbers& right) {
    const Pipeline blur = box({taps, 1});
    for (int i = 0; i < (is_shim() ? 5 : 500); ++i) ASSERT_THAT(on_host(blur(input)), PixelsNear(right, 0));
  };
  const std::jthread other(work, 3, Numbers{67, 33});
  work(5, {40, 60});
}

TEST_F(Faults, FlatStaysFlatWhenShrunkAHundredfold) {
  if (is_shim()) GTEST_SKIP() << "millions of fibers would take minutes";
  const Image flat = image_of({1000, 1000, Format::gray8}, Numbers(1'000'000, 200));
  for (const char* filter : {"nearest", "linear", "cubic", "lanczos", "area"}) {
    EXPECT_THAT(resize(10, 10, {.filter = filter})(flat, {.device = gpu}), PixelsNear(Numbers(100, 200), 0))
        << filter;
  }
}

TEST_F(Faults, TallAndHugeImagesAreDoneToTheLastByte) {
  if (is_shim()) GTEST_SKIP() << "the shim has too little memory";
  for (const auto& [width, height] : {std::pair(1, 65'536), {1, 2'097'121}, {46'341, 46'341}}) {
    Bytes pixels(static_cast<std::size_t>(width) * height);
    const View view{pixels.data(), width, height, {}, Format::gray8};
    invert().run(view, view, {.device = gpu});
    EXPECT_EQ(std::ranges::count(pixels, 255), std::ssize(pixels)) << height;
  }
}

/// These read the whole GPU's free memory, so they need it to themselves.
class Growth : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (!IsSkipped() && is_shim()) GTEST_SKIP() << "the shim has no pool";
  }

  static double bytes_in_use() {
    cuda::wait(0, nullptr);
    return static_cast<double>(cuda::Gpu::get(0).specs().memory_bytes - cuda::free_bytes(0));
  }
};

TEST_F(Growth, MemoryLevelsOffOverTenThousandSizes) {
  // It needs tables for each size, and temporaries.
  const Pipeline pipeline = Pipeline::parse("gaussian(1) | resize(scale=0.7, like=pillow) | pyrdown");
  const Image frame = testcard(1000, 1000)({}, {.device = gpu});
  const Image codes = to("u8")(frame);
  std::mt19937 random(1);
  std::uniform_int_distribution side(100, 1000);
  const auto run_sizes = [&](int sizes) {
    for (int i = 0; i < sizes; ++i) pipeline(codes.view().crop(0, 0, side(random), side(random)));
  };
  run_sizes(2000);
  const double warm = bytes_in_use();
  run_sizes(8000);
  EXPECT_LT(bytes_in_use() - warm, 128 << 20);  // Their results alone come to 900 MB.
}

TEST_F(Growth, HostFramesOfTenThousandSizesLeaveGpuAndPinnedMemoryLevel) {
  const auto resident_bytes = [] {  // Pinned memory is always among these.
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  const Pipeline pipeline = Pipeline::parse("gaussian(1) | gaussian(1)");
  const Shape shape{1200, 1200, Format::rgb24};
  std::array frames{noise(shape), Image(shape), Image::pinned(shape), Image::pinned(shape)};
  std::mt19937 random(1);
  std::uniform_int_distribution side(1, 1200);
  const auto run_sizes = [&](int sizes) {
    for (int i = 0; i < sizes; ++i) {
      const std::array size{side(random), side(random)};
      const auto part = [&](int frame) { return frames.at(frame).view().crop(0, 0, size[0], size[1]); };
      pipeline.run(part(i % 2 * 2), part(i / 2 % 2 * 2 + 1), {.device = gpu});
    }
  };
  run_sizes(2000);
  const double on_gpu = bytes_in_use();
  const double on_host = resident_bytes();
  run_sizes(8000);
  EXPECT_LT(bytes_in_use() - on_gpu, 128 << 20);  // Their slices come to 17 GB.
  EXPECT_LT(resident_bytes() - on_host, 32 << 20);
}

TEST_F(Growth, AnImageLargerThanTheFreeMemoryGoesThrough) {
  constexpr int side = 32'000;
  std::vector<std::uint8_t> pixels(std::size_t{side} * side, 55);
  const View view{pixels.data(), side, side, {}, Format::gray8};
  const Pipeline pipeline = Pipeline::parse("gaussian(1) | invert");
  pipeline.prepare(view, view, {.device = gpu});
  release_temporaries(gpu);
  const std::shared_ptr<void> ballast = cuda::allocate(0, cuda::free_bytes(0) - (std::size_t{600} << 20U));
  pipeline.run(view, view, {.device = gpu});
  EXPECT_EQ(std::ranges::count(pixels, 200), std::ssize(pixels));
}

TEST_F(Growth, ThePoolIsCappedAndCanBeEmptied) {
  const cuda::Gpu& device = cuda::Gpu::get(0);
  const std::size_t share = device.specs().memory_bytes / 64;
  release_temporaries(gpu);
  const double empty = bytes_in_use();
  const auto shares_kept = [&] { return (bytes_in_use() - empty) / static_cast<double>(share); };

  device.allocate_on(nullptr, share).reset();
  EXPECT_GT(shares_kept(), 0.5);
  release_temporaries(gpu);
  EXPECT_LT(shares_kept(), 0.5);
  device.allocate_on(nullptr, 8 * share).reset();
  EXPECT_LT(shares_kept(), 3);
}

}  // namespace
}  // namespace pf::test
