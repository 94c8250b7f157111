// The headers of a BMP file, in each version of Windows and OS/2.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/io.hpp"

namespace pf::io {

inline constexpr std::string_view bmp_magic = "BM";

struct BmpHeader {
  using Color = std::array<std::uint8_t, 3>;  ///< Red, green and blue.

  int width = 0, height = 0;
  bool is_top_down = false;
  int depth = 0;  ///< The bits of a pixel.
  bool has_runs = false;
  std::vector<Color> palette{};  ///< At depths up to 8.
  /// At greater depths, the bits of red, green, blue and alpha. Each is one run, or none.
  std::array<std::uint32_t, 4> masks{};
  bool has_spare_byte = false;  ///< Whether the alpha's mask is a byte that the header leaves unexplained.
  std::size_t pixels_at = 0;
  Metadata metadata{};
  bool has_other_space = false;  ///< Whether it tells of colours other than by a profile within it.
  std::size_t profile_end = 0;

  /// With the padding, and without runs.
  [[nodiscard]] std::uint64_t row_bytes() const { return (std::uint64_t{1} * width * depth + 31) / 32 * 4; }
};

BmpHeader read_bmp_header(std::string_view bytes);

/// All that comes before the pixels, for a depth of 8, 24 or 32 with alpha. A profile is to follow them.
/// Throws if the file would pass 4 GiB.
std::string to_bytes(const BmpHeader& header);

}  // namespace pf::io
