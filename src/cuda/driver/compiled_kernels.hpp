// The kernels of compiled pipelines, which stand in for NVRTC. They stay for as long as the process.
#pragma once

#include <string>
#include <vector>

#include "device/compiled_kernel.hpp"

namespace pf::cuda {

device::CompiledKernel compile_ahead(const std::string& source, int architecture);

void add_compiled(std::vector<device::CompiledKernel> kernels);
bool has_any_compiled();

/// The newest that such a GPU can run, or null.
const device::CompiledKernel* find_compiled(const std::string& source, int architecture);

}  // namespace pf::cuda
