// EXIF data in a TIFF file, where they are part of its own directories.
#pragma once

#include <string>
#include <string_view>

#include "io/codec.hpp"
#include "io/tiff_session.hpp"

namespace pf::io::tiff {

/// Those of the current page, without its pixels. Empty if there are none, or, with a note, if they are
/// damaged.
std::string read_exif(const Session& tiff, std::string_view file, const Decoding& decoding);

/// Takes a classic TIFF in the byte order of the data, of which only the header has been written.
void write_exif(Session& tiff, std::FILE* file, std::string_view data);

}  // namespace pf::io::tiff
