// Names, chooses and lists devices.
#include "devices.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "commands.hpp"
#include "report.hpp"
#include "runtime/executor.hpp"

namespace pf::cli {
namespace {

double saving_of(const Estimate& estimate) { return estimate.cpu - estimate.gpu; }

bool pays_to_start(const Estimate& estimate, std::size_t frames) {
  return saving_of(estimate) * static_cast<double>(frames) > estimate.gpu_start;
}

std::string duration_text(double seconds) {
  if (seconds >= 0.1) return fmt::format("{:.1f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.1f} ms", seconds * 1e3)
                         : fmt::format("{:.0f} µs", std::ceil(seconds * 1e6));
}

}  // namespace

void require_usable(Device wanted) try {
  api::backend_for(wanted, api::Purpose::run);
} catch (const Error& error) {
  fail(error.kind(), "{} is not usable: {}; --device cpu gives the same result", wanted.name(), error.what());
}

Device first_usable_gpu_or_cpu() {
  for (const DeviceInfo& info : devices()) {
    if (on_gpu(info.device) && info.usable) return info.device;
  }
  return Device::cpu();
}

DeviceChooser::DeviceChooser(std::optional<Device> named) : named_(named) {
  if (named_) require_usable(*named_);
}

Device DeviceChooser::choose(const Estimate& estimate, std::size_t remaining) {
  if (named_) return *named_;
  const std::scoped_lock lock(mutex_);
  if (!started_ && pays_to_start(estimate, remaining)) started_ = first_usable_gpu_or_cpu();
  return started_ && saving_of(estimate) > 0 ? *started_ : Device::cpu();
}

std::string explain_choice(const Estimate& estimate, std::size_t frames) {
  const Device gpu = first_usable_gpu_or_cpu();
  std::string verdict = "a GPU never pays";
  if (saving_of(estimate) > 0) {
    const auto least = static_cast<std::uint64_t>(estimate.gpu_start / saving_of(estimate)) + 1;
    verdict =
        least == 1 ? "a GPU pays at once" : fmt::format("a GPU pays from {} frames on", with_commas(least));
  }
  return fmt::format(
      "--device auto takes {} for {} frame{}: {}{}\n"
      "  on the CPU: about {} a frame, on {} thread{}\n"
      "  on a GPU: about {} a frame, there and back, after {} to start\n",
      (pays_to_start(estimate, frames) ? gpu : Device::cpu()).name(), with_commas(frames),
      frames == 1 ? "" : "s", verdict, on_gpu(gpu) ? "" : ", and none is usable here",
      duration_text(estimate.cpu), estimate.threads, estimate.threads == 1 ? "" : "s",
      duration_text(estimate.gpu), duration_text(estimate.gpu_start));
}

std::string describe_devices() {
  std::string text;
  for (const auto& [device, usable, description] : devices()) {
    text += fmt::format("{:<11}{}{}\n", device.name(), usable ? "" : "not usable: ", description);
  }
  return text;
}

}  // namespace pf::cli
