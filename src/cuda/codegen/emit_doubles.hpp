// Writes the steps of a host program as CUDA.
#pragma once

#include <string>
#include <string_view>

#include "ir/scalar.hpp"

namespace pf::cuda {

std::string literal_text(double number);

/// For a step that all devices round alike.
std::string step_text(ir::HostOp op, std::string_view a, std::string_view b);

}  // namespace pf::cuda
