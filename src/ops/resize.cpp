#include "ops/op.hpp"

namespace pf::ops {

std::vector<Op> resize_ops() { return {}; }

}  // namespace pf::ops
