// The median of a square of samples, by comparisons that do not depend on the data.
#pragma once

#include <vector>

#include "ir/value.hpp"

namespace pf::ops {

/// The side is odd. Pixels side by side sort and merge the same columns, which a back end can then do once.
ir::Value median_of(std::vector<std::vector<ir::Value>> columns);

}  // namespace pf::ops
