// The source columns under a tile of a filter's output, laid side by side as if there were no border.
#pragma once

#include <vector>

#include "plan/kernel.hpp"

namespace pf::cpu {

/// Each column of the band is computed from the source, or repeats one that is, or is the fill.
struct Band {
  struct Run {
    int column, source_x, width;
  };
  struct Repeat {
    int column, original;
  };

  int first = 0;          ///< The column under the first tap. It is set to align the main run.
  int end = 0;            ///< One past the column under the last tap.
  std::vector<Run> runs;  ///< From left to right.
  std::vector<Repeat> repeats;
  std::vector<int> fills;
};

/// Band::first is less than this.
inline constexpr int band_alignment = 16;

/// The columns under all taps of `outputs` outputs.
constexpr int columns_under(const plan::Taps& taps, int outputs) {
  return (outputs - 1) * taps.step + taps.count;
}

Band band_under(const plan::Taps& taps, int first_output, int outputs, int source_width);

}  // namespace pf::cpu
