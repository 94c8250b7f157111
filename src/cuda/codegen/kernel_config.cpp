// Chooses configs. The figures behind these rules are in docs/architecture.md.
#include "cuda/codegen/kernel_config.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <set>

#include "base/arithmetic.hpp"
#include "cuda/codegen/block_configs.hpp"
#include "cuda/codegen/emit_program.hpp"

namespace pf::cuda {
namespace {

using plan::Filter;
using plan::Kernel;
using plan::Port;

constexpr int chunk_bytes = 16;
/// Past this many instructions, unrolling only fills the instruction cache and slows the compiler.
constexpr int unroll_budget = 1024;
/// The registers that a march may spend on running sums, and on loads in flight.
constexpr int sum_registers = 96;
constexpr int load_registers = 32;
/// About what a GPU can execute in the time that it moves a byte, less the loop's own share.
constexpr int instructions_a_byte = 5;

/// Finer classes than these would compile again and run no faster.
int alignment_class(const Port& port, std::uintptr_t bits) {
  if (bits % chunk_bytes == 0) return chunk_bytes;
  if (bits % 4 == 0) return 4;
  return bits % 2 == 0 && port.sample_bytes == 2 ? 2 : 1;
}

int widest_pixel(const Kernel& kernel) {
  int bytes = 1;
  for (const auto* ports : {&kernel.inputs, &kernel.outputs}) {
    for (const Port& port : *ports) bytes = std::max(bytes, port.pixel_bytes());
  }
  return bytes;
}

/// The greatest power of two that is at most `n`, and at least 1.
int fit(int n) { return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(n, 1)))); }

/// Whether a lane's `pixels` could go in wider accesses if the port were aligned.
bool is_ragged(const Port& port, const Access& access, int pixels) {
  return access.alignment < std::gcd(pixels * port.pixel_bytes(), chunk_bytes);
}

bool any_ragged(const Kernel& kernel, const KernelConfig& config) {
  const auto fits = [&](const Port& port, const Access& access) {
    return !is_ragged(port, access, config.pixels);
  };
  return !std::ranges::equal(kernel.inputs, config.inputs, fits) ||
         !std::ranges::equal(kernel.outputs, config.outputs, fits);
}

/// Sends the ports that are `wanted` through shared memory, if a lane's pixels are whole words.
void stage(KernelConfig& config, const std::vector<Port>& ports, std::vector<Access>& accesses,
           const auto& wanted) {
  for (int i = 0; i < count(ports); ++i) {
    const int bytes = config.pixels * ports[i].pixel_bytes();
    if (bytes % 4 != 0 || !wanted(ports[i], accesses[i], config.pixels)) continue;
    accesses[i].staged = true;
    config.stage_bytes = std::max(config.stage_bytes, warp_size * bytes + 2 * chunk_bytes);
  }
}

/// Lanes that store in several accesses write each sector in pieces, at half the speed of memory. That
/// shows only where most of the traffic is stores.
void stage_scattered_stores(KernelConfig& config, const Kernel& kernel) {
  if (2 * pixel_bytes(kernel.outputs) <= 3 * pixel_bytes(kernel.inputs)) return;
  stage(config, kernel.outputs, config.outputs, [](const Port& port, const Access&, int pixels) {
    return chunk_bytes % (pixels * port.pixel_bytes()) != 0;
  });
}

/// Pixels of more than four samples go through shared memory, as few to a lane as make whole words.
std::optional<KernelConfig> wide_pixels(const Kernel& kernel, const Alignments& alignments) {
  KernelConfig config = direct_config("pixfuse_rows", Skeleton::pointwise, kernel, alignments);
  const auto is_wide = [](const Port& port, auto&&...) { return port.samples > 4; };
  for (const auto* ports : {&kernel.inputs, &kernel.outputs}) {
    for (const Port& port : *ports) {
      if (is_wide(port)) config.pixels = std::max(config.pixels, 4 / std::gcd(port.pixel_bytes(), 4));
    }
  }
  stage(config, kernel.inputs, config.inputs, is_wide);
  stage(config, kernel.outputs, config.outputs, is_wide);
  return config.stage_bytes > 0 ? std::optional(config) : std::nullopt;
}

