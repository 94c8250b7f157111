// Points the back end at the host shim, and tests what only the shim can count: compilations and memory.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "api/internal.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/driver/modules.hpp"
#include "cuda/launch/upload.hpp"
#include "cuda/on_gpu.hpp"
#include "runtime/request.hpp"
#include "support/pixels.hpp"

extern "C" int shim_compilations();
extern "C" int shim_modules();
extern "C" std::size_t shim_resize_memory(std::size_t bytes);
extern "C" std::size_t shim_pinned_bytes();

/// Lanes switch stacks behind the sanitizer's back.
extern "C" const char* __asan_default_options() {  // NOLINT
  return "detect_stack_use_after_return=0:allocator_may_return_null=1";
}

namespace pf::test {
namespace {

namespace fs = std::filesystem;

constexpr int max_modules = 4;

const fs::path& cache_folder() {
  static const fs::path folder = fs::temp_directory_path() / ("pixfuse-cache-" + std::to_string(getpid()));
  return folder;
}

class Shim : public testing::Environment {
  void SetUp() override {
    setenv("PIXFUSE_CUDA_DRIVER", SHIM_LIBRARY, 1);
    setenv("PIXFUSE_NVRTC", SHIM_LIBRARY, 1);
    setenv("PIXFUSE_REQUIRE_GPU", "1", 1);
    setenv("PIXFUSE_MAX_MODULES", std::to_string(max_modules).c_str(), 1);
    setenv("PIXFUSE_CACHE_DIR", cache_folder().c_str(), 1);
  }
  void TearDown() override { fs::remove_all(cache_folder()); }
};

[[maybe_unused]] const testing::Environment* const shim = testing::AddGlobalTestEnvironment(new Shim);

using Caches = OnGpu;

int compilations_in(const auto& work) {
  const int before = shim_compilations();
  work();
  return shim_compilations() - before;
}

TEST_F(Caches, ANewSizeOrNumberCompilesNothing) {
  const auto run = [](double number, int width) {
    (invert(number) | gamma(number * 3) | swizzle("gbrg"))(testcard(width, 9)().to(gpu));
  };
  EXPECT_EQ(compilations_in([&] { run(0.9, 5); }), 1);
  EXPECT_EQ(compilations_in([&] { run(0.2, 777); }), 0);
}

TEST_F(Caches, AfterPrepareTheFirstRunCompilesNothing) {
  const Pipeline pipeline = swizzle("bb") | pyrdown() | pyrdown();
  const Image input = testcard(64, 16)().to(gpu);
  Image output(pipeline.output_shape(input.shape()), gpu);
  View no_input = Image(input).view();
  View no_output = output.view();
  no_input.data = no_output.data = nullptr;
  EXPECT_EQ(compilations_in([&] { pipeline.prepare(no_input, no_output); }), 2);
  EXPECT_EQ(compilations_in([&] { pipeline.run(input, output); }), 0);
}

TEST_F(Caches, ACompiledPipelineCompilesNothingAtAnySizeOrNumber) {
  const Pipeline pipeline =
      Pipeline::parse("param g = 2; gamma(g) | swizzle(grb) | brightness(random(1, 2))");
  const Pipeline loaded =
      Pipeline::load_bytes(pipeline.compile({.formats = {Format::bgr24}, .architectures = {90}}), "a.pfk");
  for (const int width : {1, 33, 36, 64}) {
    const Image input = noise({width + 1, 7, Format::bgr24});
    const RunOptions options{.params = {{"g", 0.1 * width}}, .seed = 1};
    const Image copy = input.to(gpu);
    Image result;
    EXPECT_EQ(compilations_in([&] { result = loaded(copy.view().crop(1, 0, width, 7), options); }), 0);
    EXPECT_EQ(bytes_of(result.to(Device::cpu())),
              bytes_of(pipeline(input.view().crop(1, 0, width, 7), options)));
  }
  EXPECT_EQ(compilations_in([&] { loaded(noise({5, 5, Format::rgba}).to(gpu)); }) > 0, true);
}

TEST_F(Caches, AKernelIsCompiledOnceAndThenReadFromDiskUntilThatIsDamaged) {
  const std::string source = cuda::upload_source(64) + "// Used by no other test.\n";
  const auto load = [&] { const cuda::Module module(cuda::Gpu::get(0), source); };
  EXPECT_EQ(compilations_in(load), 1);
  EXPECT_EQ(compilations_in(load), 0);
  for (const fs::path& entry : fs::directory_iterator(cache_folder())) fs::resize_file(entry, 100);
  EXPECT_EQ(compilations_in(load), 1);
  EXPECT_EQ(compilations_in(load), 0);
}

TEST_F(Caches, ModulesGoWithTheirPipelinesButForTheLastFew) {
  const Image input = testcard(16, 4)().to(gpu);
  const Pipeline kept = swizzle("brb");
  const auto expected = bytes_of(kept(input).to(Device::cpu()));
  const int before = shim_modules();
  for (const char* order : {"rrr", "rrg", "rrb", "rgr", "rgg", "rbr", "rbg", "rbb", "grr", "grg"})
    std::ignore = swizzle(order)(input);
  EXPECT_LE(shim_modules(), before + max_modules);
  EXPECT_EQ(bytes_of(kept(input).to(Device::cpu())), expected);
}

TEST_F(Caches, AutoLeavesTheGpuAloneUntilItWouldHavePaidForItsStart) {
  const RunOptions automatic{.device = Device::automatic(), .threads = 1};
  const Pipeline cheap = swizzle("gbb");
  Image image = testcard(64, 16)();
  EXPECT_EQ(compilations_in([&] { cheap.run(image, image, automatic); }), 0);
  EXPECT_EQ(compilations_in([&] { std::ignore = cheap(image.to(gpu), automatic); }), 1);

  const Pipeline costly = median(5);
  const View frame{nullptr, 3840, 2160, {}, Format::rgb24};
  const auto choice = [&] { return api::device_for(costly, {ConstView(frame), frame, automatic}); };
  EXPECT_EQ(choice(), Device::cpu());
  for (int run = 0; run < 100; ++run) choice();
  EXPECT_EQ(choice(), gpu);
}

class Limits : public OnGpu {
 protected:
  static constexpr std::size_t usual_size = std::size_t{1} << 30U;

