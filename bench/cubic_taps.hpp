// The weights of an antialiased cubic reduction, laid out for the hand-written kernel `classify`.
#pragma once

#include <vector>

namespace pf::bench {

/// Each group of neighbouring outputs reads `span` inputs, all inside the image.
struct CubicTaps {
  std::vector<int> first;      ///< By group.
  std::vector<float> weights;  ///< By group, then tap, then output within the group.
};

CubicTaps cubic_taps(int inputs, int outputs, int group, int span);

/// For groups of one: the weights by tap, then output.
std::vector<float> by_tap(const CubicTaps& taps);

}  // namespace pf::bench
