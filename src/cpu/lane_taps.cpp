// Turns the taps of each output into the outputs of each tap.
#include "cpu/lane_taps.hpp"

#include <algorithm>
#include <bit>
#include <climits>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

/// How far back a vector looks for its own patterns.
constexpr int longest_period = 8;

/// Tap `k` of each sum. It keeps the last window if it can, and returns false if none will do.
bool add_tap(std::span<const Sum> sums, int k, int origin, LaneSums& arranged) {
  int left = INT_MAX;
  int right = 0;
  bool& is_plain = arranged.vectors.back().is_plain;
  for (const Sum& sum : sums) {
    is_plain &= k < count(sum.taps);
    if (k >= count(sum.taps)) continue;
    left = std::min(left, sum.taps[k].index - origin);
    right = std::max(right, sum.taps[k].index - origin);
  }
  const int lanes = vector_lanes();
  if (right - left >= lanes) return false;
  const int last = k > 0 ? arranged.windows.back() : left;
  const int window = left >= last && right < last + lanes ? last : left;
  is_plain &= window == last;
  arranged.windows.push_back(window);

  LaneSums::Pattern choices{}, weights{};
  for (int lane = 0; lane < count(sums); ++lane) {
    const std::span taps = sums[lane].taps;
    choices[lane] = k < count(taps) ? taps[k].index - origin - window : -1;
    weights[lane] = k < count(taps) ? taps[k].weight : 0;
  }
  arranged.patterns.insert(arranged.patterns.end(), {choices, weights});
  return true;
}

/// Drops the last vector's patterns if one shortly before it has the same.
void share_patterns(LaneSums& arranged) {
  auto& [vectors, windows, patterns] = arranged;
  LaneSums::Vector& last = vectors.back();
  const std::span own = std::span(patterns).subspan(last.pattern);
  for (int back = 1; back <= std::min(longest_period, count(vectors) - 1); ++back) {
    const LaneSums::Vector& other = vectors[vectors.size() - 1 - back];
    if (other.taps != last.taps || !std::equal(own.begin(), own.end(), patterns.begin() + other.pattern))
      continue;
    patterns.resize(last.pattern);
    last.pattern = other.pattern;
    return;
  }
}

}  // namespace

bool arrange_in_lanes(std::span<const Sum> sums, int origin, LaneSums& arranged) {
  const std::size_t lanes = vector_lanes();
  arranged.vectors.clear();
  arranged.windows.clear();
  arranged.patterns.clear();
  for (std::size_t first = 0; first < sums.size(); first += lanes) {
    const std::span group = sums.subspan(first, std::min(lanes, sums.size() - first));
    int taps = 0;
    LaneSums::Pattern scales{};
    for (int lane = 0; lane < count(group); ++lane) {
      taps = std::max(taps, count(group[lane].taps));
      scales[lane] = std::bit_cast<std::int32_t>(group[lane].scale);
    }
    arranged.vectors.push_back({taps, count(arranged.patterns), taps > 0});
    for (int k = 0; k < taps; ++k) {
      if (!add_tap(group, k, origin, arranged)) return false;
    }
    arranged.patterns.push_back(scales);
    share_patterns(arranged);
  }
  return true;
}

}  // namespace pf::cpu
