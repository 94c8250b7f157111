// Runs a kernel's prologue on a GPU, ahead of the kernel.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "cuda/codegen/emit_prologue.hpp"
#include "cuda/driver/modules.hpp"
#include "cuda/launch/launch.hpp"

namespace pf::cuda {

class PrologueLauncher {
 public:
  /// The kernel has to outlive it.
  explicit PrologueLauncher(const plan::Kernel& kernel) : kernel_(kernel), layout_(kernel) {}

  /// Compiles it, if need be.
  const Function& loaded(const Gpu& gpu) const;
  /// Its source, and that which counts replays.
  [[nodiscard]] std::vector<std::string> modules() const;

  /// From the arguments of jobs that have as many images each, a temporary with those of each image.
  [[nodiscard]] std::shared_ptr<void> run(const Gpu& gpu, int jobs,
                                          const std::function<const device::Job&(int)>& job_at,
                                          std::span<const std::byte> arguments) const;

 private:
  const plan::Kernel& kernel_;
  PrologueLayout layout_;
  mutable std::mutex mutex_;
  mutable Function function_;
};

/// See device::Device::count_replays.
std::shared_ptr<void> count_replays(const Gpu& gpu, Handle stream);

}  // namespace pf::cuda
