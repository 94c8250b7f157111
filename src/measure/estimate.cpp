// Prices the instructions and bytes of the CPU's plan. docs/streams.md says how the prices were measured.
#include "measure/estimate.hpp"

#include <algorithm>

#include "base/float_mode.hpp"
#include "base/fork_guard.hpp"
#include "base/worker_pool.hpp"
#include "measure/traffic.hpp"
#include "runtime/devices.hpp"

namespace pf::measure {
namespace {

constexpr double core_instruction = 0.02e-9;
constexpr double core_byte = 0.04e-9;
/// What all cores together can move.
constexpr double host_byte = 0.02e-9;

constexpr double gpu_instruction = 0.05e-12;
constexpr double link_byte = 0.035e-9;
constexpr double gpu_run = 30e-6;
constexpr double driver_start = 0.6;
constexpr double kernel_start = 0.3;

constexpr double core_jpeg_byte = 14e-9;
constexpr double gpu_jpeg_byte = 0.1e-9;
constexpr double gpu_jpeg_run = 500e-6;
constexpr double decoder_start = 1;

}  // namespace

Estimate estimate(const Runner& runner, const Call& call) {
  const DefaultFloatMode float_mode;
  const ScheduledRun run(runner, call, Device::cpu());
  Estimate seconds{
      .gpu = gpu_run,
      .gpu_start = driver_start + kernel_start * count(run.request().plans.front().compiled->plan.kernels),
      .threads = threads_up_to(available_threads(), call.options.threads),
      .workspace_bytes = run.schedule().device_bytes()};
  run.for_each_launch([&](const ScheduledLaunch& launch) {
    const double instructions = instructions_of(launch);
    const auto [read, written] = traffic_of(launch);
    const auto bytes = static_cast<double>(read + written);
    seconds.cpu +=
        std::max((instructions * core_instruction + bytes * core_byte) / seconds.threads, bytes * host_byte);
    seconds.gpu += instructions * gpu_instruction;
  });
  for (const ConstView& view : run.request().views)
    seconds.gpu += static_cast<double>(dense_bytes(view.shape())) * link_byte;
  return seconds;
}

Estimate with_jpegs(Estimate seconds, std::size_t bytes) {
  if (bytes == 0) return seconds;
  seconds.cpu += static_cast<double>(bytes) * core_jpeg_byte / seconds.threads;
  seconds.gpu += gpu_jpeg_run + static_cast<double>(bytes) * gpu_jpeg_byte;
  seconds.gpu_start += decoder_start;
  return seconds;
}

Device first_usable_gpu_or_cpu() {
  for (const DeviceInfo& info : runtime::list_devices()) {
    if (on_gpu(info.device) && info.usable) return info.device;
  }
  return Device::cpu();
}

Device DeviceChooser::choose(const Estimate& estimate, std::optional<std::size_t> remaining) {
  if (estimate.saving() <= 0) return Device::cpu();
  {
    const ForkGuard fork_guard;
    const std::scoped_lock lock(mutex_);
    if (started_) return *started_;
    forgone_ += estimate.saving();
    if (remaining ? !estimate.pays_to_start(*remaining) : forgone_ <= estimate.gpu_start)
      return Device::cpu();
  }
  const Device found = first_usable_gpu_or_cpu();
  const ForkGuard fork_guard;
  const std::scoped_lock lock(mutex_);
  return started_.emplace(found);
}

}  // namespace pf::measure
