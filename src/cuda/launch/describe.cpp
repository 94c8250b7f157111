// How a kernel would be launched, as lines for `explain`.
#include "cuda/launch/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "cuda/codegen/emit.hpp"
#include "cuda/codegen/emit_functions.hpp"
#include "cuda/driver/modules.hpp"

namespace pf::cuda {
namespace {

std::string plural(int n, std::string_view noun) {
  return fmt::format("{} {}{}", n, noun, n == 1 ? "" : "s");
}

std::string work_text(const KernelConfig& config, const Launch& launch) {
  if (config.skeleton == Skeleton::dense || config.skeleton == Skeleton::pointwise)
    return plural(config.pixels * config.depth, "pixel") + " a thread";
  if (config.skeleton == Skeleton::reduce)
    return plural(config.pixels * config.depth, "pixel") + " a thread at a time, added up by blocks";
  if (config.skeleton == Skeleton::patch) return "1 pixel a thread, in patches of 8x4";
  if (config.skeleton == Skeleton::tile || config.skeleton == Skeleton::strip) {
    return fmt::format("{} of {}x{} pixels, summed down and then across",
                       config.skeleton == Skeleton::tile ? "tiles" : "strips", launch.frame.columns,
                       launch.frame.rows);
  }
  if (config.skeleton == Skeleton::banded)
    return fmt::format("{}x{} pixels a block, summed across and then down as banded matrices",
                       launch.frame.columns, launch.frame.rows);
  if (config.skeleton == Skeleton::enlarge)
    return fmt::format("{}x{} pixels a block, summed across and then down in registers", config.columns,
                       launch.frame.rows);
  if (config.skeleton == Skeleton::enlarge_floats)
    return fmt::format("{}x{} pixels a block, summed down in registers and then across", launch.frame.columns,
                       config.rows);
  if (config.skeleton == Skeleton::wide)
    return fmt::format("{}x{} pixels a block, in lines of {} sums a thread", config.columns, config.rows,
                       config.rows);
  if (config.skeleton == Skeleton::stencil)
    return fmt::format("patches of {}x{} pixels a thread{}, from shared memory", config.pixels,
                       config.patch_rows, config.pairs ? ", two to a register" : "");
  if (config.skeleton == Skeleton::square)
    return fmt::format("{}x{} pixels a block, in patches of {}x{}", config.columns, config.rows, config.lanes,
                       warp_size / config.lanes);
  if (config.skeleton == Skeleton::runs)
    return plural(config.pixels, "pixel") + " a thread, loaded as one run";
  if (config.skeleton == Skeleton::gather) return "1 pixel a thread, tap by tap";
  return fmt::format("{} a thread, {} a warp, filtered in registers", plural(config.pixels, "source column"),
                     plural(launch.frame.rows, "row"));
}

std::string access_text(const std::vector<Access>& accesses) {
  if (accesses.empty()) return "none";
  const int alignment = std::ranges::min(accesses, {}, &Access::alignment).alignment;
  return fmt::format("{}, {}",
                     std::ranges::any_of(accesses, &Access::staged) ? "through shared memory" : "direct",
                     alignment == 1 ? "unaligned" : fmt::format("{}-byte aligned", alignment));
}

}  // namespace

std::vector<std::string> describe(const plan::Kernel& kernel, const Work& work, const Tuning& tuning,
                                  const Gpu* gpu) {
  const Specs specs = gpu != nullptr ? gpu->specs() : Specs{};
  Alignments alignments;
  add_alignments(kernel, work.job, alignments);
  const std::vector<KernelConfig> configs = configs_of(kernel, alignments, tuning);
  const int chosen = choose_config(kernel, configs, {&work, 1}, specs);
  const KernelConfig& config = configs[chosen];
  Resources resources;
  std::string unknown, ptx;
  try {
    const std::string source = emit_modules(kernel, configs)[chosen];
    resources = gpu != nullptr ? load_function(*gpu, source, config.name).resources
                               : resources_of(compile(source, specs.architecture).log, config.name);
    if (!kernel.functions.empty()) ptx = ptx_with_lines(source, specs.architecture);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::pipeline) throw;
    unknown = error.what();
  }
  const Launch launch = choose_launch(kernel, config, choose_block(kernel, config, tuning, work, specs),
                                      tuning.rows, resources, work, specs);
  const int warps = resident_warps(launch, resources, specs);
  const int most = specs.resident_threads / warp_size;

  std::vector<std::string> lines{
      fmt::format("compiled for: {}, sm_{}{}", specs.name, specs.architecture,
                  gpu != nullptr ? "" : " (assumed: no GPU is usable here)"),
      fmt::format("launch: grid {}x{}x{}, block {}x{}, {}{}{}", launch.grid_x, launch.grid_y, launch.grid_z,
                  launch.block_x, launch.block_y, work_text(config, launch),
                  config.strides ? ", in a grid-stride loop" : "", tuning == Tuning{} ? "" : " (tuned)"),
      fmt::format(
          "loads: {}; stores: {}",
          config.inputs.empty() && !config.gathered.empty() ? "by position" : access_text(config.inputs),
          access_text(config.outputs)),
      fmt::format("shared memory: {} bytes a block", with_commas(launch.shared_bytes)),
      unknown.empty() ? fmt::format("registers: {} a thread, {} bytes spilled", resources.registers,
                                    resources.stack_bytes)
                      : "registers: unknown, because " + unknown,
      unknown.empty()
          ? fmt::format("occupancy: {}% ({} of {} warps a multiprocessor)", 100 * warps / most, warps, most)
          : "occupancy: unknown"};
  std::ranges::move(double_warnings(kernel, ptx), std::back_inserter(lines));
  return lines;
}

}  // namespace pf::cuda
