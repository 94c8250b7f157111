// A pipeline's way from a call to its work: check, plan, schedule, execute. Plans and schedules are kept.
#pragma once

#include <memory>

#include "base/lru_cache.hpp"
#include "runtime/request.hpp"
#include "runtime/schedule.hpp"

namespace pf::runtime {

struct RunFlags {
  bool waits = false;        ///< Until the run is complete, wherever its views are.
  bool has_company = false;  ///< Whether other runs keep the link busy, so that slicing would gain nothing.
};

/// The policy under which that request runs.
Policy policy_for(const Request& request, const RunOptions& options, bool has_company = false);

/// Threads may share one.
class Runner {
 public:
  /// `compiled_file` names the one that it has come from, if any.
  explicit Runner(text::Script script = {}, std::string compiled_file = {})
      : plans_(std::move(script)), compiled_file_(std::move(compiled_file)) {}

  [[nodiscard]] const PlanCache& plans() const { return plans_; }
  [[nodiscard]] const text::Script& script() const { return plans_.script(); }
  [[nodiscard]] bool needs_gpu() const { return needs_gpu_; }

  /// It schedules only if no kept schedule serves.
  [[nodiscard]] std::shared_ptr<const Schedule> schedule_for(const Request& request,
                                                             const Policy& policy) const;

  void run(const Call& call, Device device, RunFlags flags = {}) const;
  void run(const Request& request, const RunOptions& options, RunFlags flags) const;
  void prepare(const Call& call, Device device) const;

 private:
  struct Kept : Schedule {
    std::vector<double> values;  ///< Those of its plan's host program.
  };

  static constexpr std::size_t max_schedules = 64, max_schedule_bytes = 8 << 20;

  /// Does `work`. If that lacks a kernel and a compiler, the error says how to compile the file anew.
  void with_advice(const Request& request, const RunOptions& options, const auto& work) const;

  PlanCache plans_;
  std::string compiled_file_;
  bool needs_gpu_ = find_native(script()) != nullptr;
  mutable LruCache<const Kept> schedules_{max_schedules, max_schedule_bytes};
};

}  // namespace pf::runtime
