// It mirrors how kernels/banded.cuh lays out shared memory.
#include "cuda/launch/banded.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using std::int64_t;

constexpr int tile_side = 16, step = 32;

class Layout {
 public:
  Layout(const plan::Filter& filter, Spacing x, Spacing y, int alignment)
      : filter_(filter), x_(x), y_(y), alignment_(alignment) {}

  [[nodiscard]] int64_t chunks(int columns) const {
    return ceil_div(alignment_ + sources(x_, columns), step);
  }

  /// Under a window, a band may start anywhere in 8 columns, or in a slot's rows.
  [[nodiscard]] int64_t steps_across(int columns) const {
    return ceil_div(7 + sources(x_, std::min(columns, tile_side)), step);
  }
  [[nodiscard]] int64_t slots(int rows) const {
    return ceil_div((is_window() ? tile_side - 1 : 0) + sources(y_, std::min(rows, tile_side)), tile_side);
  }

  [[nodiscard]] int64_t across_bytes(int columns) const {
    return chunks(columns) * step * (tile_side * filter_.channels + 1) +
           weight_bytes(steps_across(columns), columns);
  }

  [[nodiscard]] int64_t bytes(int columns, int rows) const {
    const int slot = tile_side * tile_side * filter_.channels * (clamps() ? 1 : 2);
    return across_bytes(columns) + weight_bytes(ceil_div(slots(rows), 2), rows) +
           ceil_div(columns, tile_side) * slots(rows) * slot;
  }

  /// The source rows that so many target rows take.
  [[nodiscard]] int64_t source_rows(int rows) const { return sources(y_, rows); }

 private:
  [[nodiscard]] bool is_window() const { return filter_.x.window.has_value(); }
  [[nodiscard]] bool clamps() const { return filter_.rounding && filter_.rounding->clamps; }

  [[nodiscard]] int64_t sources(const Spacing& axis, int outputs) const {
    constexpr int slack = 3;  // See ir::Window::stride, which has been rounded to an f32 too.
    return static_cast<int64_t>(axis.stride * (outputs - 1) + std::max(axis.reach, 1.0)) +
           (is_window() ? slack : 0);
  }

  [[nodiscard]] int64_t weight_bytes(int64_t steps, int outputs) const {
    const int64_t band = steps * step * tile_side * filter_.rounding.value().weight_bytes;
    return is_window() ? round_up(ceil_div(outputs, tile_side) * (band + 8), 16) : band;
  }

  const plan::Filter& filter_;
  Spacing x_, y_;
  int alignment_;
};

/// A tile for each warp, or two of one channel. Fewer where shrinking makes the source rows long.
int choose_columns(const Layout& layout, const plan::Filter& filter, int tiles, int width, int room) {
  constexpr int usual_bytes = 36 << 10;
  int columns = tile_side * tiles;
  while (columns > tile_side && filter.x.window && layout.across_bytes(columns) > usual_bytes) columns /= 2;
  while (columns > 1 && layout.bytes(columns, columns > tile_side ? tile_side : columns) > room) columns /= 2;
  return columns < tile_side ? columns : round_up(ceil_div(width, ceil_div(width, columns)), tile_side);
}

}  // namespace

int banded_shared_bytes(const Specs& gpu) {
  return gpu.block_shared_bytes - static_cast<int>(max_argument_bytes);
}

bool suits_banded(const plan::Filter& filter, const Specs& gpu) {
  constexpr int first_with_tensor_cores = 75, most_staged_bytes = 8 << 10;
  if (filter.x.window) return true;
  const Layout layout(filter, {filter.x, {}}, {filter.y, {}}, tile_side);
  return gpu.architecture >= first_with_tensor_cores &&
         layout.bytes(tile_side, tile_side) + most_staged_bytes <= banded_shared_bytes(gpu);
}

void shape_banded(Launch& launch, const plan::Filter& filter, const KernelConfig& config, int rows,
                  const Resources& resources, const Work& work, const Specs& gpu) {
  const Layout layout(filter, {filter.x, work.job}, {filter.y, work.job}, config.pixels);
  const int warps = config.threads / warp_size;
  const int staged = launch.shared_bytes;
  const int room = banded_shared_bytes(gpu) - staged;
  const int columns = choose_columns(layout, filter, warps * config.tiles,
                                     work.box.width() + work.box.left % tile_side, room);
  launch.grid_x = ceil_div(work.box.width() + work.box.left % std::min(columns, tile_side), columns);

  // The rows that blocks share are summed across twice, which favours tall blocks. Within that, fill whole
  // waves.
  const int height = work.box.height();
  const int64_t side_by_side = launch.grid_x * work.job.batch * work.list_size;
  const auto time_for = [&](int tall) {
    constexpr int start_in_rows = 32;
    launch.shared_bytes = staged + static_cast<int>(layout.bytes(columns, tall));
    const int resident = std::max(resident_warps(launch, resources, gpu) / warps, 1);
    const int64_t waves =
        ceil_div(side_by_side * ceil_div(height, tall), int64_t{gpu.multiprocessors} * resident);
    // One wave of light blocks waits for those at the edges, which take longer.
    return (waves == 1 && resident >= 4 ? 1.1 : static_cast<double>(waves)) *
           static_cast<double>(layout.source_rows(tall) + tall + start_in_rows) * std::sqrt(resident);
  };
  int64_t bytes = rows < tile_side || rows % tile_side != 0 ? INT64_MAX : layout.bytes(columns, rows);
  if (bytes > room) {
    rows = std::min(columns, tile_side);
    double least = time_for(rows);
    for (int stacked = 1; stacked <= height / tile_side; stacked += 1 + stacked / 8) {
      const int taller = round_up(ceil_div(height, stacked), tile_side);
      if (layout.bytes(columns, taller) > room) continue;
      if (const double time = time_for(taller); time < least) std::tie(least, rows) = std::pair(time, taller);
    }
    bytes = layout.bytes(columns, rows);
  }

  launch.shared_bytes = staged + static_cast<int>(bytes);
  launch.frame.columns = columns;
  launch.frame.rows = rows;
  launch.frame.inner_begin = static_cast<int>(layout.chunks(columns));
  launch.frame.inner_end = static_cast<int>(layout.slots(rows));
  launch.frame.whole_shares = layout.steps_across(columns);
}

}  // namespace pf::cuda
