// A program as it is for the pixels whose loads meet no border.
#pragma once

#include "ir/program.hpp"

namespace pf::cuda {

struct Interior {
  ir::Program test;  ///< Yields 1 where `body` gives the program's results, and otherwise 0.
  ir::Program body;  ///< It clamps no position, so loads of neighbours are plainly a constant apart.
  /// Whether each load then has at least `interior_margin` pixels on either side of it.
  bool has_margins = true;
};

inline constexpr int interior_margin = 3;

Interior interior_of(const ir::Program& program);

}  // namespace pf::cuda
