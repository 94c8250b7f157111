// The loops that run a pixel program: their source text, and what else sets them apart.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

struct SkeletonTraits {
  std::string_view type;  ///< The name of its class template.
  /// The text of each that it needs, after those that they need. The rest are empty.
  std::array<std::string_view, 7> files;
  std::string_view data_path{};  ///< As `tune` calls it. Empty where its ports decide that.
  bool has_knobs = false;        ///< Whether tuning may change its config, or swap it for another.
  bool has_fixed_block = true;   ///< Whether a block is one row of just its config's threads.
  bool is_long = true;           ///< Whether it is quicker to compile each config as a module of its own.
};

SkeletonTraits traits_of(Skeleton skeleton);

/// The text of each file that the configs need, after those that it needs in turn.
std::vector<std::string_view> files_for(std::span<const KernelConfig> configs);

}  // namespace pf::cuda
