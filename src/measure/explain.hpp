// The text of `explain`.
#pragma once

#include <string>

#include "runtime/plan_cache.hpp"
#include "runtime/request.hpp"

namespace pf::api {

std::string explain(const PlanCache& compiler, MainInput input, const View& output,
                    const RunOptions& options);

}  // namespace pf::api
