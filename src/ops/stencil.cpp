#include "ops/op.hpp"

namespace pf::ops {

std::vector<Op> stencil_ops() { return {}; }

}  // namespace pf::ops