std::vector<KernelConfig> pointwise(const Kernel& kernel, const Alignments& alignments) {
  if (const std::optional<KernelConfig> config = wide_pixels(kernel, alignments)) return {*config};
  const int widest = widest_pixel(kernel);
  const int moved = std::max(pixel_bytes(kernel.inputs), pixel_bytes(kernel.outputs));
  const int most = fit(std::min(unroll_budget / cost(kernel.head), 8 * load_registers / moved));

  // Where alignment allows, a lane moves its own pixels: one vector, or three words or vectors.
  KernelConfig config = direct_config("pixfuse_rows", Skeleton::pointwise, kernel, alignments);
  config.pixels = std::min(widest % 3 == 0 ? 4 : chunk_bytes / widest, most);
  if (!any_ragged(kernel, config)) {
    config.depth = std::min(fit(2 * chunk_bytes / (config.pixels * moved)), most / config.pixels);
    stage_scattered_stores(config, kernel);
    KernelConfig dense = direct_config("pixfuse_dense", Skeleton::dense, kernel, alignments);
    dense.pixels = config.pixels * moved < chunk_bytes ? config.pixels * config.depth : config.pixels;
    if (uses_position(kernel.head) || config.stage_bytes > 0 || any_ragged(kernel, dense)) return {config};
    return {dense, config};
  }

  // Otherwise a large image is realigned in shared memory, in spans long enough to pay for that. A small
  // one is all latency, and does better sample by sample, with many threads.
  config.pixels = std::min({fit(4 * chunk_bytes / moved), chunk_bytes, most});
  stage(config, kernel.inputs, config.inputs, is_ragged);
  stage(config, kernel.outputs, config.outputs, is_ragged);
  stage_scattered_stores(config, kernel);
  KernelConfig small = direct_config("pixfuse_small", Skeleton::pointwise, kernel, alignments);
  small.depth = std::min(2, fit(most / 4));
  return {config, small};
}

/// Lanes that load by position share cache lines best if their pixels are close, so each takes several only
/// where that makes its stores whole words, or where they have much work in common.
KernelConfig gathering(const Kernel& kernel, const Alignments& alignments) {
  constexpr int much_work = 64;
  const int work = cost(kernel.head);
  const int widest = widest_pixel(kernel);
  KernelConfig config = direct_config("pixfuse_rows", Skeleton::pointwise, kernel, alignments);
  if (widest < 4 || work > much_work)
    config.pixels = std::min({4, fit(chunk_bytes / widest), fit(3 * unroll_budget / 2 / work)});
  config.depth = std::min(fit(4 / config.pixels), fit(unroll_budget / 2 / config.pixels / work));
  stage(config, kernel.outputs, config.outputs, [](const Port& port, auto&&...) { return port.samples > 4; });
  return config;
}

/// Keeps a few loads in flight, and the code small.
void unroll_gather(KernelConfig& config, const Kernel& kernel, const Filter& filter) {
  const int taps =
      std::clamp(unroll_budget / 4 / (cost(kernel.head) + 2 * pixel_bytes(kernel.inputs)), 1, 32);
  config.unroll_y = filter.y.count <= std::min(taps, 8) ? filter.y.count : std::min(taps, 4);
  const int columns = config.unroll_y == filter.y.count ? taps / filter.y.count : 1;
  config.unroll_x =
      filter.x.count <= columns ? filter.x.count : (filter.y.count == 1 ? std::min(columns, 4) : 1);
}

int open_rows(const Filter& filter) { return ceil_div(filter.y.count, filter.y.step); }

/// The lanes on either side that only serve their neighbours.
std::pair<int, int> halo_lanes(const plan::Taps& x, int pixels) {
  return {ceil_div(x.anchor(), pixels), ceil_div(std::max(0, x.count - x.anchor() - x.step), pixels)};
}

bool can_march(const Filter& filter, int pixels, int registers) {
  constexpr int max_step = 4;
  constexpr int max_halo_lanes = 8;
  if (filter.kind != ir::Kind::f32 || filter.x.window || filter.y.window ||
      std::max(filter.x.step, filter.y.step) > max_step)
    return false;
  const auto [left, right] = halo_lanes(filter.x, pixels);
  const int live = pixels * (open_rows(filter) + filter.y.step - 1) + filter.x.count - 1;
  return pixels % filter.x.step == 0 && left + right <= max_halo_lanes &&
         live * filter.channels <= registers && filter.y.count <= 32;
}

/// A multiple of the step: 4 where the registers allow. 0 if nothing fits.
int march_pixels(const Filter& filter) {
  for (const int wanted : {4, 2, 1}) {
    const int pixels = round_up(wanted, filter.x.step);
    if (can_march(filter, pixels, sum_registers)) return pixels;
  }
  return 0;
}

