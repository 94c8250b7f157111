// Faults that users of other libraries have met, each cut down to a small input, on all three back ends.
#include <unistd.h>

#include <array>
#include <fstream>
#include <random>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "cuda/driver/gpu.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/on_gpu.hpp"
#include "support/pixels.hpp"

namespace pf::test {
namespace {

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
  const Numbers chroma_edge{110, 110, 110, 110, 100, 200, 128, 128};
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
      {"resize(8, 1, a=-0.75, antialias=false) | crop(2, 0, 4, 1)",
       row(4, "grayf32"),
       {0, 0, 255, 255},
       {-26.89, 57.77, 197.23, 281.89},
       0.005},
      {"resize(1, 1) | to(f32)", row(2, "rgba"), Numbers(8, 0), {0, 0, 0, 0}},
      {"box([2, 1]) | crop(1, 0, 1, 1)",
       row(2, "rgba"),
       {255, 255, 255, 255, 0, 0, 0, 0},
       {255, 255, 255, 128}},
      {"resize(1, 1)", row(2, "rgba"), {255, 255, 255, 255, 0, 0, 0, 0}, {255, 255, 255, 128}},
      {"invert", row(1, "rgba"), {10, 20, 30, 255}, {245, 235, 225, 255}},
      {"rgb", row(1, "yuv444p bt601"), {128, 128, 178}, {210, 90, 130}},
      {"rgb", row(1, "yuv444p bt709"), {128, 128, 178}, {220, 104, 130}},
      {"gray", row(2, "yuv444p limited"), {16, 235, 128, 128, 128, 128}, {0, 255}},
      {"gray", row(2, "yuv444p full"), {16, 235, 128, 128, 128, 128}, {16, 235}},
      {"to(yuv444p)",
       row(4, "yuv422p full left"),
       chroma_edge,
       {110, 110, 110, 110, 100, 150, 200, 200, 128, 128, 128, 128}},
      {"to(yuv444p)",
       row(4, "yuv422p full center"),
       chroma_edge,
       {110, 110, 110, 110, 100, 125, 175, 200, 128, 128, 128, 128}},
      {"letterbox(4, 4)",
       {10, 7, Format::gray8},
       Numbers(70, 9),
       {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 0, 0, 0, 0}},
      {"letterbox(2, 1) | normalize(0.485, 0.229)", row(1), {255}, {2.2489, -2.1179}, 1e-4},
      {"pyrdown", row(5), {0, 0, 0, 0, 160}, {0, 10, 60}},
      {"pyrdown", row(4), {0, 160, 160, 0}, {100, 110}},
      {"pyrdown", row(2), {0, 160}, {80}},
      {"pyrdown(border=replicate)", row(2), {0, 160}, {50}},
      {"pyrdown", row(1), {7}, {7}},
      {"gaussian(0.1)", row(3), {200, 200, 200}, {200, 200, 200}},
      {"gaussian(50)", row(3), {200, 200, 200}, {200, 200, 200}},
      {"warp_affine([1, 0, 0, 0, 1, 0])", square, {10, 20, 30, 40}, {10, 20, 30, 40}},
      {"warp_perspective([1, 0, 0, 0, 1, 0, 0, 0, 1])", square, {10, 20, 30, 40}, {10, 20, 30, 40}},
      {"gray", row(2, "rgb24"), {0, 255, 0, 255, 0, 0}, {150, 76}},
      {"gray", row(2, "bgr24"), {0, 255, 0, 255, 0, 0}, {150, 76}},
      {"gray", row(2, "u8 rgb planar"), {0, 255, 0, 255, 0, 0}, {150, 76}},
      {"to(u8)", row(3, "gray16le"), {1000, 32768, 65535}, {4, 128, 255}},
      {"to(u8)", row(3, "grayf32"), {0.9999, 1.01, -0.01}, {255, 255, 0}},
  };
}

Image input_of(const Fault& fault) {
  if (!fault.shape.format.is_yuv()) return image_of(fault.shape, fault.samples);
  Image frame(fault.shape);
  std::ranges::copy(fault.samples, static_cast<std::uint8_t*>(frame.data()));
  return frame;
}

class Faults : public OnGpu, public testing::WithParamInterface<Device> {
 protected:
  void SetUp() override {
    if (GetParam() == gpu) OnGpu::SetUp();
  }

  static bool on_shim() { return GetParam() == gpu && is_shim(); }
  static RunOptions here() { return {.device = GetParam()}; }
  static Image bring(const Image& image) { return image.to(GetParam() == gpu ? gpu : Device::cpu()); }
  static Image fetch(const Image& image) { return image.to(Device::cpu()); }
};

INSTANTIATE_TEST_SUITE_P(On, Faults, testing::Values(Device::reference(), Device::cpu(), gpu),
                         [](const auto& test) { return test.param == gpu ? "cuda" : test.param.name(); });

