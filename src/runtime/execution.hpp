// Joins a schedule to a run's addresses, and carries it out.
#pragma once

#include <memory>
#include <vector>

#include "runtime/request.hpp"
#include "runtime/schedule.hpp"

namespace pf::runtime {

/// What a Place counts from. A workspace or a table that has not been supplied is null, which tells a job as
/// much of its alignment as the real one would.
class Addresses {
 public:
  /// Takes those of the request's views.
  explicit Addresses(const Request& request);

  /// Builds the plans' tables, or finds them, and keeps them as long as it lives, or a graph that `queue`
  /// captures.
  void add_tables(device::Queue& queue);
  /// For the inputs that are set aside.
  void add_workspaces(const Schedule& schedule, device::Queue& queue);

  [[nodiscard]] device::Plane at(const Place& place, void* workspace) const;

  /// A job for each part of the launch, at the start of `jobs`, whose memory it reuses.
  std::span<device::Job> fill(std::vector<device::Job>& jobs, const Launch& launch,
                              void* workspace = nullptr) const;

 private:
  /// One table for each of those plans, which are one and the same, in one launch.
  void build_tables(const device::Executable& builder, std::span<const int> plans, device::Queue& queue);

  const Request& request_;
  std::vector<const void*> bases_;
  std::vector<std::shared_ptr<void>> held_;
};

inline const device::Executable& executable_of(const Request& request, const Launch& launch) {
  return *request.plans[launch.parts.front().plan].compiled->executables[launch.kernel];
}

/// On a GPU it only queues the work, unless it `waits` or some view is out of the device's reach.
void execute(const Schedule& schedule, const Request& request, const RunOptions& options, bool waits);

/// Compiles its kernels and builds its tables, which a run that is being captured could not.
void prepare(const Schedule& schedule, const Request& request);

}  // namespace pf::runtime
