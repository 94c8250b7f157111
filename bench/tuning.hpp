// How near the untuned launch of each row comes to the tuned one.
#pragma once

#include <vector>

#include "workloads.hpp"

namespace pf::bench {

/// Prints a line for each kernel, on cuda:0. It saves nothing beyond the process.
void compare_with_tuned(const std::vector<Workload>& rows);

}  // namespace pf::bench
