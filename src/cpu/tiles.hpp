// Cuts a job into tiles, and shares them among threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/worker_pool.hpp"
#include "cpu/interpreter.hpp"

namespace pf::cpu {

struct Extent {
  std::int64_t width = 0;
  int height = 0;
};

struct Tile {
  Position corner;
  Extent size;
};

inline Tile tile_of(const device::Box& box) { return {{box.left, box.top}, {box.width(), box.height()}}; }

struct Tiling {
  Tile area;  ///< What is made of each image.
  int batch = 1;
  Extent tile;  ///< Those at the right and the bottom may be smaller.
  int threads = 1;
  double cost = 0;  ///< Of all tiles, in the units of Code::cost.
};

/// As many as the work pays for. A `limit` of 0 is none.
int threads_for(double cost, int limit);

/// Tiles no larger than `largest`, and as many threads as the work pays for. `pixel_cost` is in the
/// units of Code::cost, and a `thread_limit` of 0 is none.
Tiling make_tiling(const Tile& area, int batch, Extent largest, double pixel_cost, int thread_limit);

/// The same for tiles that each cost as much as if they were larger by `overlap`.
Tiling make_tiling(const Tile& area, int batch, Extent largest, Extent overlap, double pixel_cost,
                   int thread_limit);

/// Hands out each tile once, in reading order, to whichever thread asks.
class TileQueue {
 public:
  explicit TileQueue(const Tiling& tiling) : tiling_(tiling) {}

  std::optional<Tile> next();

 private:
  const Tiling& tiling_;
  std::atomic<std::int64_t> taken_ = 0;
};

/// Calls `worker` on each of the tiling's threads, which share a queue.
void run_workers(const Tiling& tiling, const std::function<void(TileQueue&)>& worker);

}  // namespace pf::cpu
