// The text of `explain`.
#pragma once

#include <string>

#include "api/compiler.hpp"

namespace pf::api {

std::string explain(const Compiler& compiler, const ConstView& input, const View& output,
                    const RunOptions& options);

}  // namespace pf::api
