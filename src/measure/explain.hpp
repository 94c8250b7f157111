// The text of `explain`, and the source of a run's kernels.
#pragma once

#include <string>

#include "measure/scheduled_run.hpp"

namespace pf::measure {

std::string explain(const Runner& runner, const Call& call, Device device);

/// With a form feed between kernels.
std::string kernel_sources(const Runner& runner, const Call& call, Device device);

}  // namespace pf::measure
