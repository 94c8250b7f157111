// Sizes tiles by the work in them.
#include "cpu/tiles.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

/// Less work than this, some 30 microseconds, is done before another thread has woken.
constexpr double cost_per_helper = 1e6;
/// So that a thread that starts late or runs slowly holds up the others for little.
constexpr int tiles_per_thread = 8;

}  // namespace

int threads_for(double cost, int limit) {
  return threads_up_to(static_cast<int>(std::min<double>(1 + cost / cost_per_helper, INT_MAX)), limit);
}

Tiling make_tiling(const Tile& area, int batch, Extent largest, double pixel_cost, int thread_limit) {
  const Extent& image = area.size;
  const double row_cost = pixel_cost * static_cast<double>(round_up(image.width, block));
  const double cost = row_cost * image.height * batch;
  const int threads = threads_for(cost, thread_limit);
  const int wanted = threads == 1 ? 1 : ceil_div(threads * tiles_per_thread, batch);

  // Rows are cut before columns, to keep the runs of memory long.
  const std::int64_t needed_across = ceil_div(image.width, largest.width);
  const int down = std::clamp(static_cast<int>(ceil_div<std::int64_t>(wanted, needed_across)),
                              ceil_div(image.height, largest.height), image.height);
  const std::int64_t across = std::max<std::int64_t>(needed_across, ceil_div(wanted, down));
  const std::int64_t width =
      std::min({round_up(ceil_div(image.width, across), block), largest.width, image.width});
  return {area, batch, {width, ceil_div(image.height, down)}, threads, cost};
}

Tiling make_tiling(const Tile& area, int batch, Extent largest, Extent overlap, double pixel_cost,
                   int thread_limit) {
  Tiling tiling = make_tiling(area, batch, largest, pixel_cost, 1);
  tiling.threads = threads_for(tiling.cost, thread_limit);
  const Extent& image = area.size;
  const std::int64_t widest = tiling.tile.width;
  const std::int64_t fewest_down = ceil_div(image.height, tiling.tile.height);

  // The time of a thread that has as many tiles as any. A late one adds some of a tile.
  double least = INFINITY;
  for (std::int64_t width = widest; tiling.threads > 1; width = round_up(width / 2, block)) {
    const std::int64_t side_by_side = ceil_div(image.width, width) * batch;
    for (int rounds = 1; rounds <= tiles_per_thread; rounds *= 2) {
      const std::int64_t down = std::max(std::int64_t{rounds} * tiling.threads / side_by_side, fewest_down);
      const auto height = static_cast<int>(ceil_div<std::int64_t>(image.height, down));
      const auto tiles = static_cast<double>(ceil_div(side_by_side * down, tiling.threads));
      const double time =
          (tiles + 0.5) * static_cast<double>(width + overlap.width) * (height + overlap.height);
      if (time < least) std::tie(least, tiling.tile) = std::pair(time, Extent{width, height});
    }
    if (width <= block) break;
  }
  return tiling;
}

std::optional<Tile> TileQueue::next() {
  const auto& [area, batch, tile, threads, cost] = tiling_;
  const auto& [origin, image] = area;
  const std::int64_t across = ceil_div(image.width, tile.width);
  const std::int64_t down = ceil_div(image.height, tile.height);
  const std::int64_t index = taken_.fetch_add(1, std::memory_order_relaxed);
  if (index >= across * down * batch) return std::nullopt;
  const std::int64_t x = index % across * tile.width;
  const auto y = static_cast<int>(index / across % down * tile.height);
  return Tile{{origin.x + x, origin.y + y, static_cast<int>(index / across / down)},
              {std::min(tile.width, image.width - x), std::min(tile.height, image.height - y)}};
}

void run_workers(const Tiling& tiling, const std::function<void(TileQueue&)>& worker) {
  TileQueue queue(tiling);
  run_threads(tiling.threads, [&] { worker(queue); });
}

}  // namespace pf::cpu
