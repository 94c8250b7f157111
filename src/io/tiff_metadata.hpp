// The tags of a TIFF page besides those of its pixels. Its EXIF data are part of its own directories.
#pragma once

#include <cstdio>
#include <string_view>

#include "io/codec.hpp"
#include "io/tiff_session.hpp"

namespace pf::io::tiff {

/// Of the current page. Also lists the tags that are not read.
void read_metadata(const Session& tiff, std::string_view file, Decoded& decoded, const Decoding& decoding);

/// Takes a TIFF in the byte order of the EXIF data, of which only the header has been written.
void write_metadata(Session& tiff, std::FILE* file, bool is_big, const Encoding& encoding);

}  // namespace pf::io::tiff
