// The source text of the loops that run a pixel program.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

/// The name of its class template.
std::string_view type_name(Skeleton skeleton);

/// The text of each file that the configs need, after those that it needs in turn.
std::vector<std::string_view> files_for(std::span<const KernelConfig> configs);

}  // namespace pf::cuda
