// Carries out a run: checks it, plans it, brings its views to the device, and visits its launches.
#pragma once

#include "api/internal.hpp"
#include "runtime/launches.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/request.hpp"

namespace pf::api {

const device::Backend& backend_for(Device device, Purpose purpose);

Run plan_run(const PlanCache& compiler, MainInput input, const View& output, const RunOptions& options,
             Purpose purpose);

struct RunFlags {
  bool waits = false;                                  ///< Until the run is complete, wherever its views are.
  std::vector<std::shared_ptr<void>>* kept = nullptr;  ///< See Launcher.
  bool has_company = false;  ///< Whether other runs keep the link busy, so that slicing would gain nothing.
};

void for_each_launch(const PlanCache& compiler, MainInput input, const View& output,
                     const RunOptions& options, Purpose purpose, const LaunchVisitor& visit,
                     RunFlags manner = {});

const PlanCache& plans_of(const Pipeline& pipeline);

}  // namespace pf::api
