// The kernels that build tables of taps, for the back ends that run on the host.
#pragma once

#include <memory>

#include "device/executable.hpp"

namespace pf::device {

/// For a kernel that has `taps`. Each job is of one image.
std::unique_ptr<Executable> load_host_table(const plan::Kernel& kernel);

}  // namespace pf::device
