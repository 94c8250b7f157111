// The headers of Y4M video, which ffmpeg calls yuv4mpegpipe. Errors give the cause alone.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/view.hpp"

namespace pf::cli {

struct Y4mHeader {
  Shape shape;
  std::string rate;                   ///< Such as "30000:1001".
  std::vector<std::string> others{};  ///< Interlacing, aspect and extensions, as they were written.

  /// 0 if it is not known.
  [[nodiscard]] double fps() const;
  [[nodiscard]] bool is_interlaced() const;
  /// Or none that it knows of.
  [[nodiscard]] bool has_square_pixels() const;
};

inline constexpr std::string_view y4m_magic = "YUV4MPEG2";

/// Whether the next byte can only start Y4M, among the kinds of file that are read.
bool looks_like_y4m(std::FILE* file);

Y4mHeader read_y4m_header(std::FILE* file);

inline constexpr std::string_view y4m_frame_header = "FRAME\n";

/// False if the file ends inside it.
bool read_y4m_frame_header(std::FILE* file);

/// The format nearest to `natural` that Y4M holds. Colour that is not YUV takes after `input`.
Format y4m_format(const Format& natural, const Format& input);

/// For frames of a format that Y4M holds, made from those of `source`.
std::string y4m_header(const Shape& shape, const Y4mHeader& source);

std::string y4m_rate(double fps);

}  // namespace pf::cli
