// The application segments and the comments of a JPEG.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/codec.hpp"
#include "io/jpeg_segments.hpp"

namespace pf::io::jpeg {

inline constexpr std::size_t max_segment_bytes = 65533;

/// All but the resolution. Also lists the segments and the attachments that are not read.
void read_metadata(std::string_view file, const Layout& layout, Decoded& decoded, const Decoding& decoding);

struct NewSegment {
  int marker;
  std::string body;
};

/// For all but the profile and the resolution, which libjpeg writes.
std::vector<NewSegment> segments_for(const Encoding& encoding);

}  // namespace pf::io::jpeg
