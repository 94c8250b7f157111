// Turns bound plans and views that the device can reach into jobs, with their temporaries and tables.
#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>

#include "runtime/plan_cache.hpp"
#include "runtime/request.hpp"

namespace pf::api {

/// As numbers, because a dry run's null is offset too, and row 0 of a plane need not exist.
inline std::byte* offset(void* data, std::ptrdiff_t bytes) {
  return std::bit_cast<std::byte*>(reinterpret_cast<std::intptr_t>(data) + bytes);
}

/// One kernel, over all the parts that share its plan.
struct Launch {
  const CompiledPlan& compiled;
  int index;                                 ///< Of the kernel in the plan.
  std::span<const device::Job> jobs;         ///< One for each part.
  std::span<const BoundPlan* const> bounds;  ///< Likewise.
  bool is_list;                              ///< Whether each part is one image.
  std::string_view copy_of;                  ///< The input, if this only takes it out of an output's way.

  [[nodiscard]] const plan::Kernel& kernel() const { return compiled.plan.kernels[index]; }
  [[nodiscard]] const device::Executable& executable() const { return *compiled.executables[index]; }
};

using LaunchVisitor = std::function<void(const Launch&)>;

void run_launch(const Launch& launch);

/// Of all the temporaries of a run.
std::size_t temporary_bytes(const Run& run);

struct Launcher {
  const device::Backend& backend;
  const RunOptions& options;
  Purpose purpose;
  const LaunchVisitor& visit;
  void* stream = options.stream;
  int threads = options.threads;
  std::uint32_t* overrun = nullptr;  ///< See device::Job.
  device::Interruption* interruption = nullptr;
  /// If given, it gets all memory that jobs use besides the views, so that they can run again.
  std::vector<std::shared_ptr<void>>* kept = nullptr;

  /// Null in a dry run.
  [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes) const {
    return purpose == Purpose::run ? keep(backend.scratch(bytes, stream)) : nullptr;
  }
  [[nodiscard]] std::shared_ptr<void> keep(std::shared_ptr<void> memory) const {
    if (kept != nullptr) kept->push_back(memory);
    return memory;
  }

  /// Visits each kernel of each plan among `bounds`, which has an entry for each part.
  void launch(std::span<const BoundPlan> bounds, const Inputs& inputs, std::span<const View> outputs,
              std::string_view copy_of = {}) const;
};

}  // namespace pf::api
