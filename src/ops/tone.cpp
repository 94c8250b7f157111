#include "ops/op.hpp"

namespace pf::ops {

std::vector<Op> tone_ops() { return {}; }

}  // namespace pf::ops
