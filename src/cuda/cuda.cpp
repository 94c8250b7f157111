// The CUDA back ends, one a GPU, and the list of GPUs.
#include "cuda/cuda.hpp"

#include <map>
#include <mutex>

#include "base/fork_guard.hpp"
#include "cuda/codegen/kernel_config.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "cuda/driver/transfer_lane.hpp"
#include "cuda/launch/executable.hpp"

namespace pf::cuda {
namespace {

class Backend final : public device::Backend {
 public:
  explicit Backend(const Gpu* gpu) : gpu_(gpu) {}

  [[nodiscard]] const Gpu* gpu() const { return gpu_; }

  /// Neighbouring tiles each sum the columns that they share, which the widest taps would make most of them.
  [[nodiscard]] bool fuses(const plan::Filter& filter) const override {
    return filter.x.count <= 2 * tile_threads;
  }

  [[nodiscard]] std::unique_ptr<device::Executable> load(const plan::Kernel& kernel) const override {
    return std::make_unique<Executable>(kernel, gpu_);
  }

  [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes, void* stream) const override {
    return gpu_->allocate_on(stream, bytes);
  }

  void release_scratch() const override {
    TransferLane::scrap_idle(*gpu_);
    gpu_->trim();
  }

  [[nodiscard]] std::shared_ptr<void> constant(std::vector<std::uint32_t> words) const override {
    return gpu_->hold(std::as_bytes(std::span(words)));
  }

  void retain(const std::shared_ptr<void>& constant, void* stream) const override {
    gpu_->keep_if_captured(constant, stream);
  }

 private:
  const Gpu* gpu_;
};

const Backend& backend_of(const Gpu* gpu) {
  thread_local const Backend* last = nullptr;
  if (last != nullptr && last->gpu() == gpu) return *last;
  const ForkGuard fork_guard;
  static std::mutex mutex;
  static auto& backends = *new std::map<const Gpu*, Backend>;
  const std::lock_guard lock(mutex);
  last = &backends.try_emplace(gpu, gpu).first->second;
  return *last;
}

DeviceInfo info_of(int index) {
  const Specs specs = specs_of(index);
  const std::string what =
      fmt::format("{}, sm_{}, {} multiprocessors, {:.1f} GiB", specs.name, specs.architecture,
                  specs.multiprocessors, static_cast<double>(specs.memory_bytes) / 0x1p30);
  try {
    return {Device::cuda(index), true, fmt::format("{}, {}", what, compiler_for(specs.architecture))};
  } catch (const Error& error) {
    return {Device::cuda(index), false, fmt::format("{}: {}", what, error.what())};
  }
}

}  // namespace

const device::Backend& backend(int index) { return backend_of(&Gpu::get(index)); }

const device::Backend& backend_or_model(int index) {
  try {
    gpu_count();
  } catch (const Error&) {
    return backend_of(nullptr);
  }
  return backend(index);
}

std::vector<DeviceInfo> devices() {
  try {
    std::vector<DeviceInfo> gpus(gpu_count());
    for (int index = 0; index < std::ssize(gpus); ++index) gpus[index] = info_of(index);
    return gpus;
  } catch (const Error& error) {
    return {{Device::cuda(), false, error.what()}};
  }
}

}  // namespace pf::cuda
