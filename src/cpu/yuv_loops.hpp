// The vector loop that turns a row of 8-bit YUV into 8-bit RGB, where two pixels share their chroma.
#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace pf::cpu {

/// Each colour is fma(chroma - neutral, weight, fma(y, luma_scale, luma_offset)). Green takes u, and then v.
struct YuvWeights {
  float luma_scale, luma_offset, neutral;
  float red_of_v, green_of_u, green_of_v, blue_of_u;
};

/// No colour may come to more than this many times full scale, either way.
inline constexpr float max_yuv_color = 100;

struct YuvRows {
  YuvWeights weights;
  int pixel_bytes;           ///< Of the output: 3 or 4.
  std::array<int, 4> order;  ///< For each of those bytes: 0 for red, 1 for green, 2 for blue and 3 for 255.
  int chroma_step;           ///< 2 if u and v lie side by side, and otherwise 1.
};

/// From an even column on.
struct YuvRow {
  const std::byte *y, *u, *v;
  std::byte* to;
  std::ptrdiff_t pixels;
};

using YuvLoop = void (*)(const YuvRows& how, std::span<const YuvRow> rows);

/// Null on a target without vectors.
YuvLoop yuv_loop();

}  // namespace pf::cpu
