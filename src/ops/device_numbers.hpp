// Where device numbers come from: small images, arrays and random draws.
#pragma once

#include <vector>

#include "base/location.hpp"
#include "ops/picture.hpp"

namespace pf::ops {

/// The channels of a Map of 1x1 pixels.
std::vector<Scalar> numbers_of(ir::Graph& graph, ir::NodeId pixel);

/// The values of a picture, which has to be 1x1. Its layers are those of one number.
std::vector<Scalar> numbers_of(const Picture& picture, std::string_view name, const Location& where);

/// The first so many samples of the caller's input with that index, as the numbers that they are.
std::vector<Scalar> numbers_in_row(ir::Graph& graph, int index, const Format& format, const Extent& size,
                                   int length);

/// From `low` up to `high`, which is left out.
Scalar draw_uniform(ir::HostProgram& host, const Scalar& low, const Scalar& high);
Scalar draw_whole(ir::HostProgram& host, const Scalar& low, const Scalar& high);
Scalar draw_normal(ir::HostProgram& host, const Scalar& mean, const Scalar& deviation);

/// Inside a trace: two random words, which differ for each pixel, each round of a loop and each of so many
/// layers.
std::array<Value, 2> draw_for_pixel(ir::HostProgram& host, int layers);

}  // namespace pf::ops
