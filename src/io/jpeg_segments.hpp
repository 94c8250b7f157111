// What the segments of a JPEG say, found without decoding it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pf::io {

/// All that comes before the first scan. Its views point into the file.
struct JpegHeader {
  int process = 0;  ///< The marker that starts the frame, such as 0xC2 for progressive.
  int precision = 0, width = 0, height = 0, components = 0;
  std::string_view exif{};
  std::string icc{};
  bool is_icc_whole = true;
  std::string_view picture_index{};  ///< Of a multi-picture file, from its TIFF header on.
  bool is_gain_map = false;          ///< Whether it tells of one, or is one.
  std::string_view scans{};          ///< The rest of the file.
};

/// Takes what there is, and leaves it to the decoder to find damage.
JpegHeader read_jpeg_header(std::string_view bytes);

/// Throws if the file ends before the picture does.
std::uint64_t count_scans(const JpegHeader& header);

/// The frames of a multi-picture file, or 1. Previews, gain maps and depth maps are not frames.
std::uint64_t count_frames(const JpegHeader& header, std::string_view bytes);

}  // namespace pf::io
