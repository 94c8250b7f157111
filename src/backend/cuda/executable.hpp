// A kernel on a GPU.
#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/cuda/gpu.hpp"

namespace pf::cuda {

/// With a null `gpu`, the kernel can only be described, for an H100.
std::unique_ptr<backend::Executable> make_executable(const plan::Kernel& kernel, const Gpu* gpu);

}  // namespace pf::cuda
