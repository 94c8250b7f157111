// Reads a TIFF file.
#pragma once

#include <string_view>

#include "io/codec.hpp"

namespace pf::io::tiff {

Decoded decode(std::string_view bytes, const Decoding& decoding);

}  // namespace pf::io::tiff
