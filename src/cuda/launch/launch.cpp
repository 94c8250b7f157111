// Chooses launches. The figures behind these rules are in docs/architecture.md.
#include "cuda/launch/launch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/arithmetic.hpp"
#include "cuda/codegen/block_configs.hpp"
#include "cuda/codegen/skeletons.hpp"
#include "cuda/launch/banded.hpp"
#include "cuda/launch/enlarge.hpp"
#include "cuda/launch/reduction.hpp"
#include "cuda/launch/slant.hpp"

namespace pf::cuda {
namespace {

using device::Plane;
using std::int64_t;

/// Whether `holds` for every port, given its plane and the bytes in one of its pixels.
bool all_ports(const plan::Kernel& kernel, const device::Job& job, const auto& holds) {
  const auto test = [&](const Plane& plane, const plan::Port& port) {
    return holds(plane, port.pixel_bytes());
  };
  return std::ranges::equal(job.inputs, kernel.inputs, test) &&
         (kernel.reduction || std::ranges::equal(job.outputs, kernel.outputs, test));
}

void start_at_region(const plan::Kernel& kernel, Work& work) {
  const auto move = [&](const Plane& plane, const plan::Port& port) {
    return plane.from(work.box.left, work.box.top, port);
  };
  std::ranges::transform(work.job.inputs, kernel.inputs, work.job.inputs.begin(), move);
  std::ranges::transform(work.job.outputs, kernel.outputs, work.job.outputs.begin(), move);
  work.job.source = {work.box.width(), work.box.height()};
  work.width = work.box.width();
}

/// Splits a row into whole shares of `pixels` and a rest.
void split_row(Frame& frame, const Work& work, int pixels) {
  frame.whole_shares = work.width / pixels;
  frame.width = static_cast<int>(work.width % pixels);
}

void shape_dense(Launch& launch, const KernelConfig& config, const Work& work) {
  split_row(launch.frame, work, config.pixels);
  launch.grid_x =
      ceil_div(round_up<int64_t>(launch.frame.whole_shares, warp_size) + launch.frame.width, launch.block_x);
}

void shape_pointwise(Launch& launch, const KernelConfig& config, const Work& work) {
  const int span = warp_size * config.pixels * config.depth;
  split_row(launch.frame, work, span);
  launch.grid_x = ceil_div(ceil_div(work.width, span) * warp_size, launch.block_x);
}

/// For a grid-stride loop: no more blocks than the GPU holds at once.
void shrink_grid(Launch& launch, const Resources& resources, const Specs& gpu) {
  const int warps = launch.block_x * launch.block_y / warp_size;
  const int blocks =
      std::max(1, gpu.multiprocessors * resident_warps(launch, resources, gpu) / warps / launch.grid_z);
  launch.grid_x = std::min<int64_t>(launch.grid_x, blocks);
  launch.grid_y = std::min(launch.grid_y, blocks / static_cast<int>(launch.grid_x));
}

/// Sets the target columns for which a band's lanes, halo and all, lie inside the source. It leaves
/// at least one for the edges.
void find_inner_columns(Frame& frame, const plan::Filter& filter, const KernelConfig& config) {
  const bool ragged =
      std::ranges::any_of(config.inputs, [](const Access& access) { return access.alignment < 4; });
  const int spare_lanes = ragged ? 1 : 0;  // For what a LaneReader reads beside its own pixels.
  const int right_lanes = warp_size - config.lanes - config.left_lanes;
  const int targets = config.pixels / filter.x.step;
  const int begin = std::max(spare_lanes + config.left_lanes, ceil_div(frame.left, targets));
  const int end =
      std::min(frame.width / config.pixels - right_lanes - spare_lanes, (frame.right - 1) / targets);
  if (begin >= end) return;
  frame.inner_begin = begin * targets;
  frame.inner_end = end * targets;
}

void shape_march(Launch& launch, const plan::Filter& filter, const KernelConfig& config, int tuned_rows,
                 const Resources& resources, const Work& work, const Specs& gpu) {
  Frame& frame = launch.frame;
  find_inner_columns(frame, filter, config);
  const int bands =
      ceil_div(frame.inner_end - frame.inner_begin, config.lanes * config.pixels / filter.x.step);

  // The rows that warps share are loaded twice, which the cache absorbs if warps are short enough to
  // run together, and computed twice, which favours long ones. Within that limit, fill whole waves.
  const int open_rows = ceil_div(filter.y.count, filter.y.step);
  const int longest = config.heavy ? 3 * open_rows : std::max(2 * (open_rows - 1), 4);
  const int64_t slots = int64_t{gpu.multiprocessors} * std::max(resident_warps(launch, resources, gpu), 1);
  const int64_t row_warps = int64_t{1 + bands} * work.job.batch;
  const int64_t waves = ceil_div(row_warps * ceil_div(work.box.height(), longest), slots);
  const int64_t rows = ceil_div<int64_t>(work.box.height(), std::max<int64_t>(waves * slots / row_warps, 1));
  frame.rows = round_up(tuned_rows != 0 ? tuned_rows : static_cast<int>(rows), config.depth);

  // An edge pixel sums all its taps itself, so a thread that made several would outlast the bands.
  const int64_t edge_pixels = int64_t{work.box.width() - (frame.inner_end - frame.inner_begin)} * frame.rows;
  frame.columns = static_cast<int>(ceil_div(edge_pixels, launch.block_x));
  launch.grid_x = frame.columns + ceil_div(bands, launch.block_x / warp_size);
}

/// Chooses the tiles' width that sums the fewest chunks of source columns, and so the fewest twice.
void shape_tiles(Launch& launch, const plan::Taps& x, const KernelConfig& config, const Work& work) {
  const auto [stride, reach] = Spacing(x, work.job);
  const double spare = reach + config.pixels;
  const int chunk = config.threads * config.pixels;
  const int width = work.box.width();
  // A thread keeps its sums from one chunk to the next, so with several it has only one column.
  int tiles = ceil_div(width, config.threads);
  double fewest = tiles * std::ceil((spare + stride * (ceil_div(width, tiles) - 1)) / chunk);
  for (int chunks = 4; chunks >= 1; --chunks) {
    const double fitting =
        std::min<double>(1 + (chunks * chunk - spare) / stride, chunks == 1 ? chunk : config.threads);
    if (!(fitting >= 1) || std::ceil(width / std::floor(fitting)) * chunks > fewest) continue;
    tiles = ceil_div(width, static_cast<int>(fitting));
    fewest = static_cast<double>(tiles) * chunks;
  }
  launch.frame.columns = ceil_div(width, tiles);
  launch.frame.rows = tile_rows;
  launch.grid_x = ceil_div(width, launch.frame.columns);
}

/// Strips are as wide as their source columns and their table allow, and as tall as fills one wave of blocks.
void shape_strips(Launch& launch, const plan::Taps& x, const KernelConfig& config, int resident_blocks,
                  const Work& work, const Specs& gpu) {
  const auto [stride, reach] = Spacing(x, work.job);
  constexpr int misalignment = 7;  // A column may start at the last place of the quad after its first.
  const double quads = std::ceil((reach + misalignment) / 4);
  const double widest = std::min({1 + ((config.threads - 1) * config.pixels - reach) / stride,
                                  strip_across_quads / quads, static_cast<double>(config.threads)});
  launch.grid_x = ceil_div(work.box.width(), static_cast<int>(widest));
  launch.frame.columns = ceil_div(work.box.width(), static_cast<int>(launch.grid_x));
  const int64_t fitting = int64_t{gpu.multiprocessors} * resident_blocks / (launch.grid_x * work.job.batch);
  const int stacked = std::max(static_cast<int>(fitting), ceil_div(work.box.height(), strip_most_rows));
  launch.frame.rows = ceil_div(work.box.height(), stacked);
}

/// Strips beat tiles where taps shrink the image well, keep all four rows under way, and fit the tables, and
/// where there is enough of the image for tall strips to fill the GPU.
bool suits_strips(const plan::Filter& filter, const KernelConfig& config, const Work& work,
                  const Specs& gpu) {
  const Spacing x(filter.x, work.job);
  const Spacing y(filter.y, work.job);
  const bool fills_slots = y.reach > (tile_rows - 1) * y.stride && y.reach < tile_rows * y.stride + 2;
  const bool fits_tables = std::max(x.reach, y.reach) <= strip_down_quads / 2.0;
  if (work.width % config.pixels != 0 || !(x.stride >= 3 && y.stride >= 2 && fills_slots && fits_tables))
    return false;
  Launch launch;
  shape_strips(launch, filter.x, config, resident_strips, work, gpu);
  return launch.frame.rows >= 2 * tile_rows;
}

/// For a config that has another after it.
bool suits(const plan::Kernel& kernel, const KernelConfig& config, const Work& work, const Specs& gpu) {
  const auto [width, height] = work.job.source;
  const auto has_narrow_pitch = [](const Plane& plane, int) { return std::abs(plane.pitch) <= INT32_MAX; };
  switch (config.skeleton) {
    case Skeleton::dense:
      return height == 1 && work.job.batch == 1 && work.width / config.pixels <= INT32_MAX;
    case Skeleton::strip: return suits_strips(*kernel.filter, config, work, gpu);
    case Skeleton::square: return is_slanted(kernel, work.job, work.box);
    case Skeleton::enlarge:
    case Skeleton::enlarge_floats: return suits_enlarge(*kernel.filter, work);
    case Skeleton::march:
      return width > kernel.filter->x.anchor() && height > kernel.filter->y.anchor() &&
             all_ports(kernel, work.job, has_narrow_pitch);
    default:
      return work.width * height * work.job.batch > int64_t{3} * gpu.multiprocessors * gpu.resident_threads;
  }
}

}  // namespace

bool can_join(const plan::Kernel& kernel) {
  return !kernel.filter && !uses_position(kernel.head) && !contains(kernel.head, ir::Op::loop) &&
         (kernel.reduction ? kernel.reduction->tiles() == 1 : !suits_squares(kernel));
}

void arrange(const plan::Kernel& kernel, const device::Job& job, bool join, Work& work) {
  work.job = job;
  work.box = job.box();
  work.width = job.source.width;
  if (!kernel.filter && job.region) start_at_region(kernel, work);
  int& height = work.job.source.height;
  const auto joins = [&](std::ptrdiff_t Plane::* stride) {
    return all_ports(kernel, work.job,
                     [&](const Plane& plane, int bytes) { return plane.*stride == work.width * bytes; });
  };
  if (join) {
    if (joins(&Plane::pitch)) work.width *= std::exchange(height, 1);
    const bool treats_images_alike = job.gathered.empty() && !kernel.prologue && !kernel.reduction;
    if (height == 1 && treats_images_alike && joins(&Plane::batch_stride))
      work.width *= std::exchange(work.job.batch, 1);
    work.box.bottom = work.box.top + height;
  }
  const auto drop_unused_strides = [&](std::vector<Plane>& planes, bool has_one_row) {
    for (Plane& plane : planes) {
      if (has_one_row) plane.pitch = 0;
      if (work.job.batch == 1) plane.batch_stride = 0;
    }
  };
  drop_unused_strides(work.job.inputs, height == 1);
  drop_unused_strides(work.job.outputs,
                      !kernel.reduction && (kernel.filter ? job.target.height : height) == 1);
  drop_unused_strides(work.job.gathered, false);
}

int choose_config(const plan::Kernel& kernel, std::span<const KernelConfig> configs,
                  std::span<const Work> works, const Specs& gpu) {
  const auto suits_all = [&](const KernelConfig& config) {
    return std::ranges::all_of(works, [&](const Work& work) { return suits(kernel, config, work, gpu); });
  };
  return static_cast<int>(std::ranges::find_if(configs.first(configs.size() - 1), suits_all) -
                          configs.begin());
}

bool takes(const KernelConfig& config, Block block) {
  if (block.x < 1 || block.y < 1 || block.x > config.threads / block.y) return false;
  if (block.x * block.y / warp_size * config.stage_bytes > free_shared_bytes) return false;
  if (traits_of(config.skeleton).has_fixed_block) return block == Block{config.threads, 1};
  if (block.y > 1 && (config.skeleton == Skeleton::dense || config.skeleton == Skeleton::march)) return false;
  const bool lanes_meet = config.skeleton == Skeleton::march || config.stage_bytes > 0 || config.strides;
  return block.x % warp_size == 0 || !(lanes_meet || config.whole_warps);
}

Block choose_block(const plan::Kernel& kernel, const KernelConfig& config, const Tuning& tuning,
                   const Work& work, const Specs& gpu) {
  if (takes(config, tuning.block)) return tuning.block;
  // A march's warps run long, so they balance best in blocks as small as can still fill half a GPU.
  if (config.skeleton == Skeleton::march) return {warp_size * ceil_div(32, gpu.resident_blocks), 1};
  if (traits_of(config.skeleton).has_fixed_block) return {config.threads, 1};
  if (!config.whole_warps) return {16, 16};  // Square, so that it shares cache lines in either direction.
  if (config.skeleton == Skeleton::patch) return {2 * warp_size, 2};
  if (config.skeleton == Skeleton::dense) return {usual_block_threads, 1};

  // Warps lie side by side as far as that leaves few idle. Those that gather stay one above the other,
  // where they load the same rows.
  Block block{warp_size, 4};
  const int64_t spans = ceil_div(work.width, int64_t{warp_size} * config.pixels * config.depth);
  const bool gathers = kernel.filter || !kernel.gathered.empty();
  while (block.y > 1) {
    const bool leaves_idle = round_up(spans, 2 * block.x / warp_size) - spans > spans / 8;
    if (block.y / 2 < work.box.height() && (gathers || leaves_idle)) break;
    block = {2 * block.x, block.y / 2};
  }
  return block;
}

Launch choose_launch(const plan::Kernel& kernel, const KernelConfig& config, Block block, int rows,
                     const Resources& resources, const Work& work, const Specs& gpu) {
  const auto [source, box] = std::pair(work.job.source, work.box);
  Launch launch{.block_x = block.x,
                .block_y = block.y,
                .grid_z = work.job.batch,
                .frame = {.width = source.width,
                          .height = source.height,
                          .left = box.left,
                          .top = box.top,
                          .right = box.right,
                          .bottom = box.bottom},
                .shared_bytes = block.x * block.y / warp_size * config.stage_bytes + config.block_bytes};
  if (config.skeleton == Skeleton::reduce) {
    shape_reduction(launch, kernel, work, gpu);
    return launch;
  }
  if (config.skeleton == Skeleton::dense) {
    shape_dense(launch, config, work);
  } else if (config.skeleton == Skeleton::patch) {
    launch.frame.rows = warp_size / patch_width;
    launch.grid_x = ceil_div(int64_t{ceil_div(box.width(), patch_width)} * warp_size, block.x);
  } else if (config.skeleton == Skeleton::enlarge_floats) {
    shape_enlarge_floats(launch, *kernel.filter, config, work);
  } else if (config.columns > 0) {
    const bool is_on_grid = config.skeleton == Skeleton::stencil || config.skeleton == Skeleton::enlarge;
    launch.grid_x = ceil_div(box.width() + (is_on_grid ? box.left % config.columns : 0), config.columns);
    launch.frame.rows = config.rows;
    if (config.skeleton == Skeleton::enlarge)
      shape_enlarge(launch, *kernel.filter, config, resources, work, gpu);
  } else if (config.skeleton == Skeleton::banded) {
    shape_banded(launch, *kernel.filter, config, rows, resources, work, gpu);
  } else if (!kernel.filter) {
    shape_pointwise(launch, config, work);
  } else if (config.skeleton == Skeleton::march) {
    shape_march(launch, *kernel.filter, config, rows, resources, work, gpu);
  } else if (config.skeleton == Skeleton::tile) {
    shape_tiles(launch, kernel.filter->x, config, work);
  } else if (config.skeleton == Skeleton::strip) {
    const int blocks = resident_warps(launch, resources, gpu) * warp_size / config.threads;
    shape_strips(launch, kernel.filter->x, config, blocks, work, gpu);
  } else {
    launch.grid_x = ceil_div(box.width(), block.x);
  }
  launch.grid_y = ceil_div(box.height(), launch.block_y * launch.frame.rows);
  if (config.strides) shrink_grid(launch, resources, gpu);
  return launch;
}

int resident_warps(const Launch& launch, const Resources& resources, const Specs& gpu) {
  // Each of four schedulers hands out its own registers, in eights. The driver adds 1 KiB to each block.
  constexpr int schedulers = 4;
  const int warps = ceil_div(launch.block_x * launch.block_y, warp_size);
  const int warp_registers = round_up(std::max(resources.registers, 1), 8) * warp_size;
  const int blocks = std::min({gpu.resident_blocks, gpu.resident_threads / warp_size / warps,
                               gpu.registers / schedulers / warp_registers * schedulers / warps,
                               gpu.shared_bytes / round_up(launch.shared_bytes + 1024, 128)});
  return blocks * warps;
}

}  // namespace pf::cuda
