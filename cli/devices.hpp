// What --device means.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

#include "pixfuse/pipeline.hpp"

namespace pf::cli {

/// Nothing for "auto".
std::optional<Device> parse_device(std::string_view name);

/// Throws, with the reason, for a GPU that cannot be used.
void require_usable(Device wanted);

Device first_usable_gpu_or_cpu();

/// Chooses a device for each image of a run. It leaves CUDA alone until a GPU is wanted.
class DeviceChooser {
 public:
  /// Throws if the options name a GPU that cannot be used.
  DeviceChooser(const Pipeline& pipeline, const RunOptions& options);

  /// For an image that is taken to be like the others of the `remaining`.
  Device choose(const Shape& input, const Shape& output, std::size_t remaining);

  /// The time that a frame took on the CPU replaces the estimate for those that follow, until `forget`.
  void learn(Device device, std::chrono::duration<double> time);
  void forget() { cpu_seconds_.reset(); }

 private:
  std::optional<Device> named_;
  std::optional<Device> started_;  ///< Under `auto`, once the search is paid for: a GPU, or else the CPU.
  std::optional<double> cpu_seconds_;
  double stages_;
  double threads_;
};

}  // namespace pf::cli
