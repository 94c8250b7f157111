// The scenes of examples/ as scalar C++.
#pragma once

#include <vector>

#include "workloads.hpp"

namespace pf::bench {

/// The bytes of the row's struct in kernels/scenes.cuh, filled from its pipeline's params.
std::vector<float> scene_numbers(const Workload& row);

/// Fills a dense bgra view on all cores, which take rows as they come free.
void draw_scalar(Job job, const std::vector<float>& numbers, const View& out);

}  // namespace pf::bench
