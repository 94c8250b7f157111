#include "ops/op.hpp"

namespace pf::ops {

std::vector<Op> geometry_ops() { return {}; }

}  // namespace pf::ops
