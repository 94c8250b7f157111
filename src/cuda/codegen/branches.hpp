// Finds work that only one side of a select needs, and that is worth jumping over.
#pragma once

#include <map>
#include <vector>

#include "ir/program.hpp"

namespace pf::cuda {

/// Instructions whose results count only on one side of a condition, such as all that a padded image loads.
struct Branch {
  ir::Id condition = 0;
  bool side = true;
  std::vector<ir::Id> body;     ///< In order.
  std::vector<ir::Id> results;  ///< Those of the body that selects read.
};

/// By the first select that reads each. All of a body, and so all that it needs, comes before that select,
/// with no control flow between.
std::multimap<ir::Id, Branch> find_branches(const ir::Program& program);

}  // namespace pf::cuda
