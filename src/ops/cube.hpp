// Reads .cube colour lookup tables, in Adobe's dialect and in Resolve's.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "ops/text_file.hpp"

namespace pf::ops {

struct CubeTable {
  int size = 0;  ///< Entries along each axis; 0 if the file has no such table.
  std::array<double, 3> low{0, 0, 0}, high{1, 1, 1};  ///< The inputs at the first entry and at the last.
  int lattices = 1;                                   ///< `size` if there is a fourth axis.
  std::vector<std::array<float, 3>> entries{};        ///< All finite. In three dimensions red varies fastest.
};

/// At least one of the two is there. With both, the curves come first, as a shaper.
struct Cube {
  CubeTable curves, lattice;
};

/// Throws a file error that names the file, the line and the cause.
Cube read_cube(TextFile& file);

/// The same for text in memory, which errors call `name`.
Cube parse_cube(std::string_view text, std::string_view name);

}  // namespace pf::ops
