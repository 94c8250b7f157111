// The text of `explain`.
#pragma once

#include <string>

#include "api/compiler.hpp"
#include "api/request.hpp"

namespace pf::api {

std::string explain(const Compiler& compiler, MainInput input, const View& output, const RunOptions& options);

}  // namespace pf::api
