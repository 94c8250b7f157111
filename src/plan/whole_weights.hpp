// The numbers of a filter of bytes in fixed point.
#pragma once

#include <optional>

#include "ir/graph.hpp"

namespace pf::plan {

/// It sums along x, rounds, and sums down y. With that total, the result is (total + offset) * unit.
struct WholeFilter {
  ir::Resample x, y;
  ir::Rounding rounding;
  ir::Scalar offset, unit;
  ir::Scalar magnitude;  ///< No result is further from 0 than this many times full scale.
};

/// Both axes have windows or neither has, and they have one border, whose fill is 0. Nothing if 16-bit
/// weights and 32-bit totals would leave a result further than stated from its formula: 0.05 of a code, or
/// 0.1 past 64 taps and for windows that ring, as cubic and Lanczos ones do.
std::optional<WholeFilter> with_whole_weights(const ir::Resample& across, const ir::Resample& down,
                                              int channels);

}  // namespace pf::plan