int or_else(int chosen, int by_rule) { return chosen != 0 ? chosen : by_rule; }

KernelConfig march(const Kernel& kernel, const Filter& filter, const Alignments& alignments,
                   const ConfigOverride& overrides = {}) {
  KernelConfig config = direct_config("pixfuse_march", Skeleton::march, kernel, alignments);
  config.pixels = or_else(overrides.pixels, march_pixels(filter));
  const auto [left, right] = halo_lanes(filter.x, config.pixels);
  config.left_lanes = left;
  config.lanes = warp_size - left - right;

  const int step_pixels = config.pixels * filter.y.step;
  const int step_cost =
      step_pixels * (cost(kernel.head) + filter.channels * open_rows(filter)) +
      config.pixels / filter.x.step * (cost(kernel.tail) + filter.channels * filter.x.count);
  const int step_registers = std::max(1, step_pixels * pixel_bytes(kernel.inputs) / 4);
  const int rows_ahead = 4;
  const int depth =
      std::min({rows_ahead / filter.y.step, load_registers / step_registers, unroll_budget / step_cost});
  config.depth = or_else(overrides.depth, std::max(1, depth));
  const int step_bytes =
      step_pixels * pixel_bytes(kernel.inputs) + config.pixels / filter.x.step * pixel_bytes(kernel.outputs);
  config.heavy = step_cost > instructions_a_byte * step_bytes;
  unroll_gather(config, kernel, filter);
  return config;
}

KernelConfig tile(const Kernel& kernel, const Filter& filter, const Alignments& alignments,
                  const ConfigOverride& overrides = {}) {
  KernelConfig config = direct_config("pixfuse_tile", Skeleton::tile, kernel, alignments);
  const int head = cost(kernel.head);
  config.threads = or_else(overrides.threads, tile_threads);
  config.pixels =
      or_else(overrides.pixels, std::min({4, fit(unroll_budget / 4 / head), fit(16 / filter.channels)}));
  int edge_registers = 1;
  for (int i = 0; i < count(kernel.inputs); ++i) {
    const int bytes = kernel.inputs[i].pixel_bytes();
    edge_registers += config.pixels * bytes / std::gcd(bytes, std::min(config.inputs[i].alignment, 4));
    if (config.inputs[i].alignment < 4) config.margin = 4;
  }
  const int row_cost = config.pixels * (head + filter.channels * tile_rows);
  const int row_registers = std::max(1, config.pixels * pixel_bytes(kernel.inputs) / 4);
  const int depth = std::min(load_registers / row_registers, unroll_budget / 2 / row_cost);
  config.depth = or_else(overrides.depth, std::clamp(depth, 1, 4));
  config.edge_depth =
      std::clamp(load_registers / edge_registers, 1, std::min(config.depth, config.margin > 0 ? 2 : 1));
  const int chunk = warp_size * config.pixels;
  config.stage_bytes =
      4 * tile_rows * (warp_size + filter.channels * (chunk + chunk / 8)) + 4 * 2 * warp_size;
  return config;
}

bool yields_finite_numbers(const ir::Program& program) {
  const std::vector<ir::Range> ranges = ranges_in(program);
  return std::ranges::all_of(program.outputs, [&](ir::Id id) {
    return program.code[id].kind == ir::Kind::i32 || ranges[id].within(-FLT_MAX, FLT_MAX);
  });
}

/// A strip has registers for three channels and narrow pixels. Its loop holds the head 16 times.
bool can_strip(const Kernel& kernel, const Filter& filter, const Alignments& alignments) {
  const auto inputs = std::span(alignments).first(kernel.inputs.size());
  return filter.x.window && filter.y.window && filter.channels <= 3 && pixel_bytes(kernel.inputs) <= 4 &&
         !inputs.empty() && std::ranges::min(inputs) >= 4 && 16 * cost(kernel.head) <= unroll_budget / 2;
}

KernelConfig strip(const Kernel& kernel, const Filter& filter, const Alignments& alignments) {
  constexpr int target_bytes = 12;
  KernelConfig config = direct_config("pixfuse_strip", Skeleton::strip, kernel, alignments);
  config.threads = tile_threads;
  config.pixels = 4;
  config.finite = yields_finite_numbers(kernel.head);
  const int quads =
      filter.channels * tile_rows * (config.threads + 2) + strip_across_quads + strip_down_quads + 1;
  const int bytes = chunk_bytes * quads + target_bytes * (config.threads + strip_most_rows);
  config.stage_bytes = ceil_div(bytes, config.threads / warp_size);
  return config;
}

