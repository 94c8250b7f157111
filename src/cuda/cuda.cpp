// The CUDA back ends, one a GPU, and the list of GPUs.
#include "cuda/cuda.hpp"

#include <map>
#include <mutex>

#include "base/fork_guard.hpp"
#include "cuda/codegen/kernel_config.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "cuda/driver/queues.hpp"
#include "cuda/jpeg/decoder.hpp"
#include "cuda/launch/banded.hpp"
#include "cuda/launch/executable.hpp"
#include "cuda/launch/reduction.hpp"
#include "cuda/launch/relayout.hpp"
#include "cuda/launch/table_builder.hpp"

namespace pf::cuda {
namespace {

class Backend final : public device::Device {
 public:
  /// Without a GPU, it can only describe kernels.
  explicit Backend(const Gpu* gpu, const Specs& imagined = {})
      : Device(pf::Device::cuda(gpu != nullptr ? gpu->index() : 0)),
        gpu_(gpu),
        specs_(gpu != nullptr ? gpu->specs() : imagined) {}

  [[nodiscard]] int architecture() const override { return specs_.architecture; }

  [[nodiscard]] const Gpu* gpu() const { return gpu_; }

  /// Neighbouring tiles each sum the columns that they share, which the widest taps would make most of them.
  [[nodiscard]] bool fuses(const plan::Filter& filter) const override {
    if (filter.rounding) return suits_banded(filter, specs_);
    return filter.is_stencil || filter.x.count <= 2 * tile_threads;
  }

  /// A tile has the shared memory for so many channels.
  [[nodiscard]] int max_port_samples() const override { return 16; }

  [[nodiscard]] std::unique_ptr<device::Executable> load(const plan::Kernel& kernel) const override {
    if (kernel.relayout != plan::Relayout::none) return load_relayout(kernel, gpu_);
    if (kernel.taps) return load_table_kernel(kernel, gpu_);
    if (kernel.reduction) return load_reduction(kernel, gpu_);
    return std::make_unique<Executable>(kernel, gpu_);
  }

  [[nodiscard]] std::shared_ptr<void> count_replays(void* stream) const override {
    return cuda::count_replays(*gpu_, stream);
  }

  [[nodiscard]] std::unique_ptr<device::Executable> load_builder(const ir::TapTable& table) const override {
    return table_builder(gpu_, table);
  }

  [[nodiscard]] std::unique_ptr<device::JpegBatch> start_decoding(std::span<const JpegScan* const> scans,
                                                                  void* stream, int threads) const override {
    return jpeg::start_decoding(*gpu_, scans, stream, threads);
  }

  [[nodiscard]] std::unique_ptr<device::Queue> queue(void* stream, int threads) const override {
    return queue_on(*gpu_, stream, threads);
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const override {
    return gpu_->allocate(bytes);
  }
  [[nodiscard]] std::shared_ptr<void> constant(std::span<const std::uint32_t> words) const override {
    return gpu_->hold(std::as_bytes(words));
  }
  [[nodiscard]] std::shared_ptr<std::uint32_t> shared_word() const override {
    return mapped_word(gpu_->index());
  }
  [[nodiscard]] std::size_t free_bytes() const override {
    return gpu_ != nullptr ? cuda::free_bytes(gpu_->index()) : Specs().memory_bytes;
  }

  void release_memory() const override {
    free_idle_lanes(*gpu_);
    gpu_->trim();
  }

  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::size_t bytes) const override {
    return gpu_->allocate_pinned(bytes);
  }
  [[nodiscard]] std::shared_ptr<void> pin(void* data, std::size_t bytes) const override {
    return gpu_->pin(data, bytes);
  }
  [[nodiscard]] bool is_pinned(const ConstView& view) const override {
    return gpu_ != nullptr && cuda::is_pinned(gpu_->index(), view);
  }

  void save_tuning(const std::string& key, const std::vector<int>& numbers, Keep keep) const override {
    save_numbers(gpu_->index(), key, numbers, keep);
  }
  [[nodiscard]] std::vector<int> saved_tuning(const std::string& key) const override {
    return gpu_ != nullptr ? saved_numbers(gpu_->index(), key) : std::vector<int>();
  }

 private:
  const Gpu* gpu_;
  Specs specs_;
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

const device::Device& backend(int index) { return backend_of(&Gpu::get(index)); }

const device::Device& backend_or_model(int index) {
  try {
    gpu_count();
  } catch (const Error&) {
    return backend_of(nullptr);
  }
  return backend(index);
}

const device::Device& model(int architecture) {
  const ForkGuard fork_guard;
  static std::mutex mutex;
  static auto& models = *new std::map<int, Backend>;
  // Of what a plan depends on, this is all that differs.
  const bool is_for_servers = architecture % 10 == 0 && architecture < 120;
  const int kibibytes =
      architecture < 80 ? 64 : (is_for_servers || architecture == 87 ? (architecture < 90 ? 163 : 227) : 99);
  const std::scoped_lock lock(mutex);
  return models
      .try_emplace(architecture, nullptr,
                   Specs{.architecture = architecture, .block_shared_bytes = kibibytes << 10})
      .first->second;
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
