// A run on copies of its images, which can be timed as a whole or kernel by kernel.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/launch/knobs.hpp"
#include "measure/bench_buffers.hpp"
#include "measure/stopwatch.hpp"

namespace pf::measure {

/// All its images are where the stopwatch's device works. Times are in microseconds.
class TimedRun {
 public:
  struct Kernel {
    std::string route;
    std::uint64_t bytes = 0;
    const device::Executable* executable = nullptr;
    std::vector<std::vector<device::Job>> jobs{};  ///< For each set of images.

    [[nodiscard]] bool has_knobs() const {
      return dynamic_cast<const cuda::Executable*>(executable) != nullptr;
    }
    /// Of one that has.
    [[nodiscard]] const cuda::Executable& on_gpu() const {
      return dynamic_cast<const cuda::Executable&>(*executable);
    }
  };

  TimedRun(const Runner& runner, const Call& call, Pixels pixels, const Stopwatch& stopwatch);

  [[nodiscard]] const std::vector<Kernel>& kernels() const { return kernels_; }

  [[nodiscard]] double time(const Kernel& kernel) const;
  [[nodiscard]] double time(const Kernel& kernel, const cuda::Tuning& tuning) const;
  /// Compiles them all at once.
  [[nodiscard]] std::vector<double> time(const Kernel& kernel,
                                         const std::vector<cuda::Setting>& settings) const;

  /// The whole run, on at most that many CPU threads.
  [[nodiscard]] double time_run(int threads) const;
  /// The whole run as bands of rows, each on a GPU stream of its own, if its outputs can be made in part.
  [[nodiscard]] std::optional<double> time_in_bands(int bands) const;

 private:
  void run(int set, const std::function<void(RunOptions&)>& amend) const;

  const Runner& runner_;
  const Stopwatch& stopwatch_;
  std::unique_ptr<device::Queue> queue_;
  BenchBuffers buffers_;
  std::deque<ScheduledRun> runs_;  // One for each set, with its temporaries.
  std::vector<Kernel> kernels_;
};

/// Of a run that waits, with that many slices.
double time_from_host(const Runner& runner, const BenchBuffers& buffers, Device gpu, int slices);

}  // namespace pf::measure
