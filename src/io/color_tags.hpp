// What PNG's chunks gAMA, cHRM, sRGB and cICP say of a picture's colours, for files that cannot hold them.
#pragma once

#include <string>

#include "pixfuse/io.hpp"

namespace pf::io {

/// Whether the chunks say something other than sRGB, which is what a picture without them is taken for.
bool differ_from_srgb(const ColorChunks& chunks);

/// An ICC profile that says the same. Throws a pf::Error with the cause if there is none.
std::string profile_from(const ColorChunks& chunks, bool is_grey);

}  // namespace pf::io