TEST_P(Faults, SmallInputsGiveTheRightValues) {
  const std::vector<Fault> faults = small_faults();
  on_all_cores(count(faults), [&](int i) {
    const Fault& fault = faults[i];
    Image result = run(fault.text, input_of(fault), here());
    if (result.format().is_yuv())
      result = Image::copy_of({result.data(), static_cast<int>(result.bytes()), 1, {}, Format::gray8});
    EXPECT_THAT(result, PixelsNear(fault.right, fault.tolerance)) << fault.text;
  });
}

TEST_P(Faults, PaddingIsNeitherReadNorWritten) {
  const auto padded = [](Image& image) { return View{image.data(), 3, 2, 4, Format::gray8, image.device()}; };
  Image input = bring(grey({1, 2, 3, 99, 4, 5, 6, 99}));
  Image output = bring(grey(Numbers(8, 7)));
  EXPECT_THAT(fetch(Pipeline()(padded(input), here())), PixelsAre(1, 2, 3, 4, 5, 6));
  Pipeline().run(padded(input), padded(output), here());
  EXPECT_THAT(fetch(output), PixelsAre(1, 2, 3, 7, 4, 5, 6, 7));
}

TEST_P(Faults, AViewNeedsNoAlignmentAndHidesItsParent) {
  const Image unaligned = bring(grey({9, 0, 1, 2, 3}));
  EXPECT_THAT(fetch(invert()(unaligned.view().crop(1, 0, 4, 1), here())), PixelsAre(255, 254, 253, 252));
  const Image parent = bring(grey({90, 0, 0, 0}));
  EXPECT_THAT(fetch(box({3, 1})(parent.view().crop(1, 0, 3, 1), here())), PixelsAre(0, 0, 0));
}

TEST_P(Faults, AViewMayGoBackwards) {
  Image image = bring(grey({1, 2, 3}));
  const View reversed{image.view().crop(2, 0, 1, 1).data, 1, 3, -1, Format::gray8, image.device()};
  EXPECT_THAT(fetch(invert()(reversed, here())), PixelsAre(252, 253, 254));
}

TEST_P(Faults, AFilterRunsOntoItselfOrOnePixelOver) {
  for (const int shift : {0, 1}) {
    Image image = bring(grey({0, 90, 0, 0, 0}));
    const View output = image.view().crop(shift, 0, 4, 1);
    box({3, 1}).run(image.view().crop(0, 0, 4, 1), output, here());
    EXPECT_THAT(Image::copy_of(output), PixelsAre(60, 30, 30, 0));
  }
}

TEST_P(Faults, TheNextCallLeavesAResultAlone) {
  const Pipeline negative = invert();
  const Image first = negative(bring(grey({0})), here());
  EXPECT_THAT(fetch(negative(bring(grey({255})), here())), PixelsAre(0));
  EXPECT_THAT(fetch(first), PixelsAre(255));
  EXPECT_EQ(first.device() == gpu, GetParam() == gpu);
}

TEST_P(Faults, ThreadsShareNoTaps) {
  const Image input = bring(grey({0, 100}));
  const auto work = [&](double taps, const Numbers& right) {
    const Pipeline blur = box({taps, 1});
    for (int i = 0; i < (on_shim() ? 5 : 500); ++i)
      ASSERT_THAT(fetch(blur(input, here())), PixelsNear(right, 0));
  };
  const std::jthread other(work, 3, Numbers{67, 33});
  work(5, {40, 60});
}

TEST_P(Faults, FlatStaysFlatWhenShrunkAHundredfold) {
  const Image flat = image_of({1000, 1000, Format::gray8}, Numbers(1'000'000, 200));
  for (const char* filter : {"nearest", "linear", "cubic", "lanczos", "area"})
    EXPECT_THAT(resize(10, 10, {.filter = filter})(flat, here()), PixelsNear(Numbers(100, 200), 0)) << filter;
}

TEST_P(Faults, TallImagesAreDoneToTheLastRow) {
  if (on_shim()) GTEST_SKIP() << "millions of fibers would take minutes";
  for (const int height : {65'536, 2'097'121}) {
    for (const int pitch : {1, 2}) {  // Without gaps, a column runs as one row.
      Image column =
          bring(image_of({pitch, height, Format::gray8}, Numbers(std::size_t{1} * pitch * height)));
      const Bytes rows = bytes_of(fetch(invert()(column.view().crop(0, 0, 1, height), here())));
      EXPECT_EQ(std::ranges::count(rows, 255), height);
    }
  }
}

using HugeOnGpu = OnGpu;

TEST_F(HugeOnGpu, TwoGibibytesAreInvertedToTheLastByte) {
  if (is_shim()) GTEST_SKIP() << "the shim has too little memory";
  constexpr int side = 46'341;
  Bytes pixels(2'147'488'281);
  const View view{pixels.data(), side, side, side, Format::gray8};
  Image resident = Image::copy_of(view, gpu);
  invert().run(view, view, {.device = gpu});
  EXPECT_EQ(std::ranges::count(pixels, 255), std::ssize(pixels));
  std::ranges::fill(pixels, 0);
  invert().run(resident, resident);
  api::copy_pixels(resident, view, nullptr);
  EXPECT_EQ(std::ranges::count(pixels, 255), std::ssize(pixels));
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
