// Writes the whole source of a kernel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

/// It needs no header, and has an entry point for each config. If `listed`, each layer of the grid finds
/// arguments of its own in device memory.
std::string emit(const plan::Kernel& kernel, std::span<const KernelConfig> configs, bool listed = false);

/// The source to compile for each config. They all share one, unless each loop is so long that it is quicker
/// to compile them side by side.
std::vector<std::string> emit_modules(const plan::Kernel& kernel, std::span<const KernelConfig> configs,
                                      bool listed = false);

}  // namespace pf::cuda
