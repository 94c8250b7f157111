// Runs a plan of several kernels on the CPU a band at a time, so that its temporaries stay in a core's cache.
#pragma once

#include "runtime/launches.hpp"

namespace pf::api {

/// False, with nothing done, if that would gain nothing. `box` is what to make of the output.
bool run_in_bands(const Run& run, const plan::Box& box, const Launcher& launcher);

}  // namespace pf::api
