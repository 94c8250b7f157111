// JPEGs of every kind that libjpeg writes, and the pixels that it makes of them.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "pixfuse/image.hpp"
#include "support/dice.hpp"

namespace pf::test {

struct JpegRecipe {
  enum class Color : std::uint8_t { grey, ycbcr, rgb };
  /// Hills have some grain. Bands are flat and noisy by turns.
  enum class Content : std::uint8_t { hills, noise, flat, bands };

  int width = 40, height = 24;
  Color color = Color::ycbcr;
  std::array<int, 2> luma{2, 2}, chroma{1, 1};  ///< The sampling factors.
  int quality = 85;
  bool is_baseline = true;  ///< Otherwise a quantizer may take 16 bits.
  bool is_optimized = false, is_progressive = false;
  bool shares_tables = false;  ///< Whether chroma takes luma's Huffman tables.
  int restart_interval = 0;
  int orientation = 1;
  Content content = Content::hills;
  std::uint32_t seed = 0;

  [[nodiscard]] std::string encode() const;
};

/// One of the kinds that a GPU decodes, upright, with no side over `largest`.
JpegRecipe random_jpeg(Dice& dice, int largest);

/// By libjpeg alone, with its defaults. It is not turned upright.
Image libjpeg_pixels(const std::string& file);

/// With some bytes changed, lost or added, mostly in the scan.
std::string damaged(std::string file, Dice& dice);

}  // namespace pf::test
