// What --device means.
#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>

#include "estimate.hpp"

namespace pf::cli {

/// Throws, with the reason, for a GPU that cannot be started. It leaves NVRTC alone, which cached kernels do
/// not need.
void require_usable(Device wanted);

Device first_usable_gpu_or_cpu();

/// Chooses a device for each frame of a run. It leaves CUDA alone until a GPU is wanted. Threads may share
/// one.
class DeviceChooser {
 public:
  /// Throws if the options name a GPU that cannot be used.
  explicit DeviceChooser(std::optional<Device> named);

  /// For a frame that is taken to be like the others of the `remaining`.
  Device choose(const Estimate& estimate, std::size_t remaining);

 private:
  std::optional<Device> named_;
  std::optional<Device> started_;  ///< Under `auto`, once the search is paid for: a GPU, or else the CPU.
  std::mutex mutex_;
};

/// Which device `auto` takes for so many frames, and why.
std::string explain_choice(const Estimate& estimate, std::size_t frames);

}  // namespace pf::cli
