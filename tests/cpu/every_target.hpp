// A fixture that runs its tests once for each instruction set that this machine has, and for those that have
// a compiler, once more without it.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "cpu/targets.hpp"
// After the list of targets.
#include <hwy/targets.h>

namespace pf::test {

struct Target {
  std::int64_t instructions;
  bool is_compiled;
};

class OnEveryTarget : public testing::TestWithParam<Target> {
 public:
  static auto targets() {
    std::vector<Target> all;
    for (const std::int64_t instructions : hwy::SupportedAndGeneratedTargets()) {
      all.push_back({instructions, false});
      if (instructions <= HWY_AVX2) all.push_back({instructions, true});  // Better targets have lower bits.
    }
    return testing::ValuesIn(all);
  }

  static std::string name(const testing::TestParamInfo<Target>& info) {
    return hwy::TargetName(info.param.instructions) + std::string(info.param.is_compiled ? "_compiled" : "");
  }

 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam().instructions);
    if (!GetParam().is_compiled) setenv("PIXFUSE_CPU_INTERPRET", "1", 1);
  }

  void TearDown() override {
    hwy::SetSupportedTargetsForTest(0);
    unsetenv("PIXFUSE_CPU_INTERPRET");
  }
};

}  // namespace pf::test
