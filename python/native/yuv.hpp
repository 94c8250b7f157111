// YUV frames as arrays: one for each plane, or one in which the planes lie one under another, as in OpenCV.
#pragma once

#include "pictures.hpp"

namespace pf::python {

std::optional<Picture> yuv_picture(std::vector<Array> arrays, const Format& format);

/// Of the one array. Throws if the planes' sizes do not allow one.
std::vector<std::size_t> yuv_extents(const Shape& shape, bool is_batch);

}  // namespace pf::python
