// What --device means.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "pixfuse/pipeline.hpp"

namespace pf::cli {

/// Nothing for "auto".
std::optional<Device> parse_device(std::string_view name);

/// Chooses a device for each image of a run. It leaves CUDA alone until a GPU is wanted.
class DeviceChooser {
 public:
  /// Throws if the options name a GPU that cannot be used.
  DeviceChooser(const Pipeline& pipeline, const RunOptions& options);

  /// For an image that is taken to be like the others of the `remaining`.
  Device choose(const Shape& input, const Shape& output, std::size_t remaining);

 private:
  std::optional<Device> named_;
  std::optional<Device> started_;  ///< Under `auto`, once the search is paid for: a GPU, or else the CPU.
  double stages_;
  double threads_;
};

}  // namespace pf::cli
