// A kernel that only copies between interleaved pixels and planes, on a GPU.
#pragma once

#include <memory>

#include "cuda/driver/gpu.hpp"
#include "device/executable.hpp"

namespace pf::cuda {

/// Without a GPU, it can only describe itself.
std::unique_ptr<device::Executable> load_relayout(const plan::Kernel& kernel, const Gpu* gpu);

}  // namespace pf::cuda
