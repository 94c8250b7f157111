// What the files of stencil ops share.
#pragma once

#include "ops/op.hpp"

namespace pf::ops {

Op median();
Op erode();
Op dilate();

}  // namespace pf::ops
