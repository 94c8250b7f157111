// Runs on a GPU with views in host memory: slice by slice, so that uploads, kernels and downloads overlap.
#pragma once

#include "runtime/launches.hpp"
#include "runtime/staging.hpp"

namespace pf::api {

/// Makes that box of the main output, after all that is on the launcher's stream, and returns when it is
/// complete. Views that are not on the host are on `gpu`. See RunFlags for `has_company`.
void relay(Run& run, const plan::Box& box, const Launcher& launcher, Staging& staging, Device gpu,
           bool has_company);

}  // namespace pf::api
