// A filter's sums written into the programs beside them, so that each is one compiled loop.
#pragma once

#include <optional>

#include "cpu/code.hpp"
#include "plan/kernel.hpp"

namespace pf::cpu {

/// The head under each tap of a column, and their sum: from the input ports, once for each tap, to the
/// channels. Nothing where a ring of the head's results would be quicker.
std::optional<Code> head_with_sums(const plan::Kernel& kernel);

/// The sums along a row, and the tail. For each channel in turn, it has an input for each `step` taps, whose
/// pixels are that many floats. Nothing where there are too many taps to gain.
std::optional<Code> tail_with_sums(const plan::Kernel& kernel);

}  // namespace pf::cpu
