// The CPU back end: a vector interpreter over strips of pixels, on all cores.
#pragma once

#include <string>

#include "device/device.hpp"

namespace pf::cpu {

const device::Device& backend();

/// The vector instructions and the number of threads that it uses on this machine.
std::string description();

}  // namespace pf::cpu
