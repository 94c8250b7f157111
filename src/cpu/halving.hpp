// The mean of each 2x2 pixels, which an area or a linear resize by a half comes to. That needs only sums of
// four bytes, in 16 bits.
#pragma once

#include "cpu/interpreter.hpp"
#include "cpu/pair_table.hpp"

namespace pf::cpu {

/// Whether each result is that mean, rounded half to even, of the pixels that follow the last result's.
/// `shift` is that of the rounding between the axes.
bool is_halving(const PairTable& x, const PairTable& y, int shift, const Finish& finish);

/// Makes the job's box of `target`, from the pixels of `source` that start at `first`. It needs a CPU with
/// vectors.
void halve(const device::Job& job, const device::Plane& source, Position first, const device::Plane& target,
           std::ptrdiff_t pixel_bytes);

}  // namespace pf::cpu
