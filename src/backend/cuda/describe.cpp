// How a kernel would be launched, as lines for `explain`.
#include "backend/cuda/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/cuda/emit.hpp"
#include "backend/cuda/modules.hpp"
#include "base/strings.hpp"

namespace pf::cuda {
namespace {

std::string plural(int n, std::string_view noun) {
  return fmt::format("{} {}{}", n, noun, n == 1 ? "" : "s");
}

std::string work_text(const Form& form, const Launch& launch) {
  if (form.skeleton == Skeleton::dense || form.skeleton == Skeleton::pointwise)
    return plural(form.pixels * form.depth, "pixel") + " a thread";
  if (form.skeleton == Skeleton::patch) return "1 pixel a thread, in patches of 8x4";
  if (form.skeleton == Skeleton::tile || form.skeleton == Skeleton::strip) {
    return fmt::format("{} of {}x{} pixels, summed down and then across",
                       form.skeleton == Skeleton::tile ? "tiles" : "strips", launch.frame.columns,
                       launch.frame.rows);
  }
  if (form.skeleton == Skeleton::gather) return "1 pixel a thread, tap by tap";
  return fmt::format("{} a thread, {} a warp, filtered in registers", plural(form.pixels, "source column"),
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
  const std::vector<Form> forms = forms_of(kernel, alignments_of(kernel, work.job), tuning);
  const int chosen = choose_form(kernel, forms, work, specs);
  const Form& form = forms[chosen];
  Resources resources;
  std::string unknown;
  try {
    const std::string source = emit_modules(kernel, forms)[chosen];
    resources = gpu != nullptr ? load_function(*gpu, source, form.name).resources
                               : resources_of(compile(source, specs.architecture).log, form.name);
  } catch (const Error& error) {
    unknown = error.what();
  }
  const Launch launch = choose_launch(kernel, form, choose_block(kernel, form, tuning, work, specs),
                                      tuning.rows, resources, work, specs);
  const int warps = resident_warps(launch, resources, specs);
  const int most = specs.resident_threads / warp_size;

  return {
      fmt::format("compiled for: {}, sm_{}{}", specs.name, specs.architecture,
                  gpu != nullptr ? "" : " (assumed: no GPU is usable here)"),
      fmt::format("launch: grid {}x{}x{}, block {}x{}, {}{}{}", launch.grid_x, launch.grid_y, launch.grid_z,
                  launch.block_x, launch.block_y, work_text(form, launch),
                  form.strides ? ", in a grid-stride loop" : "", tuning == Tuning{} ? "" : " (tuned)"),
      fmt::format("loads: {}; stores: {}",
                  form.inputs.empty() && !form.gathered.empty() ? "by position" : access_text(form.inputs),
                  access_text(form.outputs)),
      fmt::format("shared memory: {} bytes a block", with_commas(launch.shared_bytes)),
      unknown.empty() ? fmt::format("registers: {} a thread, {} bytes spilled", resources.registers,
                                    resources.stack_bytes)
                      : "registers: unknown, because " + unknown,
      unknown.empty()
          ? fmt::format("occupancy: {}% ({} of {} warps a multiprocessor)", 100 * warps / most, warps, most)
          : "occupancy: unknown"};
}

}  // namespace pf::cuda