/// 0, which is left to the rules, counts as one.
bool is_power_of_two_up_to(int most, int chosen) {
  return chosen == 0 || chosen == fit(std::min(chosen, most));
}

std::vector<KernelConfig> filter_in_style(const Kernel& kernel, const Alignments& alignments,
                                          const ConfigOverride& overrides) {
  constexpr int max_gathered_taps = 1024;
  const Filter& filter = *kernel.filter;
  KernelConfig gather = direct_config("pixfuse_gather", Skeleton::gather, kernel, alignments);
  const bool has_usual_lanes = is_power_of_two_up_to(8, overrides.pixels);
  if (overrides.skeleton == Skeleton::march) {
    const int pixels = or_else(overrides.pixels, march_pixels(filter));
    if (!has_usual_lanes && pixels != march_pixels(filter)) return {};
    if (pixels == 0 || !can_march(filter, pixels, 2 * sum_registers)) return {};
    return {march(kernel, filter, alignments, overrides), gather};
  }
  if (overrides.skeleton == Skeleton::tile) {
    if (!has_usual_lanes || overrides.threads % warp_size != 0) return {};
    return {tile(kernel, filter, alignments, overrides)};
  }
  if (filter.kind != ir::Kind::f32 || filter.x.window || filter.y.window ||
      filter.x.count > max_gathered_taps / filter.y.count)
    return {};
  unroll_gather(gather, kernel, filter);
  return {gather};
}

std::vector<KernelConfig> pointwise_in_style(const Kernel& kernel, const Alignments& alignments,
                                             const ConfigOverride& overrides) {
  constexpr int max_lane_bytes = 256;
  KernelConfig config = direct_config("pixfuse_rows", Skeleton::pointwise, kernel, alignments);
  config.pixels = or_else(overrides.pixels, 1);
  config.depth = or_else(overrides.depth, 1);
  config.strides = overrides.strides;
  const int pixels = config.pixels * config.depth;
  if (!is_power_of_two_up_to(max_lane_bytes, pixels)) return {};
  if (pixels > 1 &&
      (pixels > max_lane_bytes / widest_pixel(kernel) || pixels > 4 * unroll_budget / cost(kernel.head)))
    return {};
  if (overrides.staging != Staging::none) {
    const auto wanted = [&](const Port& port, const Access& access, int own) {
      return overrides.staging == Staging::all || is_ragged(port, access, own);
    };
    stage(config, kernel.inputs, config.inputs, wanted);
    stage(config, kernel.outputs, config.outputs, wanted);
    stage_scattered_stores(config, kernel);
  }
  const bool can_be_dense = config.depth == 1 && !config.strides && config.stage_bytes == 0 &&
                            configs_of(kernel, alignments).front().skeleton == Skeleton::dense;
  if (overrides.skeleton != Skeleton::dense || !can_be_dense) return {config};
  KernelConfig dense = direct_config("pixfuse_dense", Skeleton::dense, kernel, alignments);
  dense.pixels = config.pixels;
  return {dense, config};
}

}  // namespace

int pixel_bytes(const std::vector<Port>& ports) {
  return std::accumulate(ports.begin(), ports.end(), 0,
                         [](int sum, const Port& p) { return sum + p.pixel_bytes(); });
}

KernelConfig direct_config(std::string_view name, Skeleton skeleton, const Kernel& kernel,
                           const Alignments& alignments) {
  KernelConfig config{.name = name, .skeleton = skeleton};
  for (int i = 0; i < count(alignments); ++i) {
    const bool is_gathered = i >= count(kernel.inputs) + count(kernel.outputs);
    (i < count(kernel.inputs) ? config.inputs : (is_gathered ? config.gathered : config.outputs))
        .push_back({alignments[i]});
  }
  return config;
}

