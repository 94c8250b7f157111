// Resolves the left and right borders once for a tile, and copies rows between them.
#include "cpu/source_rows.hpp"

#include <algorithm>
#include <cstring>

namespace pf::cpu {
namespace {

constexpr int all_rings_bytes = 24 << 10, least_row_bytes = 6144;

int source_under(const plan::Taps& taps, std::int64_t index, int size) {
  return border_index(taps.border == ir::Border::constant ? ir::Border::replicate : taps.border, index, size);
}

}  // namespace

SourceRows::SourceRows(const plan::Filter& taps, const device::Job& job, const Tile& tile, bool may_share)
    : y_(taps.y),
      job_(job),
      corner_(tile.corner),
      left_(tile.corner.x - taps.x.anchor()),
      right_(left_ + tile.size.width + taps.x.count - 1),
      inner_left_(std::clamp<std::int64_t>(0, left_, right_)),
      inner_right_(std::clamp<std::int64_t>(job.source.width, inner_left_, right_)) {
  for (const auto& [first, end] : {std::pair(left_, inner_left_), {inner_right_, right_}}) {
    for (std::int64_t x = first; x < end; ++x)
      outer_.emplace_back(x - left_, source_under(taps.x, x, job.source.width));
  }
  shares_ = may_share && outer_.empty();
}

void SourceRows::add_to(RowRing& ring, int port, std::ptrdiff_t pixel_bytes, std::int64_t row) const {
  const int y = source_under(y_, corner_.y - y_.anchor() + row, job_.source.height);
  std::byte* const from = job_.inputs[port].row(corner_.image, y);
  std::byte* const to = ring.add(shares_ ? from + left_ * pixel_bytes : nullptr);
  if (shares_) return;
  if (inner_left_ < inner_right_) {
    std::memcpy(to + (inner_left_ - left_) * pixel_bytes, from + inner_left_ * pixel_bytes,
                (inner_right_ - inner_left_) * pixel_bytes);
  }
  const std::span outer = outer_;  // No store can change a copy.
  for (std::ptrdiff_t byte = 0; byte < pixel_bytes && !outer.empty(); ++byte) {
    for (const auto& [column, source] : outer)
      to[column * pixel_bytes + byte] = from[source * pixel_bytes + byte];
  }
}

Extent largest_for_rings(const device::Job& job, int column_bytes, int pixel_bytes) {
  const int widest = std::max(all_rings_bytes / column_bytes, least_row_bytes / pixel_bytes);
  return {std::min(round_up(widest, block), max_columns), job.target.height};
}

}  // namespace pf::cpu
