// Tells whether a plan can write an output over one of its inputs.
#pragma once

#include <span>

#include "pixfuse/view.hpp"
#include "plan/plan.hpp"

namespace pf::api {

/// Whether writing `outputs` could change pixels of input number `index` that are still to be read.
bool clobbers(const plan::Plan& plan, int index, const ConstView& input, std::span<const View> outputs);

/// Whether any of `outputs` may share a byte with `input`. The null of a dry run shares none.
bool touches(const ConstView& input, std::span<const View> outputs);

}  // namespace pf::api
