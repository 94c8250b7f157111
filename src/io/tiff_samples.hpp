// What the samples of a TIFF page mean, and how they become pixels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "io/codec.hpp"
#include "io/tiff_session.hpp"

namespace pf::io::tiff {

struct Samples {
  enum class Color : std::uint8_t { plain, white_is_zero, palette, cmyk };

  Color color = Color::plain;
  int bits = 0;
  int per_pixel = 0;
  bool loses_alpha = false;  ///< Whether one of many channels is marked as alpha.
  std::vector<int> kept{};   ///< Which of a pixel's samples are read: all, or its colour and its alpha.
  std::vector<std::array<std::uint32_t, 3>> palette{};
  std::vector<std::uint16_t> levels{};  ///< Each code at the format's depth. Empty if that is `bits`.
  std::string index_palette{};          ///< See Metadata::palette.
  Format format{};                      ///< Of the pixels.

  /// Whether interleaved samples are the pixels already.
  [[nodiscard]] bool are_pixels() const;

  /// Makes pixels of a decoded row. The planes that are kept lie `plane_stride` apart, which is 0 if samples
  /// are interleaved.
  void convert(const std::byte* from, std::size_t plane_stride, std::size_t width, std::byte* to) const;
};

/// Of the current page, with YCbCr taken as RGB. Notes and lists what is lost, and throws for a form that is
/// not read.
Samples samples_of(const Session& tiff, const Decoding& decoding, Losses& unread);

}  // namespace pf::io::tiff
