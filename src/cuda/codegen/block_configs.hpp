// The configs of the loops whose blocks have one shape.
#pragma once

#include <optional>

#include "cuda/codegen/kernel_config.hpp"

namespace pf::cuda {

/// The pixels side by side in the patches of a square that warps an image.
inline constexpr int warp_patch_width = 16;

/// Whether pixels one above the other load from the same cache lines as much as those side by side do.
bool suits_squares(const plan::Kernel& kernel);

/// As `configs_of` gives them. None if the kernel is for other loops.
std::vector<KernelConfig> block_configs(const plan::Kernel& kernel, const Alignments& alignments);

/// For the sizes at which windows of floats have few taps. Nothing for another filter.
std::optional<KernelConfig> enlarge_floats_config(const plan::Kernel& kernel, const Alignments& alignments);

/// For a filter that has too many taps for a march. Nothing if it needs a tile.
std::optional<KernelConfig> wide_config(const plan::Kernel& kernel, const Alignments& alignments);

KernelConfig reduction_config(const plan::Kernel& kernel, const Alignments& alignments);
/// Whether a block of that reduction has shared memory for totals of its own.
bool has_private_totals(const plan::Kernel& kernel);

}  // namespace pf::cuda
