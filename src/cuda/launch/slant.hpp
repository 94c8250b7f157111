// How steeply a warp's rows cross those of its source, which only a run's numbers tell.
#pragma once

#include "device/executable.hpp"
#include "plan/kernel.hpp"

namespace pf::cuda {

/// Whether the pixels of a row load from so many source rows that squares of them are quicker. It judges by
/// the program's first load, along the middle of the image.
bool is_slanted(const plan::Kernel& kernel, const device::Job& job, const device::Box& box);

}  // namespace pf::cuda
