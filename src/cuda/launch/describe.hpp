// How a kernel would be launched, as lines for `explain`.
#pragma once

#include <string>
#include <vector>

#include "cuda/launch/launch.hpp"

namespace pf::cuda {

/// With a null `gpu`, for an H100.
std::vector<std::string> describe(const plan::Kernel& kernel, const Work& work, const Tuning& tuning,
                                  const Gpu* gpu);

}  // namespace pf::cuda
