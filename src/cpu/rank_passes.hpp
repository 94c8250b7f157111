// Splits a stencil into passes of minima and maxima over rows of bytes, and the program that is left.
//
// A median sorts each column, and its neighbours sort the same ones.
#pragma once

#include "cpu/stencil_passes.hpp"

namespace pf::cpu {

/// For an unrolled stencil, or a kernel with no filter and no control flow.
StencilPasses rank_passes(const plan::Kernel& kernel);

/// For a kernel with no filter: whether it does nothing but take minima and maxima of like inputs of bytes.
bool only_ranks_bytes(const plan::Kernel& kernel);

}  // namespace pf::cpu
