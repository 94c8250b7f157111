// Cuts a box of some images into pieces.
#pragma once

#include <optional>
#include <vector>

#include "runtime/box_buffer.hpp"

namespace pf::runtime {

/// Edge number `index` of so many like pieces from `begin` to `end`. Inner ones lie on multiples of `grain`.
int edge(int begin, int end, int index, int pieces, int grain);

/// About so many like pieces: groups of images, or else bands of each. None is empty, and none splits chroma.
std::vector<Extent> partition(const Extent& whole, int pieces);

/// The two halves of its images or, of a single one, of its rows or its columns. Nothing if it is too thin.
std::optional<std::array<Extent, 2>> halves(const Extent& whole, const Format& format, bool of_columns);

}  // namespace pf::runtime
