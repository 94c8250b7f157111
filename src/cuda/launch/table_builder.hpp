// Builds the tables of taps for a whole list, in one launch.
#pragma once

#include <memory>

#include "cuda/driver/gpu.hpp"
#include "device/executable.hpp"
#include "ir/tap_table.hpp"

namespace pf::cuda {

/// See device::Device::load_builder. Its kernel is compiled when it is first needed.
std::unique_ptr<device::Executable> table_builder(const Gpu* gpu, const ir::TapTable& table);

/// For a kernel that has `taps`. Without a GPU, it can only describe itself.
std::unique_ptr<device::Executable> load_table_kernel(const plan::Kernel& kernel, const Gpu* gpu);

}  // namespace pf::cuda
