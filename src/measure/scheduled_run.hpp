// A run that has been checked, planned and scheduled, to be looked at in place of being executed.
#pragma once

#include <functional>

#include "runtime/execution.hpp"
#include "runtime/runner.hpp"

namespace pf::measure {

using runtime::Call;
using runtime::Runner;

/// One launch of its schedule.
struct ScheduledLaunch {
  const runtime::Request& request;
  const runtime::Tile& tile;
  const runtime::Launch& launch;
  std::span<device::Job> jobs;  ///< One for each part.

  [[nodiscard]] const runtime::CompiledPlan& plan() const {
    return *request.plans[launch.parts.front().plan].compiled;
  }
  [[nodiscard]] const plan::Kernel& kernel() const { return plan().plan.kernels[launch.kernel]; }
  [[nodiscard]] const device::Executable& executable() const { return executable_of(request, launch); }
};

class ScheduledRun {
 public:
  /// The views need no pixels, and a GPU need not be there. Its jobs cannot run.
  ScheduledRun(const Runner& runner, const Call& call, Device device);
  /// Likewise for the model of a GPU.
  ScheduledRun(const Runner& runner, const Call& call, const device::Device& model);
  /// With memory from `queue`, so that each of its jobs can run there again and again. No views may overlap.
  ScheduledRun(const Runner& runner, const Call& call, Device device, device::Queue& queue);
  ScheduledRun(const ScheduledRun&) = delete;
  ScheduledRun& operator=(const ScheduledRun&) = delete;
  ~ScheduledRun() = default;

  [[nodiscard]] const runtime::Request& request() const { return request_; }
  [[nodiscard]] const runtime::Schedule& schedule() const { return *schedule_; }

  void for_each_launch(const std::function<void(const ScheduledLaunch&)>& visit) const;

 private:
  ScheduledRun(const Runner& runner, const Call& call, Device device, runtime::Purpose purpose,
               const device::Device* model = nullptr);

  runtime::Request request_;
  runtime::Addresses addresses_;
  std::shared_ptr<const runtime::Schedule> schedule_;
  std::shared_ptr<void> workspace_;
};

}  // namespace pf::measure
