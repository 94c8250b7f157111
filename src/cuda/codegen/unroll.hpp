// A stencil's program for a patch of pixels, which do what they have in common once.
#pragma once

#include "ir/program.hpp"

namespace pf::cuda {

/// Its outputs are those of each pixel in turn, by rows. The `imm` of an x or a y says how far into the patch
/// that is. A program with branches or loops can only have a patch of one pixel.
ir::Program unrolled(const ir::Program& program, int columns, int rows);

/// Whether it has no branch, and pixels side by side load pixels side by side. In a patch, those are then
/// plainly a constant apart.
bool loads_along_rows(const ir::Program& program);

/// Whether it does nothing but pick among neighbours of 8 or 16 bits, so that a register can hold two pixels'
/// values.
bool only_ranks_codes(const ir::Program& program);

}  // namespace pf::cuda
