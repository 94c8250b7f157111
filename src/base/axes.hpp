// Between the axes of an array, named by the letters n, h, w and c, and the shape of an image. An n stands
// for all the axes that come before the others.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf {

using Extents = std::vector<std::uint64_t>;

/// Those of a layout such as "NHWC" or "btchw", for that array. Throws if there is no such layout, or if it
/// does not suit the array. `name` is how messages write a layout, with {} in its place.
std::string axes_named(std::string_view layout, const Extents& extents, Error::Kind kind,
                       std::string_view name);

/// Throws, for an array of three axes or more whose channels cannot be told. It says what each layout would
/// make of it.
[[noreturn]] void ask_for_layout(const Extents& extents, Error::Kind kind, std::string_view name);

/// Of a file: the axes that were asked for or, with none, those that its rank implies.
std::string input_axes(const Extents& extents, std::string_view asked);

/// Throws unless the array is an image or a batch.
Shape shape_of(const Extents& extents, std::string_view axes, SampleType type);

/// Those that n stands for.
Extents batch_extents(const Extents& extents, std::string_view axes);

/// A result keeps its source's batch axis, and stays 1-D where it can. `source_axes` may be empty.
std::string output_axes(const Shape& shape, std::string_view source_axes);

/// An n becomes `batch`, if that comes to as many images.
Extents extents_of(const Shape& shape, std::string_view axes, const Extents& batch = {});

}  // namespace pf