void add_alignments(const Kernel& kernel, const device::Job& job, Alignments& common) {
  common.resize(job.inputs.size() + job.outputs.size() + job.gathered.size(), INT_MAX);
  auto next = common.begin();
  const auto add = [&](const std::vector<Port>& ports, const std::vector<device::Plane>& planes) {
    for (int i = 0; i < count(ports); ++i) {
      const auto& [data, pitch, batch_stride] = planes[i];
      const bool is_far = &ports == &kernel.gathered && std::abs(pitch) > INT32_MAX;
      // Or a crop at another column would compile again.
      std::int64_t moves_by = ports[i].origin && !ports[i].origin->is_fixed ? ports[i].pixel_bytes() : 0;
      if (kernel.reduction && kernel.reduction->tiles_across > 1 && &ports == &kernel.inputs)
        moves_by |= std::int64_t{job.source.width / kernel.reduction->tiles_across} * ports[i].pixel_bytes();
      const std::uintptr_t bits = reinterpret_cast<std::uintptr_t>(data) | pitch | batch_stride | moves_by;
      *next = std::min(*next, is_far ? far_apart : alignment_class(ports[i], bits));
      ++next;
    }
  };
  add(kernel.inputs, job.inputs);
  add(kernel.outputs, job.outputs);
  add(kernel.gathered, job.gathered);
}

std::vector<KernelConfig> configs_of(const Kernel& kernel, const Alignments& alignments) {
  if (kernel.reduction) return {reduction_config(kernel, alignments)};
  if (std::vector<KernelConfig> configs = block_configs(kernel, alignments); !configs.empty()) {
    // A run would store into a misaligned row byte by byte.
    if (KernelConfig& first = configs.front(); first.skeleton == Skeleton::runs)
      stage(first, kernel.outputs, first.outputs,
            [](const Port&, const Access& it, int) { return it.alignment < 4; });
    // With some numbers, a warp's rows stay rows.
    if (configs.front().skeleton == Skeleton::square && configs.front().lanes == warp_patch_width &&
        kernel.inputs.empty())
      configs.push_back(gathering(kernel, alignments));
    return configs;
  }
  if (contains(kernel.head, ir::Op::loop))
    return {direct_config("pixfuse_patch", Skeleton::patch, kernel, alignments)};
  if (!kernel.filter && kernel.inputs.empty() && !kernel.gathered.empty())
    return {gathering(kernel, alignments)};
  if (!kernel.filter) return pointwise(kernel, alignments);
  const Filter& filter = *kernel.filter;
  if (march_pixels(filter) == 0) {
    if (const std::optional<KernelConfig> wide = wide_config(kernel, alignments)) return {*wide};
    std::vector<KernelConfig> configs;
    if (const std::optional<KernelConfig> config = enlarge_floats_config(kernel, alignments))
      configs.push_back(*config);
    if (can_strip(kernel, filter, alignments)) configs.push_back(strip(kernel, filter, alignments));
    configs.push_back(tile(kernel, filter, alignments));
    return configs;
  }
  return {march(kernel, filter, alignments),
          direct_config("pixfuse_gather", Skeleton::gather, kernel, alignments)};
}

std::vector<KernelConfig> configs_of(const Kernel& kernel, const Alignments& alignments,
                                     const ConfigOverride& overrides) {
  if (kernel.filter && (kernel.filter->rounding || kernel.filter->is_stencil)) return {};
  std::vector<KernelConfig> configs = contains(kernel.head, ir::Op::loop) ? configs_of(kernel, alignments)
                                      : kernel.filter ? filter_in_style(kernel, alignments, overrides)
                                                      : pointwise_in_style(kernel, alignments, overrides);
  for (KernelConfig& config : configs) {
    config.threads = or_else(overrides.threads, config.threads);
    config.whole_warps = overrides.whole_warps;
  }
  return configs;
}

ConfigOverride style_of(const KernelConfig& config) {
  if (config.skeleton == Skeleton::strip || config.skeleton == Skeleton::wide ||
      config.skeleton == Skeleton::enlarge_floats)
    return {Skeleton::tile};
  if (config.skeleton == Skeleton::square || config.skeleton == Skeleton::runs) return {Skeleton::pointwise};
  const auto staged = std::ranges::count(config.inputs, true, &Access::staged) +
                      std::ranges::count(config.outputs, true, &Access::staged);
  const bool all = staged == count(config.inputs) + count(config.outputs);
  return {.skeleton = config.skeleton,
          .pixels = config.pixels,
          .depth = config.depth,
          .threads = config.threads,
          .staging = staged == 0 ? Staging::none : (all ? Staging::all : Staging::where_needed),
          .strides = config.strides,
          .whole_warps = config.whole_warps};
}

}  // namespace pf::cuda
