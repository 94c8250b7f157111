// It mirrors how kernels/enlarge.cuh lays out shared memory.
#include "cuda/launch/enlarge.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

constexpr int most_short_taps = 4;

/// See ir::Window::stride, which has been rounded to an f32 too.
int sources_under(const Spacing& axis, int outputs) {
  return static_cast<int>(axis.stride * (outputs - 1)) + 3 + most_short_taps;
}

}  // namespace

bool suits_enlarge(const plan::Filter& filter, const Work& work) {
  const auto suits = [&](const plan::Taps& taps, int size) {
    const Spacing axis(taps, work.job);
    return axis.reach <= most_short_taps && axis.stride <= 1 && size >= most_short_taps;
  };
  return suits(filter.x, work.job.source.width) && suits(filter.y, work.job.source.height);
}

void shape_enlarge(Launch& launch, const plan::Filter& filter, const KernelConfig& config,
                   const Resources& resources, const Work& work, const Specs& gpu) {
  constexpr int window_bytes = 20, start_in_rows = 12;
  constexpr int enough_blocks = 4;  // To keep a multiprocessor busy.
  const int warps = config.threads / warp_size;
  const int staged = launch.shared_bytes;
  const int pitch =
      (filter.channels == 1 ? 1 : 4) * round_up(3 + sources_under({filter.x, work.job}, config.columns), 4);
  const auto bytes = [&](int rows) {
    return round_up(staged + window_bytes * (config.columns + rows) +
                        pitch * sources_under({filter.y, work.job}, rows) + 4,
                    16);
  };

  // Each warp sums a few rows across that its neighbour does too, which favours tall blocks. Within that,
  // fill whole waves.
  const std::int64_t side_by_side = launch.grid_x * work.job.batch * work.list_size;
  int best = warps;
  std::int64_t least = INT64_MAX;
  for (int rows = 4 * warps; rows <= 64 * warps && bytes(rows) <= free_shared_bytes; rows += 2 * warps) {
    launch.shared_bytes = bytes(rows);
    const int resident = std::clamp(resident_warps(launch, resources, gpu) / warps, 1, enough_blocks);
    const std::int64_t waves = ceil_div<std::int64_t>(side_by_side * ceil_div(work.box.height(), rows),
                                                      std::int64_t{gpu.multiprocessors} * resident);
    const std::int64_t time = waves * (rows / warps + start_in_rows);
    if (time < least) std::tie(least, best) = std::pair(time, rows);
  }
  launch.frame.rows = best;
  launch.shared_bytes = bytes(launch.frame.rows);
}

void shape_enlarge_floats(Launch& launch, const plan::Filter& filter, const KernelConfig& config,
                          const Work& work) {
  const Spacing x(filter.x, work.job);
  const double fitting = std::min((config.threads - sources_under(x, 1)) / x.stride, 4.0 * config.threads);
  launch.frame.columns = static_cast<int>(fitting) / warp_size * warp_size;
  launch.frame.rows = config.rows;
  launch.grid_x = ceil_div(work.box.width(), launch.frame.columns);
}

}  // namespace pf::cuda
