// Recognises a filter in fixed point that comes to the mean of each 2x2 pixels, as an area resize by a half
// does. That needs only sums of four bytes, in 16 bits.
#pragma once

#include "cpu/pair_table.hpp"

namespace pf::cpu {

/// Whether each result is that mean, rounded half to even, of the pixels that follow the last result's.
/// `shift` is that of the rounding between the axes.
bool is_halving(const PairTable& x, const PairTable& y, int shift, const Finish& finish);

}  // namespace pf::cpu
