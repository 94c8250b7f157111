// Joins the skeleton that a kernel needs, its pixel programs and its configs.
#include "cuda/codegen/emit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/block_configs.hpp"
#include "cuda/codegen/emit_functions.hpp"
#include "cuda/codegen/emit_program.hpp"
#include "cuda/codegen/interior.hpp"
#include "cuda/codegen/skeletons.hpp"
#include "cuda/codegen/unroll.hpp"

namespace pf::cuda {
namespace {

std::string port_type(const plan::Port& port, const Access& access) {
  return fmt::format(
      "Port<{}, {}, {}{}>", port.sample_bytes, port.samples, access.alignment,
      access.staged || access.saturates ? fmt::format(", {}, {}", access.staged, access.saturates) : "");
}

std::string port_list(const std::vector<plan::Port>& ports, const std::vector<Access>& accesses) {
  std::vector<std::string> types(ports.size());
  std::ranges::transform(ports, accesses, types.begin(), port_type);
  return fmt::format("List<{}>", fmt::join(types, ", "));
}

std::vector<PortSample> gathered_samples(const plan::Kernel& kernel, const KernelConfig& config) {
  std::vector<PortSample> samples;
  for (int i = 0; i < count(kernel.gathered); ++i) {
    const plan::Port& port = kernel.gathered[i];
    for (int sample = 0; sample < port.samples; ++sample) {
      samples.push_back(
          {port_type(port, config.gathered[i]), count(kernel.inputs) + count(kernel.outputs) + i, sample});
    }
  }
  return samples;
}

/// The members of Program that describe one axis.
std::string axis_members(char axis, const plan::Taps& taps, const std::vector<PortSample>& gathered) {
  if (!taps.window) {
    return fmt::format("  using {} = Taps<{}, {}, {}, {}, {}, {}, {}>;\n", axis, taps.count, taps.step,
                       ir::border_names.at(static_cast<int>(taps.border)), taps.first_tap, taps.first_fill,
                       taps.skips_zeros, taps.anchor());
  }
  return fmt::format("  struct {0}Window {{\n{1}  }};\n  using {0} = Window<{0}Window, {2}, {3}, {4}>;\n",
                     axis, emit_program("taps", taps.window->program, {gathered}), taps.window->normalize,
                     taps.window->reach, taps.window->whole_total.value_or(-1));
}

std::string stencil_members(const plan::Kernel& kernel, const KernelConfig& config, Context context) {
  std::string copies;
  for (int i = 0; i < count(kernel.inputs); ++i) {
    copies += fmt::format("  using Copy{} = Copy<{}, {}, {}, X, Y>;\n", i,
                          port_type(kernel.inputs[i], config.inputs[i]), config.columns, config.rows);
    for (int sample = 0; sample < kernel.inputs[i].samples; ++sample)
      context.neighbors.push_back({fmt::format("Copy{}", i), i, sample});
  }
  context.input = "const Neighbors& near";
  context.pair_rows = config.pairs ? config.patch_rows / 2 : 0;
  return fmt::format(
      "{}  using Neighbors = Neighborhood<{}, {}>;\n\n{}", copies, config.pixels, kernel.inputs.size(),
      emit_program("tail", unrolled(kernel.tail, config.pixels, config.patch_rows - context.pair_rows),
                   context));
}

std::string square_members(const plan::Kernel& kernel, Context context) {
  const auto [test, body, has_margins] = interior_of(kernel.head);
  const std::string anywhere = emit_program("head", kernel.head, context);
  context.loads_runs = has_margins;
  return fmt::format("{}\n{}\n{}", anywhere, emit_program("is_interior", test, {}),
                     emit_program("interior", body, context));
}

std::string runs_members(const plan::Kernel& kernel, const KernelConfig& config, Context context) {
  const std::string one = emit_program("head", kernel.head, context);
  context.loads_runs = true;
  return one + "\n" + emit_program("run", unrolled(kernel.head, config.pixels, 1), context);
}

/// If each output is an input of one byte, their numbers as hexadecimal digits, the first lowest. Otherwise
/// -1.
int picks_of(const ir::Program& head) {
  int picks = 0;
  for (int c = 0; c < count(head.outputs); ++c) {
    const auto& [op, kind, operands, imm] = head.code[head.outputs[c]];
    if (op != ir::Op::input || head.inputs[imm].bits != 8 || imm > 15 || c > 6) return -1;
    picks |= static_cast<int>(imm) << 4 * c;
  }
  return picks;
}

std::string program_members(const plan::Kernel& kernel, const KernelConfig& config) {
  Context last{gathered_samples(kernel, config)};
  if (const auto& reduction = kernel.reduction) {
    return fmt::format(
        "  static constexpr int total = {}, channels = {}, words = {}, bits = {}, cap = {}, is_private = "
        "{:d};\n\n{}",
        static_cast<int>(reduction->total), kernel.head.outputs.size(), reduction->words, reduction->bits,
        reduction->cap, has_private_totals(kernel), emit_program("head", kernel.head, last));
  }
  for (const plan::Port& port : kernel.outputs)
    last.narrow.insert(last.narrow.end(), port.samples, port.sample_bytes < 4);
  last.leaves_clamps = config.outputs.front().saturates;
  if (config.skeleton == Skeleton::square) return square_members(kernel, last);
  if (config.skeleton == Skeleton::runs) return runs_members(kernel, config, last);
  if (!kernel.filter) return emit_program("head", kernel.head, last);
  const plan::Filter& filter = *kernel.filter;
  const std::string axes =
      axis_members('Y', filter.y, last.gathered) + axis_members('X', filter.x, last.gathered);
  if (filter.is_stencil) return axes + stencil_members(kernel, config, last);

  const std::string sums =
      filter.rounding ? fmt::format(
                            "static constexpr int picks = {}, bias = {}, shift = {}, clamps_between = {:d}, "
                            "weight_bytes = {}",
                            picks_of(kernel.head), filter.rounding->bias, filter.rounding->shift,
                            filter.rounding->clamps, filter.rounding->weight_bytes)
                      : fmt::format("using Sum = {}", filter.kind == ir::Kind::f32 ? "float" : "u32");
  return fmt::format(
      "  static constexpr int channels = {};\n  {};\n{}\n{}\n{}", filter.channels, sums, axes,
      emit_program("head", kernel.head, {last.gathered, "const Sample* in", {filter.rounding.has_value()}}),
      emit_program("tail", kernel.tail, last));
}

/// The members of a Config that its loop reads.
std::string config_sizes(const KernelConfig& config) {
  std::string sizes = fmt::format("pixels = {}, depth = {}, stage_bytes = {}", config.pixels, config.depth,
                                  config.stage_bytes);
  const auto with = [&](std::initializer_list<std::pair<std::string_view, int>> more) {
    for (const auto& [name, value] : more) sizes += fmt::format(", {} = {}", name, value);
    return sizes;
  };
  const std::pair threads("threads", config.threads), margin("margin", config.margin),
      columns("columns", config.columns), rows("rows", config.rows), unroll_x("unroll_x", config.unroll_x),
      unroll_y("unroll_y", config.unroll_y);
  switch (config.skeleton) {
    case Skeleton::pointwise: return with({{"strides", config.strides ? 1 : 0}});
    case Skeleton::gather: return with({unroll_x, unroll_y});
    case Skeleton::march:
      return with({unroll_x, unroll_y, {"left_lanes", config.left_lanes}, {"lanes", config.lanes}});
    case Skeleton::tile: return with({{"edge_depth", config.edge_depth}, margin, threads});
    case Skeleton::strip:
      return with({threads,
                   {"finite", config.finite ? 1 : 0},
                   {"across_quads", strip_across_quads},
                   {"down_quads", strip_down_quads}});
    case Skeleton::banded: return with({threads, margin, {"tiles", config.tiles}});
    case Skeleton::reduce:
    case Skeleton::enlarge: return with({threads});
    case Skeleton::enlarge_floats: return with({threads, rows, {"block_bytes", config.block_bytes}});
    case Skeleton::wide: return with({threads, columns, rows});
    case Skeleton::stencil: return with({threads, {"patch_rows", config.patch_rows}});
    case Skeleton::square: return with({threads, columns, rows, {"lanes", config.lanes}});
    case Skeleton::runs: return with({columns, rows, margin});
    default: return sizes;
  }
}

/// The blocks for which a multiprocessor's registers have to last. 0 leaves that to the assembler.
int resident_blocks(const KernelConfig& config, bool listed) {
  constexpr int tile_resident_threads = 512;
  switch (config.skeleton) {
    // It needs 16 warps to hide its loads, and would take so many registers that only 12 fit.
    case Skeleton::tile: return std::max(tile_resident_threads / config.threads, 1);
    case Skeleton::strip: return resident_strips;
    case Skeleton::reduce: return 2;
    // A list's arguments take registers too.
    case Skeleton::banded: return listed ? std::min(config.resident, 3) : config.resident;
    case Skeleton::enlarge: return config.resident - (listed ? 1 : 0);
    case Skeleton::wide: return config.resident;
    // To save registers, the assembler would start loads late.
    case Skeleton::march: return config.heavy ? 1 : 0;
    default: return 0;
  }
}

std::string entry_point(const plan::Kernel& kernel, const KernelConfig& config, bool listed) {
  std::string start = listed ? "  const Args& args = list.mine();\n" : "";
  if (kernel.condition) start += fmt::format("  if (args.u[{}] == 0) return;\n", *kernel.condition);
  return fmt::format(R"(
struct {0}_config {{
  static constexpr int {1};
  using Inputs = {2};
  using Outputs = {3};
}};

extern "C" __global__ void __launch_bounds__({8}, resident({4})) {0}(const GRID_CONSTANT {6}) {{
{7}  {5}<Program, {0}_config>::run(args);
}}
)",
                     config.name, config_sizes(config), port_list(kernel.inputs, config.inputs),
                     port_list(kernel.outputs, config.outputs), resident_blocks(config, listed),
                     traits_of(config.skeleton).type, listed ? "ArgsList list" : "Args args", start,
                     config.threads);
}

}  // namespace

