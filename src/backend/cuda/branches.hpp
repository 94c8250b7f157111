// Finds work that only one side of a select needs, and that is worth jumping over.
#pragma once

#include <map>
#include <vector>

#include "ir/program.hpp"

namespace pf::cuda {

/// Instructions whose results count only where `condition` holds, such as all that a padded image loads.
struct Branch {
  ir::Id condition = 0;
  std::vector<ir::Id> body;     ///< In order.
  std::vector<ir::Id> results;  ///< Those of the body that selects read.
};

/// By the first select that reads each. All of a body, and so all that it needs, comes before that select.
/// A program with control flow of its own has none.
std::map<ir::Id, Branch> find_branches(const ir::Program& program);

}  // namespace pf::cuda
