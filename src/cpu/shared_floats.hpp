// Finds the floats that a stencil works out again for each of several neighbours.
//
// A bilateral filter converts each byte once for every tap, and gives its right neighbour the very weight
// that this neighbour gives it. Made once, in rings, those leave less than half the work.
#pragma once

#include <optional>

#include "cpu/stencil_passes.hpp"

namespace pf::cpu {

/// For an unrolled stencil. Nothing if no float is worth keeping.
std::optional<StencilPasses> share_floats(const plan::Kernel& kernel);

}  // namespace pf::cpu
