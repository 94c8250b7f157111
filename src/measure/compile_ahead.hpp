// Finds the kernels that a pipeline may come to need, and compiles them without a GPU.
#pragma once

#include <vector>

#include "device/compiled_kernel.hpp"
#include "pixfuse/options.hpp"
#include "runtime/runner.hpp"

namespace pf::measure {

std::vector<device::CompiledKernel> compile_ahead(const runtime::Runner& runner,
                                                  const CompileOptions& options);

}  // namespace pf::measure