  /// The most GPU memory that `work` takes at once, beyond what earlier tests have left.
  static std::size_t peak_of(const auto& work) {
    release_temporaries(gpu);
    shim_resize_memory(usual_size);
    const std::size_t before = shim_resize_memory(usual_size);
    work();
    return shim_resize_memory(usual_size) - before;
  }
};

TEST_F(Limits, SlicesAndTheirTemporariesKeepUnderTheCap) {
  const Image input = noise({256, 128, Format::rgb24});
  for (const char* text : {"invert", "pyrdown | pyrdown", "transpose"}) {
    const auto run = [&](std::size_t cap) {
      return peak_of([&] { Pipeline::parse(text)(input, {.device = gpu, .max_gpu_bytes = cap}); });
    };
    EXPECT_GT(run(0), 100'000) << text;
    EXPECT_LE(run(60'000), 60'000) << text;
  }
}

TEST_F(Limits, RunsOfRandomSizesLeaveNoMorePinnedMemoryThanTheFirstFew) {
  Image frame = noise({64, 64, Format::gray8});
  std::mt19937 random(1);
  std::uniform_int_distribution side(1, 64);
  release_temporaries(gpu);
  const std::size_t before = shim_pinned_bytes();
  for (int i = 0; i < 300; ++i)
    invert()(frame.view().crop(0, 0, side(random), side(random)), {.device = gpu, .slices = 3});
  EXPECT_EQ(shim_pinned_bytes() - before, 3 * (4 << 20));
  release_temporaries(gpu);
  EXPECT_EQ(shim_pinned_bytes(), before);
}

TEST_F(Limits, ARunIsRefusedWhereverMemoryEndsAndTheNextOneIsRight) {
  const Pipeline pipeline = Pipeline::parse("resize(40, 20, like=pillow) | pyrdown | pyrdown");
  const Image input = noise({64, 32, Format::gray8});
  const std::vector<std::uint8_t> right = bytes_of(pipeline(input));
  for (const Device home : {Device::cpu(), gpu}) {
    release_temporaries(gpu);
    const std::size_t taken = usual_size - cuda::free_bytes(0);
    int refusals = 0;
    for (std::size_t room = 0;; room += 128, ++refusals) {
      shim_resize_memory(taken + room);
      try {
        EXPECT_EQ(bytes_of(pipeline(input.to(home), {.device = gpu}).to(Device::cpu())), right);
        break;
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), Error::Kind::memory) << error.what();
      }
    }
    shim_resize_memory(usual_size);
    EXPECT_GT(refusals, 16) << home.name();
  }
}

}  // namespace
}  // namespace pf::test
