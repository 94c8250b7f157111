// The blocks of a resize in fixed point that has few taps.
#pragma once

#include "cuda/launch/launch.hpp"

namespace pf::cuda {

bool suits_enlarge(const plan::Filter& filter, const Work& work);

/// Chooses the rows of a launch whose columns are set.
void shape_enlarge(Launch& launch, const plan::Filter& filter, const KernelConfig& config,
                   const Resources& resources, const Work& work, const Specs& gpu);

}  // namespace pf::cuda
