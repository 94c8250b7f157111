// Points the back end at the host shim, and tests the caches, whose compilations only the shim can count.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "backend/cuda/disk_cache.hpp"
#include "backend/cuda/modules.hpp"
#include "backend/cuda/on_gpu.hpp"
#include "backend/cuda/upload.hpp"

extern "C" int shim_compilations();

/// Lanes switch stacks behind the sanitizer's back.
extern "C" const char* __asan_default_options() {  // NOLINT
  return "detect_stack_use_after_return=0:allocator_may_return_null=1";
}

namespace pf::test {
namespace {

namespace fs = std::filesystem;

const fs::path& cache_folder() {
  static const fs::path folder = fs::temp_directory_path() / ("pixfuse-cache-" + std::to_string(getpid()));
  return folder;
}

class Shim : public testing::Environment {
  void SetUp() override {
    setenv("PIXFUSE_CUDA_DRIVER", SHIM_LIBRARY, 1);
    setenv("PIXFUSE_NVRTC", SHIM_LIBRARY, 1);
    setenv("PIXFUSE_REQUIRE_GPU", "1", 1);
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

TEST_F(Caches, AKernelIsCompiledOnceAndThenReadFromDisk) {
  const std::string source = cuda::upload_source(64) + "// Used by no other test.\n";
  const cuda::Gpu::Scope scope(cuda::Gpu::get(0));
  const int architecture = 90;
  EXPECT_EQ(compilations_in([&] { cuda::load_module(source, architecture); }), 1);
  EXPECT_EQ(compilations_in([&] { cuda::load_module(source, architecture); }), 0);
}

class DiskCache : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(cache_folder());
    cuda::write_cached("key", {.cubin = std::string("bin\0ary", 7), .log = "log"});
    entry = fs::directory_iterator(cache_folder())->path();
  }

  fs::path entry;
};

TEST_F(DiskCache, GivesBackWhatWasStoredUnderThatKeyAlone) {
  const cuda::Binary found = cuda::read_cached("key").value_or(cuda::Binary{});
  EXPECT_EQ(found.cubin, std::string("bin\0ary", 7));
  EXPECT_EQ(found.log, "log");
  EXPECT_FALSE(cuda::read_cached("other key"));
}

TEST_F(DiskCache, AnyChangedByteAndAnyCutIsAMiss) {
  std::string whole(fs::file_size(entry), '\0');
  std::ifstream(entry).read(whole.data(), std::ssize(whole));
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, i)}) {
      std::ofstream(entry) << damaged;
      EXPECT_FALSE(cuda::read_cached("key")) << i;
    }
  }
}

TEST_F(DiskCache, IsPrivateAndIsIgnoredWhereOthersCanWrite) {
  EXPECT_EQ(fs::status(cache_folder()).permissions(), fs::perms::owner_all);
  fs::permissions(cache_folder(), fs::perms::all);
  EXPECT_FALSE(cuda::read_cached("key"));
  fs::permissions(cache_folder(), fs::perms::owner_all);
}

}  // namespace
}  // namespace pf::test
