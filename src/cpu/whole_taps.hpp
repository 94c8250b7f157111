// Finds the filters of bytes in f32 that sums in 16 bits can do, with no change in any bit.
//
// Taps such as 1 4 6 4 1 over 16 leave nothing for f32 to round. Taps that are all 1/3 do, but a sum over 9
// is at least 1/18 from a half, which is far more than f32 could be out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cpu/short_sum_loops.hpp"

namespace pf::cpu {

struct WholeTaps {
  std::vector<std::int16_t> across, down;
  Division division;
};

/// Each axis of the result has a tap that is not 0.
std::optional<WholeTaps> whole_taps_of(std::span<const float> across, std::span<const float> down);

}  // namespace pf::cpu
