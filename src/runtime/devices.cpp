// Finds the back end behind a pf::Device.
#include "runtime/devices.hpp"

#include "base/fail.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda.hpp"
#include "cuda/driver/compiled_kernels.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "reference/reference.hpp"

namespace pf::runtime {

const device::Device& open_device(Device id) {
  switch (id.kind) {
    case Device::Kind::cpu: return cpu::backend();
    case Device::Kind::cuda: return cuda::backend(id.index);
    case Device::Kind::reference: return reference::backend();
    case Device::Kind::automatic: break;
  }
  fail(Error::Kind::device, "auto chooses where a run computes, and holds no memory; name cpu or a GPU");
}

const device::Device& device_or_model(Device id) {
  return on_gpu(id) ? cuda::backend_or_model(id.index) : open_device(id);
}

const device::Device& gpu_model(int architecture) { return cuda::model(architecture); }

device::CompiledKernel compile_ahead(const std::string& source, int architecture) {
  return cuda::compile_ahead(source, architecture);
}

void add_compiled(std::span<device::CompiledKernel> kernels) { cuda::add_compiled(kernels); }

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> all = cuda::devices();
  all.insert(all.begin(), {Device::cpu(), true, cpu::description()});
  all.push_back({Device::reference(), true, "slow and plain, to check the others against"});
  return all;
}

void seek_nvrtc_in(std::string folders) { cuda::seek_nvrtc_in(std::move(folders)); }

void check_residence(const ConstView& view) { cuda::check_residence(view); }

void copy_view(const ConstView& from, const View& to, void* stream) {
  const auto queue = open_device(on_gpu(from.device) ? from.device : to.device).queue(stream, 1);
  for_each_slab(from, to, [&](const Slab& slab) { queue->copy(slab, device::Pageable::neither); });
  queue->wait();
}

}  // namespace pf::runtime
