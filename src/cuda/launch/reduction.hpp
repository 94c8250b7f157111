// The launch of a reduction, and the memory in which its blocks meet.
#pragma once

#include <memory>

#include "cuda/launch/launch.hpp"

namespace pf::cuda {

void shape_reduction(Launch& launch, const plan::Kernel& kernel, const Work& work, const Specs& gpu);

/// Without a GPU, it can only describe itself.
std::unique_ptr<device::Executable> load_reduction(const plan::Kernel& kernel, const Gpu* gpu);

}  // namespace pf::cuda
