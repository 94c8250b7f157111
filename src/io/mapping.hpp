// What becomes of tags that speak of lengths and of rows, once a pipeline has moved the pixels.
#pragma once

#include <optional>

#include "base/matrix.hpp"
#include "io/exif.hpp"

namespace pf::io {

/// From the pixels of a result to those of its source, if a matrix can say that.
using Mapping = std::optional<Matrix>;

/// None unless the mapping keeps lengths. A quarter turn swaps the two, and other turns need them equal.
exif::Resolution resolution_after(const Mapping& mapping, exif::Resolution source);

struct Ratio {
  int numerator, denominator;
};

/// The width over the height of a pixel that shows the picture in its true shape. It is the source's unless
/// rows and columns stay rows and columns, or become each other.
Ratio pixel_aspect_after(const Mapping& mapping, Ratio source);

/// Whether the even rows of the result are the odd rows of the source, as after a vertical flip.
bool swaps_fields(const Mapping& mapping);

}  // namespace pf::io
