// Shorter forms of a program that loads through a border, each of which holds for only some of its pixels.
//
// Nearly all pixels of a warp read well inside its source, where the border's clamps and selects do nothing
// and neighbours lie side by side, or well outside it, where nothing needs loading.
#pragma once

#include <optional>

#include "ir/program.hpp"

namespace pf::cpu {

struct Speculation {
  /// Its values keep their ids, and more may follow. Those that neither the outputs nor the doubt need are
  /// not to be run.
  ir::Program program;
  /// Negative for the pixels where it does not hold, and where its loads may go astray. It needs no load.
  std::optional<ir::Id> doubt{};
};

/// Without the clamps on the positions of loads. Nothing if there are none.
std::optional<Speculation> speculate_inside(const ir::Program& program);

/// With a fixed value wherever the program chooses between that and what it loads. Nothing unless that leaves
/// no load.
std::optional<Speculation> speculate_outside(const ir::Program& program);

/// A position, as a value and a constant that is added to it.
struct Displacement {
  ir::Id base = 0;
  int offset = 0;
};

Displacement displacement_of(const ir::Program& program, ir::Id position);

}  // namespace pf::cpu
