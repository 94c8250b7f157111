// Interval arithmetic on the instructions of a kernel, whose numbers are known. Rounding keeps order, so
// an instruction's own results at the corners bound it exactly, with no margin.
#pragma once

#include <cstdint>
#include <span>

#include "ir/program.hpp"

namespace pf::plan {

/// Holds every value that an instruction can give. A boolean is -1 or 0. An f32 may be NaN only if both
/// ends are infinite.
struct Interval {
  double low = 0, high = 0;
};

Interval anything(ir::Kind kind);
Interval exactly(ir::Kind kind, std::uint32_t bits);
Interval hull(Interval a, Interval b);

/// For an arithmetic instruction, whose first operand is of `operand_kind`.
Interval apply(const ir::Instruction& instruction, ir::Kind operand_kind, std::span<const Interval> operands);

}  // namespace pf::plan
