#include "ops/op.hpp"

namespace pf::ops {

std::vector<Op> graph_ops() { return {}; }

}  // namespace pf::ops
