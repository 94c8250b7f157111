// Takes an index that may lie outside an image to one inside, within a trace.
#pragma once

#include "ir/border.hpp"
#include "ir/value.hpp"

namespace pf::ir {

/// The index of `size` that stands at `index`, which is at most `reach` outside; under a constant border,
/// the nearest. A `reach` of infinity is right to 2^22 pixels out, and safe beyond.
Value fold(Border border, Value index, const Scalar& size, const Scalar& reach);

}  // namespace pf::ir
