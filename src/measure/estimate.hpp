// What a run in host memory would take on either kind of device, and which to choose. Estimating loads no
// CUDA.
#pragma once

#include <mutex>
#include <optional>

#include "measure/scheduled_run.hpp"

namespace pf::measure {

/// In seconds.
struct Estimate {
  double cpu = 0;
  double gpu = 0;        ///< With its way there and back.
  double gpu_start = 0;  ///< Once: the driver, and compiling.
  int threads = 1;
  std::size_t workspace_bytes = 0;  ///< For temporaries, on the CPU.

  [[nodiscard]] double saving() const { return cpu - gpu; }
  [[nodiscard]] bool pays_to_start(std::size_t runs) const {
    return saving() * static_cast<double>(runs) > gpu_start;
  }
};

Estimate estimate(const Runner& runner, const Call& call);

/// Adds the decoding of so many bytes of JPEGs, of the kind that a GPU decodes.
Estimate with_jpegs(Estimate seconds, std::size_t bytes);

Device first_usable_gpu_or_cpu();

/// Leaves CUDA alone until a GPU would pay for its start: over the runs that are known to be left, or over
/// those that have gone to the CPU. Threads may share one.
class DeviceChooser {
 public:
  /// For a run that is taken to be like the others of the `remaining`, if their number is known.
  Device choose(const Estimate& estimate, std::optional<std::size_t> remaining = std::nullopt);

 private:
  std::mutex mutex_;
  double forgone_ = 0;             // The seconds that a GPU would have saved so far.
  std::optional<Device> started_;  // Once the search is paid for: a GPU, or else the CPU.
};

}  // namespace pf::measure
