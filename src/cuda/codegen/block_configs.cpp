// The figures behind these rules are in docs/architecture.md.
#include "cuda/codegen/block_configs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/arithmetic.hpp"
#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/emit_program.hpp"
#include "cuda/codegen/interior.hpp"
#include "cuda/codegen/unroll.hpp"

namespace pf::cuda {
namespace {

using plan::Kernel;

constexpr int block_threads = 128, square_rows = 32;

/// Where a lane's pixels take several stores, each would write a part of every sector.
void stage_stores(KernelConfig& config, const Kernel& kernel) {
  for (int i = 0; i < count(kernel.outputs); ++i) {
    const int bytes = config.pixels * kernel.outputs[i].pixel_bytes();
    if (config.outputs[i].alignment < 16 || 16 % bytes == 0) continue;
    config.outputs[i].staged = true;
    config.stage_bytes = std::max(config.stage_bytes, warp_size * bytes);
  }
}

/// One instruction rounds, clamps and packs two values.
void saturate_in_stores(KernelConfig& config, const Kernel& kernel) {
  const auto has_bytes = [](const plan::Port& port) { return port.sample_bytes == 1; };
  if (config.pixels % 4 != 0 || !std::ranges::all_of(kernel.outputs, has_bytes) ||
      !clamps_to_bytes(kernel.tail))
    return;
  for (Access& access : config.outputs) access.saturates = true;
}

KernelConfig banded(const Kernel& kernel, const Alignments& alignments) {
  KernelConfig config = direct_config("pixfuse_banded", Skeleton::banded, kernel, alignments);
  config.threads = block_threads;
  config.pixels = 4;
  stage_stores(config, kernel);
  saturate_in_stores(config, kernel);
  const plan::Filter& filter = *kernel.filter;
  config.tiles = filter.channels == 1 ? 2 : 1;

  const bool is_light = cost(kernel.head) <= 2 * filter.channels;
  const int least_alignment =
      kernel.inputs.empty() ? 4 : std::ranges::min(config.inputs, {}, &Access::alignment).alignment;
  config.pixels = is_light && least_alignment == 16 ? 16 : 4;
  config.margin = least_alignment < 4 ? config.pixels : 0;

  // Loads in flight cover all the columns of a block, as far as the registers allow.
  constexpr int tile_side = 16;
  const int columns = tile_side * config.tiles * config.threads / warp_size;
  const int runs = ceil_div(columns * filter.x.step + filter.x.count + config.pixels,
                            config.threads / tile_side * config.pixels);
  const int fitting = std::max(
      (config.pixels == 16 ? 96 : 60) / (config.pixels * std::max(pixel_bytes(kernel.inputs), 2)), 1);
  if (is_light) config.depth = filter.x.window ? fitting : std::min(runs, fitting);

  // Only the leanest fit four blocks. A spill makes a lane wait for its loads, or costs a second compilation.
  const int held_bytes = config.depth * config.pixels * pixel_bytes(kernel.inputs);
  const bool is_lean = held_bytes <= 64 && config.margin == 0 && !filter.rounding->clamps &&
                       cost(kernel.tail) <= 8 * filter.channels;
  config.resident = is_lean && (filter.x.window || filter.y.count <= 64) ? 4 : 3;
  return config;
}

KernelConfig enlarge(const Kernel& kernel, const Alignments& alignments) {
  KernelConfig config = direct_config("pixfuse_enlarge", Skeleton::enlarge, kernel, alignments);
  config.threads = block_threads;
  config.pixels = 4;
  config.depth = cost(kernel.head) <= 20 ? 4 : 1;
  config.columns = warp_size * config.pixels;
  config.resident = kernel.filter->channels < 4 ? 5 : 4;
  saturate_in_stores(config, kernel);
  return config;
}

KernelConfig enlarge_floats(const Kernel& kernel, const Alignments& alignments) {
  constexpr int taps_bytes = 32;
  KernelConfig config = direct_config("pixfuse_enlarge_floats", Skeleton::enlarge_floats, kernel, alignments);
  config.threads = block_threads;
  config.rows = kernel.filter->channels == 1 ? 32 : 16;
  config.block_bytes = config.rows * (taps_bytes + 4 * kernel.filter->channels * config.threads);
  return config;
}

/// Its lines are as long as the registers and shared memory allow.
KernelConfig wide(const Kernel& kernel, const Alignments& alignments) {
  const plan::Filter& filter = *kernel.filter;
  KernelConfig config = direct_config("pixfuse_wide", Skeleton::wide, kernel, alignments);
  config.rows = std::min(40 / filter.channels, 16);
  config.columns = (config.threads + 1 - filter.x.count) / config.rows * config.rows;
  config.depth = 4;
  config.resident = 2;
  const int sources = config.rows + filter.y.count - 1 + config.depth;
  config.block_bytes = round_up(4 * (filter.channels * config.rows * (config.threads + 1) + sources), 16);
  return config;
}

/// What Copy in kernels/stencil.cuh takes.
int copied_bytes(const Kernel& kernel, int columns, int rows) {
  const plan::Taps& x = kernel.filter->x;
  int pitches = 0;
  for (const plan::Port& port : kernel.inputs) {
    const int bytes = port.pixel_bytes();
    pitches += round_up(round_up(x.anchor() * bytes, 16) + (columns + x.count - 1 - x.anchor()) * bytes, 16);
  }
  return pitches * (rows + kernel.filter->y.count - 1);
}

/// A lane's patch is as large as the instruction cache and shared memory allow, up to where more would share
/// little.
KernelConfig stencil(const Kernel& kernel, const Alignments& alignments) {
  constexpr int most_instructions = 2500, most_results = 48;
  const plan::Filter& filter = *kernel.filter;
  KernelConfig config = direct_config("pixfuse_stencil", Skeleton::stencil, kernel, alignments);
  config.threads = block_threads;
  const int warps = config.threads / warp_size;
  const auto fits = [&](int pixels, int rows) {
    return copied_bytes(kernel, warp_size * pixels, warps * rows) <= free_shared_bytes;
  };
  const auto can_unroll = [&](int pixels, int rows) {
    return pixels * rows * count(kernel.tail.outputs) <= most_results &&
           fits(pixels, config.pairs ? 2 * rows : rows) &&
           cost(unrolled(kernel.tail, pixels, rows)) <= most_instructions;
  };

  const auto is_as_wide = [&](const plan::Port& port) {
    return port.sample_bytes == kernel.inputs[0].sample_bytes;
  };

  int rows = 1;
  if (!std::ranges::any_of(kernel.tail.code, ir::is_control, &ir::Instruction::op)) {
    const auto in_words = [](int pixels, const plan::Port& port) {
      return std::max(pixels, 4 / std::gcd(port.pixel_bytes(), 4));
    };
    const int word_pixels = std::accumulate(kernel.inputs.begin(), kernel.inputs.end(), 1, in_words);
    config.pairs = only_ranks_codes(kernel.tail) && std::ranges::all_of(kernel.outputs, is_as_wide) &&
                   fits(word_pixels, 2);
    config.pixels = config.pairs ? word_pixels : 1;
    const int whole_vector = std::max(16 / pixel_bytes(kernel.outputs), 4);
    const int widest = filter.x.count == 1
                           ? word_pixels
                           : (filter.y.count == 1 ? whole_vector : std::max(whole_vector / 2, 4));
    const int tallest = filter.x.count == 1 ? 8 : (filter.y.count == 1 ? 1 : 2);
    while (2 * config.pixels <= widest && can_unroll(2 * config.pixels, 1)) config.pixels *= 2;
    while (2 * rows <= tallest && can_unroll(config.pixels, 2 * rows)) rows *= 2;
  }
  config.patch_rows = config.pairs ? 2 * rows : rows;
  const int wanted_rows = std::max(4, filter.y.count / 2);
  while (config.patch_rows * config.depth < wanted_rows &&
         fits(config.pixels, 2 * config.patch_rows * config.depth))
    config.depth *= 2;
  config.columns = warp_size * config.pixels;
  config.rows = warps * config.patch_rows * config.depth;
  config.block_bytes = copied_bytes(kernel, config.columns, config.rows);
  saturate_in_stores(config, kernel);
  return config;
}

/// How many pixels side by side load from few cache lines: one under a transpose, a few where pixels choose
/// a row or a whole colour, more under a warp, and a whole warp's if rows stay rows, as a curve's does.
int pixels_that_load_together(const ir::Program& program) {
  constexpr unsigned on_x = 1, on_y = 2, on_pixels = 4;
  const bool is_light = cost(program) <= 300;  // Or arithmetic bounds it, wherever it loads.
  int pixels = warp_size;
  std::vector<unsigned> depends;
  std::vector<int> loads_at_column(program.code.size());
  for (const auto& [op, kind, operands, imm] : program.code) {
    unsigned own = op == ir::Op::x ? on_x : (op == ir::Op::y ? on_y : (op == ir::Op::input ? on_pixels : 0));
    for (const ir::Id operand : operands) own |= depends[operand];
    if (op == ir::Op::load) {
      const unsigned row = depends[operands[1]];
      const bool is_color = ++loads_at_column[operands[0]] >= 3;
      if (((is_color ? own : row) & on_pixels) != 0 && is_light) pixels = std::min(pixels, 8);
      if ((row & on_x) != 0) pixels = std::min(pixels, row == on_x ? 1 : warp_patch_width);
      if ((own & on_x) != 0 && (own & on_y) != 0) own |= on_pixels;
    }
    depends.push_back(own);
  }
  return pixels;
}

int square_columns(const Kernel& kernel) { return pixel_bytes(kernel.outputs) <= 8 ? 64 : 32; }

/// What Stage in kernels/square.cuh takes.
int staged_bytes(const Kernel& kernel) {
  int bytes = 4;
  for (const plan::Port& port : kernel.outputs)
    bytes += (square_columns(kernel) * port.pixel_bytes() + 4) * square_rows + 4;
  return round_up(bytes, 16);
}

KernelConfig square(const Kernel& kernel, const Alignments& alignments) {
  KernelConfig config = direct_config("pixfuse_square", Skeleton::square, kernel, alignments);
  config.lanes = pixels_that_load_together(kernel.head);
  config.columns = square_columns(kernel);
  config.rows = square_rows;
  const int work = cost(kernel.head);
  config.depth = std::min(work <= 160 ? 4 : (work <= 400 ? 2 : 1), config.columns / config.lanes);
  config.block_bytes = staged_bytes(kernel);
  return config;
}

/// Pixels that are whole words load as well one by one.
bool suits_runs(const Kernel& kernel) {
  constexpr int most_instructions = 40;
  const auto is_ragged = [](const plan::Port& port) { return port.pixel_bytes() % 4 != 0; };
  return !kernel.filter && kernel.inputs.empty() && std::ranges::any_of(kernel.gathered, is_ragged) &&
         cost(kernel.head) <= most_instructions && loads_along_rows(kernel.head);
}

KernelConfig runs(const Kernel& kernel, const Alignments& alignments) {
  KernelConfig config = direct_config("pixfuse_runs", Skeleton::runs, kernel, alignments);
  config.threads = block_threads;
  config.pixels = std::clamp(static_cast<int>(std::bit_floor(32U / pixel_bytes(kernel.outputs))), 4, 16);
  config.margin = interior_margin;
  config.columns = warp_size * config.pixels;
  config.rows = config.threads / warp_size;
  return config;
}

}  // namespace

bool suits_squares(const Kernel& kernel) {
  return !kernel.filter && !contains(kernel.head, ir::Op::loop) &&
         pixels_that_load_together(kernel.head) < warp_size && staged_bytes(kernel) <= free_shared_bytes;
}

std::vector<KernelConfig> block_configs(const Kernel& kernel, const Alignments& alignments) {
  if (suits_squares(kernel)) return {square(kernel, alignments)};
  if (suits_runs(kernel)) return {runs(kernel, alignments)};
  if (!kernel.filter) return {};
  const plan::Filter& filter = *kernel.filter;
  if (filter.is_stencil) return {stencil(kernel, alignments)};
  if (!filter.rounding) return {};
  if (!filter.x.window || filter.rounding->clamps || filter.channels > 4) return {banded(kernel, alignments)};
  return {enlarge(kernel, alignments), banded(kernel, alignments)};
}

std::optional<KernelConfig> enlarge_floats_config(const Kernel& kernel, const Alignments& alignments) {
  const plan::Filter& filter = *kernel.filter;
  if (filter.kind != ir::Kind::f32 || !filter.x.window || !filter.y.window || filter.channels > 4)
    return std::nullopt;
  return enlarge_floats(kernel, alignments);
}

std::optional<KernelConfig> wide_config(const Kernel& kernel, const Alignments& alignments) {
  constexpr int most_taps_down = 500, most_instructions = 60;  // Its loops hold the head about 30 times.
  const plan::Filter& filter = *kernel.filter;
  const auto is_plain = [](const plan::Taps& taps) { return !taps.window && taps.step == 1; };
  if ((filter.kind != ir::Kind::f32 && !filter.only_adds) || !is_plain(filter.x) || !is_plain(filter.y) ||
      filter.channels > 4 || filter.x.count > 3 * usual_block_threads / 4 ||
      filter.y.count > most_taps_down || cost(kernel.head) > most_instructions)
    return std::nullopt;
  return wide(kernel, alignments);
}

KernelConfig reduction_config(const plan::Kernel& kernel, const Alignments& alignments) {
  constexpr int most_bytes_in_flight = 96, most_unrolled_cost = 800;
  KernelConfig config = direct_config("pixfuse_reduce", Skeleton::reduce, kernel, alignments);
  config.threads = reduction_threads;
  // A thread's pixels are a whole number of each port's widest loads.
  for (int i = 0; i < count(kernel.inputs); ++i)
    config.pixels =
        std::max(config.pixels, alignments[i] / std::gcd(alignments[i], kernel.inputs[i].pixel_bytes()));
  const int work = cost(kernel.head) + 2 * count(kernel.head.outputs);
  const auto fits = [&](int pixels) {
    return pixels * pixel_bytes(kernel.inputs) <= most_bytes_in_flight &&
           pixels * work <= most_unrolled_cost && !contains(kernel.head, ir::Op::loop);
  };
  while (config.pixels > 1 && !fits(config.pixels)) config.pixels /= 2;
  while (config.depth < 4 && fits(2 * config.depth * config.pixels)) config.depth *= 2;
  return config;
}

bool has_private_totals(const plan::Kernel& kernel) {
  constexpr int most_words = 8192;
  return std::ssize(kernel.head.outputs) * kernel.reduction.value().words <= most_words;
}

}  // namespace pf::cuda
