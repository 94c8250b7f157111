// Writes the user's own functions into a kernel's source, and finds the doubles in them.
#pragma once

#include <string>
#include <vector>

#include "plan/kernel.hpp"

namespace pf::cuda {

/// Each function that the kernel calls, and `call_N` for it, which takes values and gives their bits.
std::string emit_functions(const plan::Kernel& kernel);

/// A line for `explain` about each line of them that computes in double. `ptx`, if there is any, has line
/// numbers.
std::vector<std::string> double_warnings(const plan::Kernel& kernel, const std::string& ptx);

}  // namespace pf::cuda
