// The chunks of a PNG besides those of its pixels. Builds of libpng differ on them, so it is not asked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/codec.hpp"

namespace pf::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// What the texts that are unpacked may take in all.
inline constexpr std::size_t max_png_text_bytes = 64 << 20;

std::size_t png_length(ByteSource& source);

/// Takes a file that libpng has read to its end, and a `decoded` that has the image and the profile.
void read_png_chunks(std::string_view file, Decoded& decoded);

/// Those that come before the pixels of an image in that format, but for the resolution.
std::vector<PngChunk> png_chunks_for(const Encoding& encoding, const Format& format);

}  // namespace pf::io
