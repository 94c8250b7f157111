// Carries out a run: checks it, plans it, brings its views to the device, and visits its launches.
#pragma once

#include "api/compiler.hpp"
#include "api/internal.hpp"
#include "api/launches.hpp"
#include "api/request.hpp"

namespace pf::api {

const backend::Backend& backend_for(Device device, Purpose purpose);

Run plan_run(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options,
             Purpose purpose);

struct Manner {
  bool waits = false;                                  ///< Until the run is complete, wherever its views are.
  std::vector<std::shared_ptr<void>>* kept = nullptr;  ///< See Launcher.
  bool has_company = false;  ///< Whether other runs keep the link busy, so that slicing would gain nothing.
};

void for_each_launch(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options,
                     Purpose purpose, const LaunchVisitor& visit, Manner manner = {});

const Compiler& compiler_of(const Pipeline& pipeline);

}  // namespace pf::api
