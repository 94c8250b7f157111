// Turns the taps of each output into the outputs of each tap.
#include "backend/cpu/lane_taps.hpp"

#include <algorithm>
#include <climits>

#include "base/arithmetic.hpp"

namespace pf::cpu {

bool arrange_in_lanes(std::span<const Sum> sums, int origin, LaneSums& arranged) {
  const int lanes = vector_lanes();
  arranged.taps.clear();
  arranged.words.clear();
  arranged.vectors.clear();
  for (std::size_t first = 0; first < sums.size(); first += lanes) {
    const std::span group = sums.subspan(first, std::min<std::size_t>(lanes, sums.size() - first));
    LaneSums::Vector& vector = arranged.vectors.emplace_back();
    for (int lane = 0; lane < count(group); ++lane) {
      vector.taps = std::max(vector.taps, count(group[lane].taps));
      vector.scales.at(lane) = group[lane].scale;
    }
    int window = INT_MIN;
    for (int k = 0; k < vector.taps; ++k) {
      int left = INT_MAX;
      int right = 0;
      bool is_partial = false;
      for (const Sum& sum : group) {
        is_partial |= k >= count(sum.taps);
        if (k >= count(sum.taps)) continue;
        left = std::min(left, sum.taps[k].index - origin);
        right = std::max(right, sum.taps[k].index - origin);
      }
      if (right - left >= lanes) return false;
      if (left < window || right >= window + lanes) window = left;
      arranged.taps.push_back({window, is_partial});

      const std::size_t at = arranged.words.size();
      arranged.words.resize(at + 2 * std::size_t{1} * lanes, is_partial ? -1 : 0);
      for (int lane = 0; lane < count(group); ++lane) {
        if (k >= count(group[lane].taps)) continue;
        arranged.words[at + lane] = group[lane].taps[k].index - origin - window;
        arranged.words[at + lanes + lane] = group[lane].taps[k].weight;
      }
    }
  }
  return true;
}

}  // namespace pf::cpu
