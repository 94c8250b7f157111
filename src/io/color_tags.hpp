// What a file says of its colours: a profile, or PNG's chunks gAMA, cHRM, sRGB and cICP, which also stand for
// the codes of HEIF and of video.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/color_space.hpp"
#include "pixfuse/io.hpp"

namespace pf::io {

/// With neither, it is sRGB.
struct ColorTags {
  std::string icc{};
  ColorChunks chunks{};

  friend bool operator==(const ColorTags&, const ColorTags&) = default;
};

inline ColorTags color_tags_of(const Metadata& metadata) { return {metadata.icc, metadata.color_chunks}; }
ColorTags color_tags_of(const ColorSpace& space);

inline void retag(Metadata& metadata, const ColorTags& tags) {
  metadata.icc = tags.icc;
  metadata.color_chunks = tags.chunks;
}

/// The units of mDCV and cLLI.
inline constexpr double chunk_steps_per_nit = 10'000, chunk_chromaticity_steps = 50'000;

/// Empty unless it has that size.
std::string_view chunk_body(const ColorChunks& chunks, const char* name, std::size_t size);

std::optional<ColorSpace> cicp_of(const ColorChunks& chunks);

/// For the codes of a video or a HEIF file. Players show SDR video's curves, and the primaries of standard
/// definition, as sRGB's. None if the codes say nothing.
ColorChunks chunks_as_shown(ColorSpace space);

struct Hdr {
  ColorSpace space;
  double peak_nits = usual_peak_nits;
  bool is_full_range = true;

  friend bool operator==(const Hdr&, const Hdr&) = default;
};

/// Nothing for SDR.
std::optional<Hdr> hdr_of(const ColorTags& tags);

/// Whether the chunks say something other than sRGB, which is what a picture without them is taken for.
bool differ_from_srgb(const ColorChunks& chunks);

/// An ICC profile that says the same. Throws a pf::Error with the cause if there is none.
std::string profile_from(const ColorChunks& chunks, bool is_grey);

}  // namespace pf::io
