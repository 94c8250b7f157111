// The palette of an image of indices. See Metadata::palette.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "pixfuse/image.hpp"

namespace pf::io {

inline constexpr Format index_format{.order = "y", .labels = true};

using PaletteColor = std::array<std::uint8_t, 4>;

/// Whether such samples can be indices.
inline bool can_index(const Format& format) {
  return format.type == SampleType::u8 && format.channels() == 1;
}

/// Throws unless it has whole colours, and at most 256.
void check_palette(std::string_view palette);

bool has_alpha(std::string_view palette);

/// Its colours, and then black for as long as the resolved view has greater indices.
std::vector<PaletteColor> colors_for(std::string_view palette, const ConstView& indices);

/// The colours themselves, as rgb24 or rgba.
Image expand(std::string_view palette, const ConstView& indices);

}  // namespace pf::io
