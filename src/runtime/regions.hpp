// Translates boxes between an image's pixels and those of a plan's buffers, which may each stand for a block
// of pixels that share their chroma.
#pragma once

#include <span>

#include "runtime/operands.hpp"
#include "runtime/plan_cache.hpp"

namespace pf::runtime {

/// The least box around it that splits no chroma.
plan::Box with_whole_chroma(const plan::Box& box, const Shape& image);

/// For a box of each output. See plan::Demand for `of_inputs`.
plan::Footprint footprint_of(const BoundPlan& bound, std::span<const plan::Box> boxes,
                             std::span<const Operand> outputs, bool of_inputs);

/// What the footprint reads of an input, or writes of an output. It splits no chroma.
plan::Box box_used(const BoundPlan& bound, const plan::Footprint& footprint, plan::Buffer::Role role,
                   int index, const Shape& image);

}  // namespace pf::runtime
