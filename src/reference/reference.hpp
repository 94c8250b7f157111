// The reference back end: one sample at a time, as the oracle of the others.
#pragma once

#include "device/device.hpp"

namespace pf::reference {

const device::Device& backend();

}  // namespace pf::reference
