// The fixture of tests that run kernels, on a real GPU or on the host shim.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "pixfuse/pixfuse.hpp"
#include "support/random_cases.hpp"

namespace pf::test {

inline constexpr Device gpu = Device::cuda();

/// Without a GPU it skips or, if PIXFUSE_REQUIRE_GPU is set, fails.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (info().usable) return;
    ASSERT_EQ(std::getenv("PIXFUSE_REQUIRE_GPU"), nullptr) << info().description;
    GTEST_SKIP() << info().description;
  }

  static bool is_shim() { return info().description.starts_with("host shim"); }

  static int random_cases() {
    const char* const wanted = std::getenv("PIXFUSE_RANDOM_CASES");
    return wanted != nullptr ? std::stoi(wanted) : (is_shim() ? 120 : 600);
  }

  /// Tests cases 0 to `count` - 1. Most of the time goes on compiling, so each core takes some.
  /// racecheck loses track of launches from several threads, so PIXFUSE_TEST_THREADS can set one.
  static void on_all_cores(int count, const auto& test) {
    std::atomic<int> next = 0;
    const char* const wanted = std::getenv("PIXFUSE_TEST_THREADS");
    std::vector<std::jthread> workers(wanted != nullptr ? std::stoi(wanted)
                                                        : std::max(std::thread::hardware_concurrency(), 2U));
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (int i = next++; i < count; i = next++) {
          SCOPED_TRACE(testing::Message() << "case " << i);
          EXPECT_NO_THROW(test(i));
        }
      });
    }
  }

  static void expect_all_equal(int count, const auto& case_number) {
    on_all_cores(count, [&](int i) { EXPECT_TRUE(equals_reference(case_number(i), gpu)); });
  }

  static void expect_all_equal(const std::vector<Case>& cases) {
    expect_all_equal(static_cast<int>(cases.size()), [&](int i) { return cases[i]; });
  }

 private:
  static const DeviceInfo& info() {
    static const std::vector<DeviceInfo> all = devices();
    return *std::ranges::find(all, gpu, &DeviceInfo::device);
  }
};

}  // namespace pf::test
