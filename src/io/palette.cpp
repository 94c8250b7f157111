// Checks palettes, and looks indices up in them.
#include "io/palette.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "io/codec.hpp"

namespace pf::io {

void check_palette(std::string_view palette) {
  if (palette.size() % sizeof(PaletteColor) != 0 || palette.size() > 256 * sizeof(PaletteColor))
    fail(Error::Kind::file, "a palette has 4 bytes for each of up to 256 colours, not {} in all",
         palette.size());
}

bool has_alpha(std::string_view palette) {
  for (std::size_t at = 3; at < palette.size(); at += sizeof(PaletteColor)) {
    if (palette[at] != '\xFF') return true;
  }
  return false;
}

std::vector<PaletteColor> colors_for(std::string_view palette, const ConstView& indices) {
  std::uint8_t greatest = 0;
  for (int y = 0; y < indices.height; ++y) {
    for (const char index : row_of(indices, y))
      greatest = std::max(greatest, static_cast<std::uint8_t>(index));
  }
  std::vector colors(std::max<std::size_t>(palette.size() / sizeof(PaletteColor), greatest + 1),
                     PaletteColor{0, 0, 0, UINT8_MAX});
  std::memcpy(colors.data(), palette.data(), palette.size());
  return colors;
}

Image expand(std::string_view palette, const ConstView& indices) {
  const std::vector<PaletteColor> colors = colors_for(palette, indices);
  Image image(indices.width, indices.height, has_alpha(palette) ? Format::rgba : Format::rgb24);
  const int channels = image.format().channels();
  auto* to = static_cast<std::uint8_t*>(image.data());
  for (int y = 0; y < indices.height; ++y) {
    for (const char index : row_of(indices, y))
      to = std::copy_n(colors[static_cast<std::uint8_t>(index)].begin(), channels, to);
  }
  return image;
}

}  // namespace pf::io
