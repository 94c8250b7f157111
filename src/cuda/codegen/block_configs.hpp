// The configs of the loops whose blocks have one shape: banded filters, stencils and squares.
#pragma once

#include <optional>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

inline constexpr int banded_threads = 128;

/// Nothing if the kernel is for none of them.
std::optional<KernelConfig> block_config(const plan::Kernel& kernel, const Alignments& alignments);

}  // namespace pf::cuda
