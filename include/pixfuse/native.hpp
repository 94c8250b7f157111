// Your own CUDA code as an op. docs/cuda-functions.md says how it is declared.
#pragma once

#include <string_view>
#include <vector>

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

/// Calls the `__device__` function of that name on each pixel, on a GPU alone. `arguments` are for its
/// further parameters, in their order. Errors call the source `file`.
Pipeline cuda_function(std::string_view source, std::string_view name,
                       const std::vector<Argument>& arguments = {}, std::string_view file = "function.cu");

}  // namespace pf
