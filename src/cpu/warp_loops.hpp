// The vector loops of a warp from bytes to bytes. They find where each pixel of a strip reads, copy those
// bytes side by side, and blend them. Apart, none of the three waits long for its own results.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include "ir/border.hpp"

namespace pf::cpu {

/// The plan clamps positions to this far from their origin.
inline constexpr float farthest_position = 0x1p23F;

inline constexpr int max_warp_strip = 512;

enum class WarpFilter : std::uint8_t {
  nearest,
  linear,
  linear_by_alpha  ///< Of four samples, the last of which weighs the others.
};

struct WarpStrip {
  struct Axis {
    const float* positions;  ///< To a multiple of `block`.
    int origin;              ///< That they count from.
    int last;                ///< The source's last column or row.
    /// Of a border that wraps or reflects.
    int period;
    float reciprocal;
  };

  Axis x, y;
  const std::byte* source = nullptr;  ///< All of it lies within an i32 from here.
  std::ptrdiff_t pitch = 0;
  ir::Border border = ir::Border::replicate;
  std::array<std::byte, 4> fill{};  ///< The pixel of a constant border.
  std::byte* to = nullptr;
  int pixels = 0;
  std::ptrdiff_t source_ahead = 0, to_ahead = 0;  ///< From those bytes to ones that are worth prefetching.
};

using WarpLoop = void (*)(const WarpStrip&);

/// Null on a target without vectors.
WarpLoop warp_loop(WarpFilter filter, int pixel_bytes);

}  // namespace pf::cpu
