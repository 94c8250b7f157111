// Gives each shuffle as many pixels as its window holds, and merges the shuffles that repeat.
#include "cpu/picking.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

constexpr int window = sizeof(Picking::Shuffle::order);

void add_shuffle(std::vector<Picking::Shuffle>& shuffles, const Picking::Shuffle& next) {
  if (!shuffles.empty() && shuffles.back().order == next.order) {
    auto& [order, from, from_step, to, to_step, times] = shuffles.back();
    if (times == 1) {
      from_step = next.from - from;
      to_step = next.to - to;
    }
    if (next.from == from + times * from_step && next.to == to + times * to_step) return void(++times);
  }
  shuffles.push_back(next);
}

}  // namespace

void plan_picking(Picking& picking, std::span<const std::int32_t> columns, std::ptrdiff_t pixel_bytes) {
  const std::ptrdiff_t size = pixel_bytes;
  picking.shuffles.clear();
  picking.copies.clear();
  const auto [leftmost, rightmost] = std::ranges::minmax(columns);
  const std::ptrdiff_t last_window = (rightmost + 1) * size - window;
  const bool has_room = last_window >= leftmost * size;
  for (int i = 0, end = 0; i < count(columns); i = end) {
    for (end = i + 1; end < count(columns) && columns[end] == columns[end - 1] + 1;) ++end;
    if (!has_room || end - i == count(columns) || (end - i) * size >= least_copied_bytes) {
      picking.copies.push_back(
          {columns[i] * size, static_cast<int>(i * size), static_cast<int>((end - i) * size)});
      continue;
    }
    std::int32_t left = columns[i];
    std::int32_t right = columns[i];
    for (end = i + 1; end < count(columns) && (end + 1 - i) * size <= window; ++end) {
      if ((std::max(right, columns[end]) + 1 - std::min(left, columns[end])) * size > window) break;
      left = std::min(left, columns[end]);
      right = std::max(right, columns[end]);
    }
    Picking::Shuffle shuffle{.from = std::min(left * size, last_window), .to = static_cast<int>(i * size)};
    for (int k = 0; k < end - i; ++k)
      std::iota(&shuffle.order[k * size], &shuffle.order[k * size] + size,
                columns[i + k] * size - shuffle.from);
    add_shuffle(picking.shuffles, shuffle);
  }
}

}  // namespace pf::cpu
