// Carries out a run: checks it, plans it, brings its views to the device, and visits its launches.
#pragma once

#include "api/compiler.hpp"
#include "api/launches.hpp"
#include "api/request.hpp"

namespace pf::api {

const backend::Backend& backend_for(Device device, Purpose purpose);

void for_each_launch(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options,
                     Purpose purpose, const LaunchVisitor& visit);

}  // namespace pf::api
