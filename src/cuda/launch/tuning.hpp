// Choices that measurement has made in place of the rules, and where they are kept. None changes a bit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/codegen/kernel_config.hpp"
#include "device/device.hpp"

namespace pf::cuda {

struct Block {
  int x = 0, y = 0;

  friend bool operator==(Block, Block) = default;
};

/// What is absent or 0 is left to the rules.
struct Tuning {
  std::optional<ConfigOverride> overrides{};
  Block block{};
  int rows = 0;  ///< Of a march's warp.

  friend bool operator==(const Tuning&, const Tuning&) = default;
};

/// With the tuning's overrides, if it has any.
std::vector<KernelConfig> configs_of(const plan::Kernel& kernel, const Alignments& alignments,
                                     const Tuning& tuning);

std::vector<int> to_numbers(const Tuning& tuning);
/// Leaves all to the rules, unless each number is one that a tuning could hold.
Tuning tuning_from(const std::vector<int>& numbers);
/// The numbers in a saved record. None if it holds anything else.
std::vector<int> parse_numbers(std::string_view record);

using device::Keep;

/// For later runs. `key` is all that they depend on besides the GPU.
void save_numbers(int gpu, const std::string& key, const std::vector<int>& numbers, Keep keep);
/// None if nothing was saved.
std::vector<int> saved_numbers(int gpu, const std::string& key);
}  // namespace pf::cuda
