// The registry of devices. Nothing else in the runtime names a back end.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/compiled_kernel.hpp"
#include "device/device.hpp"

namespace pf::runtime {

/// Throws, with the reason, if it is not usable.
const device::Device& open_device(Device id);

/// Likewise, but where there is no GPU, one that can only describe its kernels, as for an H100.
const device::Device& device_or_model(Device id);

std::vector<DeviceInfo> list_devices();

/// Folders, with colons between them, in which NVRTC is sought too.
void seek_nvrtc_in(std::string folders);

/// Throws if a resolved view's memory is plainly not where the view says.
void check_residence(const ConstView& view);

/// Between resolved views of one shape on any devices: after `stream`, and complete on return.
void copy_view(const ConstView& from, const View& to, void* stream);

// For pipelines that are compiled ahead of time. The model of a GPU only plans.
const device::Device& gpu_model(int architecture);
device::CompiledKernel compile_ahead(const std::string& source, int architecture);
void add_compiled(std::span<device::CompiledKernel> kernels);

}  // namespace pf::runtime
