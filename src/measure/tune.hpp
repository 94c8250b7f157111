// Searches for the fastest way to launch a run's kernels and to slice its host views, and saves it.
#pragma once

#include <vector>

#include "measure/bench_buffers.hpp"
#include "measure/timings.hpp"

namespace pf::measure {

std::vector<Tuned> tune_kernels(const Runner& runner, const Call& call, Pixels pixels);

/// For the call with its views in the memory that `where` gives.
Tuned tune_slices(const Runner& runner, const Call& call,
                  const std::function<Memory(const ConstView&)>& where);

/// Both, for views that lie where the call's do.
TuneResult tune(const Runner& runner, const Call& call);

}  // namespace pf::measure
