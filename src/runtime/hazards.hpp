// The one test of whether a run would overwrite pixels of an input that it has yet to read.
#pragma once

#include "runtime/tile.hpp"

namespace pf::runtime {

/// If it would, the input has to be set aside before these tiles run.
bool is_at_risk(const Workload& work, int input, std::span<const Tile> tiles);

/// For a run over a region, whose caller may run the others at any time. Throws if these tiles read pixels
/// that those would overwrite.
void check_keeps_to_region(const Workload& work, std::span<const Tile> tiles, const plan::Box& region);

}  // namespace pf::runtime
