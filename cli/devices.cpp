// Names, chooses and lists devices.
#include "devices.hpp"

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "commands.hpp"
#include "report.hpp"
#include "runtime/devices.hpp"

namespace pf::cli {
namespace {

std::string duration_text(double seconds) {
  if (seconds >= 0.1) return fmt::format("{:.1f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.1f} ms", seconds * 1e3)
                         : fmt::format("{:.0f} µs", std::ceil(seconds * 1e6));
}

}  // namespace

void require_usable(Device wanted) try { runtime::open_device(wanted); } catch (const Error& error) {
  fail(error.kind(), "{} is not usable: {}; --device cpu gives the same result", wanted.name(), error.what());
}

std::string explain_choice(const measure::Estimate& estimate, std::size_t frames) {
  const Device gpu = measure::first_usable_gpu_or_cpu();
  std::string verdict = "a GPU never pays";
  if (estimate.saving() > 0) {
    const auto least = static_cast<std::uint64_t>(estimate.gpu_start / estimate.saving()) + 1;
    verdict =
        least == 1 ? "a GPU pays at once" : fmt::format("a GPU pays from {} frames on", with_commas(least));
  }
  return fmt::format(
      "--device auto takes {} for {} frame{}: {}{}\n"
      "  on the CPU: about {} a frame, on {} thread{}\n"
      "  on a GPU: about {} a frame, there and back, after {} to start\n",
      (estimate.pays_to_start(frames) ? gpu : Device::cpu()).name(), with_commas(frames),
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
