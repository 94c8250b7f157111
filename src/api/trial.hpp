// A run on doubles of its images, which can be timed as a whole or kernel by kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/doubles.hpp"
#include "api/stopwatch.hpp"
#include "backend/cuda/knobs.hpp"

namespace pf::api {

/// All its images are where the stopwatch's device works. Times are in microseconds.
class Trial {
 public:
  struct Kernel {
    std::string route;
    std::uint64_t bytes = 0;
    const backend::Executable* executable = nullptr;
    std::vector<std::vector<backend::Job>> jobs{};  ///< For each set of images.

    /// Of a trial on a GPU.
    [[nodiscard]] const cuda::Executable& on_gpu() const {
      return dynamic_cast<const cuda::Executable&>(*executable);
    }
  };

  Trial(const Compiler& compiler, const Call& call, Pixels pixels, const Stopwatch& stopwatch);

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

  const Compiler& compiler_;
  const Stopwatch& stopwatch_;
  Run plan_;  // Keeps the executables.
  Doubles doubles_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<Kernel> kernels_;
};

/// Of a run that waits, with that many slices.
double time_from_host(const Compiler& compiler, Call call, int slices);

}  // namespace pf::api
