// Inputs that ops see as plain bytes, though they lie otherwise: as a JPEG's planes, or not upright.
#pragma once

#include "base/orientation.hpp"
#include "ops/picture.hpp"

namespace pf::ops {

/// What ops see of an input of that format.
inline Format unpacked(const Format& format) { return is_of_jpeg(format) ? Format::rgb24 : format; }

/// A Map with the samples that `plain`, an Input of the unpacked format, stands for.
ir::NodeId unpack(ir::Graph& graph, const ir::Node& plain, const Format& stored, Orientation orientation);

}  // namespace pf::ops
