// Range analysis: what a program's structure alone says about its values.
#pragma once

#include <limits>
#include <span>

#include "ir/program.hpp"

namespace pf::ir {

/// Bounds on a value. With `low` above -inf it is no NaN, and with `low` at 0 or more it is no -0.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool within(double from, double to) const { return low >= from && high <= to; }
};

/// `earlier` holds the ranges of the instructions before this one.
Range infer_range(const Instruction& instruction, std::span<const Channel> inputs,
                  std::span<const Range> earlier);

}  // namespace pf::ir
