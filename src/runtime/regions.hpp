// What a run over a region of its outputs has to make and to read, in the pixels of the caller's images.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "runtime/plan_cache.hpp"

namespace pf::api {

/// The region of `options`, unless there is none or it is the whole image. Throws if the outputs cannot
/// be made in part that way.
std::optional<plan::Box> check_region(const RunOptions& options, std::span<const View> outputs);

/// For a box of each output. See plan::Demand for `of_inputs`.
plan::Footprint footprint_of(const BoundPlan& bound, std::span<const plan::Box> boxes,
                             std::span<const View> outputs, bool of_inputs);

/// What these parts, which have footprints, read of input number `index`. It splits no chroma, and is
/// empty if they read nothing.
plan::Box box_read(std::span<const BoundPlan> parts, int index, const ConstView& input);

/// Likewise what they write of an output, which may be more than was asked for.
plan::Box box_written(std::span<const BoundPlan> parts, int index, const View& output);

/// Throws if `read` may hold bytes that belong to the outputs outside `region`, where other runs write.
void check_keeps_to_region(const ConstView& input, std::string_view name, const plan::Box& read,
                           std::span<const View> outputs, const plan::Box& region);

}  // namespace pf::api
