// The colour look that the row `lut` applies.
#pragma once

#include <array>
#include <filesystem>

namespace pf::bench {

/// Along each edge of the table.
inline constexpr int look_points = 33;

/// A smooth map of RGB in [0, 1]. No two channels are treated alike, so swapped axes show.
std::array<double, 3> look(double r, double g, double b);

/// The look as a .cube file, written on first use and removed when the process ends.
const std::filesystem::path& look_file();

}  // namespace pf::bench
