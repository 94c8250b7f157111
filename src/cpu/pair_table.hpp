// One axis of a filter in fixed point, worked out for one job as sums over pairs.
#pragma once

#include <array>
#include <vector>

#include "cpu/fixed_point_loops.hpp"
#include "cpu/window_table.hpp"

namespace pf::cpu {

/// The sources that sums read lie side by side in *places*, and places 2p and 2p + 1 are pair p. A tap beyond
/// the edge adds its weight to the source that the border puts there, so no source is worked on twice.
struct PairTable {
  struct Places {
    int first = 0, end = 0;
  };

  std::vector<int> sources;   ///< For each place.
  std::vector<PairSum> sums;  ///< For each output.
  std::vector<Places> under;  ///< Likewise. Neither end ever falls.
  std::vector<Pair> weights;
};

/// What is wanted of an axis.
struct Outputs {
  int first = 0, end = 0;
  int source_size = 0;
  int min_gap = 1;  ///< Fewer unread sources than this get places too.
  /// The outputs are cut into parts of the first length, and those into ones of the second. No part starts
  /// with a running sum.
  std::array<int, 2> parts{1, 1};
  std::int32_t bias = 0;  ///< For each sum.
};

/// Whether the taps are equal, and so many that running sums are quicker.
bool suits_running_sums(const plan::Taps& taps, const device::Job& job);

PairTable pair_fixed_taps(const plan::Taps& taps, const device::Job& job, const Outputs& outputs);
PairTable pair_window(const WindowTable& window, const Outputs& outputs);

}  // namespace pf::cpu
