// Range analysis. The planner asks what a program's structure alone says of its values, and bounds inference
// what they are in one run. Rounding keeps order, so an instruction's own results at the corners bound it
// with no margin.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "ir/program.hpp"

namespace pf::ir {

/// Holds every value that an instruction can give. A boolean is -1 or 0. An f32 may be NaN only if both ends
/// are infinite, and -0 only if `low` is below 0.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool within(double from, double to) const { return low >= from && high <= to; }
};

Range anything(Kind kind);
Range any_sample(Channel channel);
Range exactly(Kind kind, std::uint32_t bits);
Range hull(Range a, Range b);

/// `earlier` holds the ranges of the instructions of `code` that come before this one. A uniform, a position
/// and what a variable holds may be anything.
Range infer_range(const Instruction& instruction, const Program& program, std::span<const Range> earlier);

/// The same, but it does not follow f32 arithmetic. Ranges choose polynomials and which sums merge, so what
/// the planner sees of them is part of the definition of a result.
Range planning_range(const Instruction& instruction, const Program& program, std::span<const Range> earlier);

}  // namespace pf::ir
