// Between the axes of an array, named by the letters n, h, w and c, and the shape of an image.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf {

using Extents = std::vector<std::uint64_t>;

/// Those of a layout such as "NHWC", in lower case. Throws if there is no such layout.
std::string parse_axes(std::string_view layout);

/// The axes that were asked for, if they suit the array. With none asked for, those that its rank implies.
std::string input_axes(const Extents& extents, std::string_view asked);

/// Throws unless the array is an image or a batch.
Shape shape_of(const Extents& extents, std::string_view axes, SampleType type);

/// A result keeps its source's batch axis, and stays 1-D where it can. `source_axes` may be empty.
std::string output_axes(const Shape& shape, std::string_view source_axes);

Extents extents_of(const Shape& shape, std::string_view axes);

}  // namespace pf
