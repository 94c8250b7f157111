// The last stage of assembly, once the steps are chosen and in order.
#pragma once

#include "cpu/code.hpp"

namespace pf::cpu {

/// Drops each copy whose two sides can share a place.
void remove_copies(Code& code);

/// Tells each step where the program goes on.
void link_steps(Code& code);

/// Gives a register to each result that is neither a scalar nor a stream.
void allocate_registers(Code& code);

}  // namespace pf::cpu
