// Checks that every sum is one pair of equal weights, and that no step on the way to a byte rounds.
#include "cpu/halving.hpp"

#include <bit>
#include <optional>

#include "base/arithmetic.hpp"
#include "cpu/tiles.hpp"

namespace pf::cpu {
namespace {

/// The weight of every tap, if output i sums the sources 2i and 2i + 1, counted from the first.
std::optional<int> weight_of_pairs(const PairTable& table) {
  if (table.weights.empty()) return std::nullopt;
  const Pair weights = table.weights[0];
  for (int i = 0; const auto& [upper, lower, start, is_running] : table.sums) {
    const int place = 2 * lower.first;
    const int source = table.sources[0] + 2 * i;
    if (is_running || start != table.sums[0].start || upper.pairs != 0 || lower.pairs != 1 ||
        table.weights[lower.first_weight] != weights || place + 1 >= count(table.sources) ||
        table.sources[place] != source || table.sources[place + 1] != source + 1)
      return std::nullopt;
    ++i;
  }
  return weights > 0 && weights >> 16 == (weights & 0xFFFF) ? std::optional(weights >> 16) : std::nullopt;
}

}  // namespace

bool is_halving(const PairTable& x, const PairTable& y, int shift, const Finish& finish) {
  if (finish.kind != Finish::Kind::scaled) return false;
  const std::optional<int> across = weight_of_pairs(x);
  const std::optional<int> down = weight_of_pairs(y);
  if (!across || !down || y.sums[0].start != 0 || std::countr_zero(static_cast<unsigned>(*across)) < shift ||
      !std::has_single_bit(static_cast<unsigned>(*down)))
    return false;
  // Four bytes that add up to s leave down * (slope * s + 2 * start), which a float holds exactly.
  const int slope = *across >> shift;
  const int start = x.sums[0].start >> shift;
  const double unit = static_cast<double>(finish.scale) * *down;
  return unit * slope == 0.25 && unit * 2 * start + finish.offset == 0;
}

void halve(const device::Job& job, const device::Plane& source, Position first, const device::Plane& target,
           std::ptrdiff_t pixel_bytes) {
  const auto loop = fixed_point_loops().halve.at(pixel_bytes - 1);
  const Tile area = tile_of(job.box());
  const double cost = 5.0 * static_cast<double>(pixel_bytes);
  run_workers(make_tiling(area, job.batch, area.size, cost, job.threads), [&](TileQueue& queue) {
    while (const std::optional<Tile> tile = queue.next()) {
      const auto [left, top, image] = tile->corner;
      const std::ptrdiff_t column = first.x + 2 * (left - area.corner.x);
      for (int y = top; y < top + tile->size.height; ++y) {
        loop(source.row(image, first.y + 2 * (y - area.corner.y)) + column * pixel_bytes, source.pitch,
             target.row(image, y) + left * pixel_bytes, tile->size.width);
      }
    }
  });
}

}  // namespace pf::cpu
