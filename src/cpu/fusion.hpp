// Turns runs of steps into single ones, whose values stay in the processor's registers.
#pragma once

#include "cpu/code.hpp"

namespace pf::cpu {

/// Moves the steps that cannot be fused out from among those that can. It comes before `remove_copies`.
void gather_runs(Code& code);

/// It comes after `remove_copies`.
void fuse_runs(Code& code);

}  // namespace pf::cpu
