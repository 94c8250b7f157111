// Tries one window for each four lanes, then one for each two, and then one for each.
#include "cpu/byte_windows.hpp"

#include <algorithm>

#include "cpu/loops.hpp"

namespace pf::cpu {
namespace {

constexpr int window_bytes = 16, window_lanes = 4;
/// In an order, a byte with this bit comes out as 0.
constexpr std::uint32_t no_bytes = 0x80808080, no_upper_bytes = 0x80008000;

std::array<int, 2> bounds_of(std::span<const BytePair> pairs) {
  int least = pairs[0][0];
  int most = least;
  for (const auto [first, second] : pairs) {
    least = std::min({least, first, second});
    most = std::max({most, first, second});
  }
  return {least, most};
}

}  // namespace

std::optional<ByteWindows> ByteWindows::of(std::span<const BytePair> pairs) {
  const auto [least, most] = bounds_of(pairs);
  const int last_start = most + 1 - window_bytes;
  if (last_start < least || vector_lanes() < window_lanes) return std::nullopt;
  ByteWindows windows;
  for (const int depth : {1, 2, 4}) {
    if (windows.cover(pairs, depth, last_start)) return windows;
  }
  return std::nullopt;
}

bool ByteWindows::cover(std::span<const BytePair> pairs, int depth, int last_start) {
  const std::ptrdiff_t lanes = vector_lanes();
  depth_ = depth;
  std::int32_t* starts = starts_.reserve(std::ssize(pairs) / window_lanes * depth);
  std::int32_t* orders = orders_.reserve(std::ssize(pairs) * depth);
  std::fill_n(orders, std::ssize(pairs) * depth, no_bytes);
  const std::ptrdiff_t parts = lanes / window_lanes;
  for (; !pairs.empty(); pairs = pairs.subspan(lanes), starts += parts * depth, orders += lanes * depth) {
    for (int part = 0; part < parts; ++part) {
      // Each window takes as many of the remaining lanes as it can.
      int lane = part * window_lanes;
      const int end = lane + window_lanes;
      int start = 0;
      for (int w = 0; w < depth; ++w) {
        const int first = lane;
        for (int least = last_start, most = 0; lane < end; start = least, ++lane) {
          least = std::min({least, pairs[lane][0], pairs[lane][1]});
          most = std::max({most, pairs[lane][0], pairs[lane][1]});
          if (most - least >= window_bytes) break;
        }
        starts[w * parts + part] = start;
        for (int i = first; i < lane; ++i) {
          const auto order = static_cast<std::uint32_t>((pairs[i][0] - start) | (pairs[i][1] - start) << 16);
          orders[w * lanes + i] = static_cast<std::int32_t>(order | no_upper_bytes);
        }
      }
      if (lane < end) return false;
    }
  }
  return true;
}

}  // namespace pf::cpu
