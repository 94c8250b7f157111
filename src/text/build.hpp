// Builds a script's chains into a graph.
#pragma once

#include <vector>

#include "text/evaluate.hpp"

namespace pf::text {

/// Every output of the script, with the main one last. `scope` holds its params and its further inputs.
/// For `flattens`, see RunOptions::flatten.
std::vector<ops::NamedPicture> build_outputs(const Script& script, Scope scope, const ops::Picture& input,
                                             bool flattens);

}  // namespace pf::text
