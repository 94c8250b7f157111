// What the files of tone ops share.
#pragma once

#include "ops/op.hpp"

namespace pf::ops {

Op lut();

}  // namespace pf::ops
