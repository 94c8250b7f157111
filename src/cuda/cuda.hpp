// The CUDA back end. Nothing here touches the driver until it has to.
#pragma once

#include <vector>

#include "device/device.hpp"
#include "pixfuse/device.hpp"

namespace pf::cuda {

/// Throws, with the reason, if that GPU is not usable.
const device::Device& backend(int index);

/// That GPU's back end or, if it is not usable, one that can describe kernels for an H100.
const device::Device& backend_or_model(int index);

/// One that plans as a GPU of that architecture would, and runs nothing.
const device::Device& model(int architecture);

std::vector<DeviceInfo> devices();

}  // namespace pf::cuda
