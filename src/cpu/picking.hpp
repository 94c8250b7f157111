// Plans how the pixels in a list of columns are taken from a row, by shuffles and copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cpu/loops.hpp"

namespace pf::cpu {

/// Fewer bytes than this in a row are quicker to shuffle than to copy.
inline constexpr int least_copied_bytes = 128;

/// It reads no byte before the leftmost of these pixels, or after the rightmost.
void plan_picking(Picking& picking, std::span<const std::int32_t> columns, std::ptrdiff_t pixel_bytes);

}  // namespace pf::cpu
