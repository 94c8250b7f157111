// The kernels of compiled pipelines, which stand in for NVRTC. They stay for as long as the process.
#pragma once

#include <span>
#include <string>

#include "device/compiled_kernel.hpp"

namespace pf::cuda {

device::CompiledKernel compile_ahead(const std::string& source, int architecture);

/// Moves them out.
void add_compiled(std::span<device::CompiledKernel> kernels);
bool has_any_compiled();

/// The newest that such a GPU can run, or null.
const device::CompiledKernel* find_compiled(const std::string& source, int architecture);

}  // namespace pf::cuda
