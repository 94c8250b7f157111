// Generated source compiles with the real NVRTC, holds no f64 and spills nothing. No GPU is needed.
#include "cuda/driver/nvrtc.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <regex>
#include <sstream>

#include "cuda/jpeg/kernels.hpp"
#include "cuda/launch/upload.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* grade =
    "matrix(1.57, 0.09, -0.19, -0.34, 1.58, -1.68, -1.01, -1.78, 2.40) | clamp | gamma(2.2) | gray | pyrdown";

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      cuda::compiler_for(90);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }
};

/// The canvas's view in a block of GPU memory that is only imagined, since nothing reads it.
View on_gpu(const Canvas& canvas, std::ptrdiff_t block) {
  return placed(canvas, std::bit_cast<void*>(block << 32), Device::cuda());
}

std::vector<std::string> sources_of(const Case& run, bool fast = false) {
  std::istringstream all(
      Pipeline::parse(run.text).cuda_source(on_gpu(run.input, 1), on_gpu(run.output, 2), {.fast = fast}));
  std::vector<std::string> sources;
  for (std::string source; std::getline(all, source, '\f');) sources.push_back(source);
  return sources;
}

/// Whether the binary has kernels, all without doubles, approximations or local memory.
testing::AssertionResult is_clean(const cuda::Binary& binary) {
  // That only gives a first guess at a root, which is then made exact.
  const std::string ptx = std::regex_replace(binary.ptx, std::regex(R"(rsqrt\.approx\.ftz)"), "");
  for (const char* banned : {".f64", ".local", ".ftz", ".approx"}) {
    if (ptx.find(banned) != std::string::npos)
      return testing::AssertionFailure() << "the PTX holds " << banned;
  }
  const std::regex entry(R"(entry function '(\w+)')");
  const std::sregex_iterator first(binary.log.begin(), binary.log.end(), entry);
  for (auto found = first; found != std::sregex_iterator(); ++found) {
    if (cuda::resources_of(binary.log, found->str(1)).stack_bytes != 0)
      return testing::AssertionFailure() << binary.log;
  }
  return first != std::sregex_iterator() ? testing::AssertionSuccess()
                                         : testing::AssertionFailure() << "no kernel";
}

TEST_F(Nvrtc, TheCheckNoticesAStrayDoubleAndAnArrayInLocalMemory) {
  const auto kernel = [](const std::string& body) {
    return cuda::compile("extern \"C\" __global__ void k(float* p, int i) {" + body + "}", 90);
  };
  EXPECT_TRUE(is_clean(kernel("*p *= 0.1f;")));
  EXPECT_FALSE(is_clean(kernel("*p *= 0.1;")));
  EXPECT_FALSE(is_clean(kernel("float a[99]; for (int k = 0; k < i; ++k) a[k] = p[k]; *p = a[i / 2];")));
}

TEST_F(Nvrtc, RandomPipelinesAreClean) {
  for (int seed = 1000; seed < 1030; ++seed) {
    const Case run = random_case(seed);
    for (const std::string& source : sources_of(run))
      EXPECT_TRUE(is_clean(cuda::compile(source, 90))) << run.text;
  }
}

TEST_F(Nvrtc, TheJpegDecoderIsClean) { EXPECT_TRUE(is_clean(cuda::compile(cuda::jpeg::source(), 90))); }

TEST_F(Nvrtc, AProgramMayHaveExponentiallyManyPaths) {
  std::string code = "float v = gain;";
  for (int i = 0; i < 80; ++i) code += " v = v * v - v;";
  const std::string text = "param gain = 0.5; map {" + code + " return p * v; }";
  EXPECT_TRUE(
      is_clean(cuda::compile(sources_of(make_case(text, {8, 8, Format::gray8}, Format::gray8, 1))[0], 90)));
}

TEST_F(Nvrtc, GradeIsOneCleanKernelOnOldAndNewGpus) {
  for (const int alignment : {1, 16}) {
    const std::vector<std::string> sources =
        sources_of(make_case(grade, {640, 8, Format::rgb24}, Format::gray8, alignment));
    ASSERT_EQ(sources.size(), 1);
    for (const int architecture : {75, 90}) EXPECT_TRUE(is_clean(cuda::compile(sources[0], architecture)));
  }
}

TEST_F(Nvrtc, EveryLoopCompilesForTheOldestGpusWithTheNvrtcThatKnowsThem) {
  try {
    ASSERT_THAT(cuda::compiler_for(50), HasSubstr("NVRTC 12"));
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  std::vector<std::string> sources{cuda::upload_source(4096), cuda::jpeg::source()};
  for (const char* text :
       {"invert | to(f16)", "rotate(30)", "gaussian(1)", "gaussian(4)", "resize(300, 200)",
        "resize(300, 200, like=pillow)", "median(3)", "flip", "to(f32) | gamma(2) | gaussian(4)",
        "gamma(0.5) | resize(300, 200)", "map { while (p.r < 0.5) p = sqrt(p); return p; }"}) {
    for (const std::string& source :
         sources_of(make_case(text, {3840, 2160, Format::rgb24}, Format::rgb24, 16)))
      sources.push_back(source);
  }
  for (const std::string& source : sources) {
    for (const int architecture : {50, 70}) EXPECT_THAT(cuda::compile(source, architecture).cubin, Not(""));
  }
}

TEST_F(Nvrtc, AlignedPixelsMoveInSixteenByteVectors) {
  const std::string ptx =
      cuda::compile(sources_of(make_case("invert", {640, 8, Format::bgra}, Format::bgra, 16))[0], 90).ptx;
  EXPECT_THAT(ptx, testing::ContainsRegex(R"(ld\.global[a-z.]*\.v4\..32)"));
  EXPECT_THAT(ptx, testing::ContainsRegex(R"(st\.global[a-z.]*\.v4\..32)"));
}

TEST_F(Nvrtc, OnlyFastUsesTheHardwaresApproximations) {
  const Case run = make_case("gamma(2.2)", {64, 8, Format::gray8}, Format::gray8, 16);
  EXPECT_THAT(cuda::compile(sources_of(run, true)[0], 90).ptx, HasSubstr("ex2.approx"));
  EXPECT_THAT(cuda::compile(sources_of(run, false)[0], 90).ptx, Not(HasSubstr("approx")));
}

TEST_F(Nvrtc, ExplainGivesTheLaunchAndTheResources) {
  const Case run = make_case(grade, {3840, 16, Format::rgb24}, Format::gray8, 16);
  EXPECT_THAT(Pipeline::parse(grade).explain(on_gpu(run.input, 1), on_gpu(run.output, 2)),
              testing::AllOf(HasSubstr("1 kernel, 199,680 bytes moved"), HasSubstr("launch: grid "),
                             HasSubstr("shared memory: "),
                             testing::ContainsRegex("registers: [1-9][0-9]+ a thread, 0 bytes"),
                             testing::ContainsRegex("occupancy: [1-9][0-9]+%")));
}

}  // namespace
}  // namespace pf::test
