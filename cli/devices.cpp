// Names, chooses and lists devices.
#include "devices.hpp"

#include <algorithm>
#include <charconv>
#include <thread>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "commands.hpp"
#include "report.hpp"
#include "text/script.hpp"

namespace pf::cli {
namespace {

// The estimate behind `auto`, in seconds. docs/command-line.md states it.
constexpr double gpu_start = 1;
constexpr double copy_per_byte = 0.1e-9;
constexpr double core_per_sample_and_op = 0.5e-9;

double samples_of(const Shape& shape) {
  return static_cast<double>(shape.width) * shape.height * shape.batch * shape.format.channels();
}

}  // namespace

void require_usable(Device wanted) {
  if (!on_gpu(wanted)) return;
  std::vector<DeviceInfo> gpus = devices();
  std::erase_if(gpus, [](const DeviceInfo& info) { return !on_gpu(info.device); });
  auto found = std::ranges::find(gpus, wanted, &DeviceInfo::device);
  if (found == gpus.end()) {
    if (gpus.empty() || std::ranges::any_of(gpus, &DeviceInfo::usable)) {
      fail(Error::Kind::device, "there is no {}; 'pixfuse devices' lists what there is", wanted.name());
    }
    found = gpus.begin();
  }
  if (!found->usable) {
    fail(Error::Kind::device, "{} is not usable: {}; --device cpu gives the same result", wanted.name(),
         found->description);
  }
}

Device first_usable_gpu_or_cpu() {
  for (const DeviceInfo& info : devices()) {
    if (on_gpu(info.device) && info.usable) return info.device;
  }
  return Device::cpu();
}

std::optional<Device> parse_device(std::string_view name) {
  const std::string word = lowercase(name);
  if (word == "auto") return std::nullopt;
  if (word == "cpu") return Device::cpu();
  if (word == "reference") return Device::reference();
  if (word == "cuda") return Device::cuda();
  if (constexpr std::string_view prefix = "cuda:"; word.starts_with(prefix)) {
    int index = -1;
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data() + prefix.size(), end, index).ptr == end && index >= 0) {
      return Device::cuda(index);
    }
  }
  refuse("unknown device '{}'; use auto, cpu, cuda, cuda:N or reference", name);
}

DeviceChooser::DeviceChooser(const Pipeline& pipeline, const RunOptions& options)
    : named_(options.device),
      stages_(static_cast<double>(text::parse(pipeline.text(), {}).stages.size())),
      threads_(std::max(std::thread::hardware_concurrency(), 1U)) {
  if (options.threads > 0) threads_ = std::min<double>(threads_, options.threads);
  if (named_) require_usable(*named_);
}

Device DeviceChooser::choose(const Shape& input, const Shape& output, std::size_t remaining) {
  if (named_) return *named_;
  const double samples = std::max(samples_of(input), samples_of(output));
  const double copies = static_cast<double>(dense_bytes(input) + dense_bytes(output)) * copy_per_byte;
  const double saving = cpu_seconds_.value_or(samples * stages_ * core_per_sample_and_op / threads_) - copies;
  if (!started_ && saving * static_cast<double>(remaining) > gpu_start) started_ = first_usable_gpu_or_cpu();
  return started_ && saving > 0 ? *started_ : Device::cpu();
}

void DeviceChooser::learn(Device device, std::chrono::duration<double> time) {
  // The least, so that one frame which the system held up starts no GPU.
  if (device == Device::cpu()) cpu_seconds_ = std::min(cpu_seconds_.value_or(time.count()), time.count());
}

std::string describe_devices() {
  std::string text;
  for (const auto& [device, usable, description] : devices()) {
    text += fmt::format("{:<11}{}{}\n", device.name(), usable ? "" : "not usable: ", description);
  }
  return text;
}

}  // namespace pf::cli
