// What --device means.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "measure/estimate.hpp"

namespace pf::cli {

/// Throws, with the reason, for a GPU that cannot be started. It leaves NVRTC alone, which cached kernels do
/// not need.
void require_usable(Device wanted);

/// Which device `auto` takes for so many frames, and why.
std::string explain_choice(const measure::Estimate& estimate, std::size_t frames);

}  // namespace pf::cli
