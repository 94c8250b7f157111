// The sums along a row that is being enlarged. Neighbouring outputs then read neighbouring columns, so the
// values under one tap of a whole vector come from one load and a permutation.
#pragma once

#include <span>

#include "cpu/loops.hpp"

namespace pf::cpu {

/// False if the columns under some tap of some vector lie further apart than a vector is long. A tap's index
/// numbers the columns, of which the first is number `origin`.
bool arrange_in_lanes(std::span<const Sum> sums, int origin, LaneSums& arranged);

}  // namespace pf::cpu
