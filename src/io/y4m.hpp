// The headers of Y4M video, which ffmpeg calls yuv4mpegpipe. Errors give the cause alone.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/mapping.hpp"
#include "pixfuse/view.hpp"

namespace pf::io {

struct Y4mHeader {
  Shape shape;
  std::string rate;                   ///< Such as "30000:1001".
  std::vector<std::string> others{};  ///< Interlacing, aspect and extensions, as they were written.

  [[nodiscard]] Ratio frame_rate() const;
  /// 0 if it is not known.
  [[nodiscard]] double fps() const;
  /// Whether any of its frames may be.
  [[nodiscard]] bool is_interlaced() const;
  /// Whether the frame with these parameters is.
  [[nodiscard]] bool is_interlaced(std::string_view parameters) const;
  /// The aspect of its pixels, if they are known not to be square.
  [[nodiscard]] std::optional<Ratio> oblong_pixels() const;

  /// Says that the other field comes first.
  void swap_fields();
  void set_pixel_aspect(Ratio aspect);
};

inline constexpr std::string_view y4m_magic = "YUV4MPEG2";

/// Whether the next byte can only start Y4M, among the kinds of file that are read.
bool looks_like_y4m(std::FILE* file);

Y4mHeader read_y4m_header(std::FILE* file);

/// Gives the frame's parameters, each with a space before it. Nothing if the file ends inside them.
std::optional<std::string> read_y4m_frame_header(std::FILE* file);

std::string y4m_frame_header(std::string parameters = "", bool swaps_fields = false);

/// Whether it is YUV with another matrix than a reader would guess from its size.
bool is_unusual_matrix(const Shape& shape);

/// The format nearest to `natural` that Y4M holds. Colour that is not YUV takes after `input`.
Format y4m_format(const Format& natural, const Format& input);

/// For frames of a format that Y4M holds, made from those of `source`.
std::string y4m_header(const Shape& shape, const Y4mHeader& source);

std::string y4m_rate(double fps);

}  // namespace pf::io
