// The blocks of a resize that has few taps.
#pragma once

#include "cuda/launch/launch.hpp"

namespace pf::cuda {

bool suits_enlarge(const plan::Filter& filter, const Work& work);

/// Chooses the rows of a launch whose columns are set.
void shape_enlarge(Launch& launch, const plan::Filter& filter, const KernelConfig& config,
                   const Resources& resources, const Work& work, const Specs& gpu);

/// A block is as wide as gives each thread a source column.
void shape_enlarge_floats(Launch& launch, const plan::Filter& filter, const KernelConfig& config,
                          const Work& work);

}  // namespace pf::cuda