std::string emit(const plan::Kernel& kernel, std::span<const KernelConfig> configs, bool listed) {
  const ArgumentLayout layout(kernel);
  std::string source =
      fmt::format(R"(constexpr bool whole_warps = {};  // Whether a block's width is a multiple of 32.

{}
// ---- The rest is generated for this pipeline. Its numbers arrive at run time, as the uniforms u.

using Uniforms = {};
using Args = Arguments<{}, Uniforms>;
static_assert(sizeof(Args) == {});
{}{}
struct Program {{
{}}};
)",
                  configs.front().whole_warps, fmt::join(files_for(configs), "\n"),
                  layout.holds_uniforms ? fmt::format("u32[{}]", layout.words) : "const u32*", layout.planes,
                  layout.bytes, listed ? "using ArgsList = ArgumentList<Args>;\n" : "",
                  emit_functions(kernel), program_members(kernel, configs.front()));
  for (const KernelConfig& config : configs) source += entry_point(kernel, config, listed);
  return source;
}

std::vector<std::string> emit_modules(const plan::Kernel& kernel, std::span<const KernelConfig> configs,
                                      bool listed) {
  if (!traits_of(configs.front().skeleton).is_long) return {configs.size(), emit(kernel, configs, listed)};
  std::vector<std::string> sources;
  for (const KernelConfig& config : configs) sources.push_back(emit(kernel, {&config, 1}, listed));
  return sources;
}

}  // namespace pf::cuda
