// Joins the skeleton that a kernel needs, its pixel programs and its forms.
#include "backend/cuda/emit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/cuda/arguments.hpp"
#include "backend/cuda/emit_program.hpp"

namespace pf::cuda {
namespace {

constexpr std::string_view basics_cuh =
#include "basics.cuh.inc"
    ;
constexpr std::string_view ports_cuh =
#include "ports.cuh.inc"
    ;
constexpr std::string_view spans_cuh =
#include "spans.cuh.inc"
    ;
constexpr std::string_view taps_cuh =
#include "taps.cuh.inc"
    ;
constexpr std::string_view lanes_cuh =
#include "lanes.cuh.inc"
    ;
constexpr std::string_view dense_cuh =
#include "dense.cuh.inc"
    ;
constexpr std::string_view pointwise_cuh =
#include "pointwise.cuh.inc"
    ;
constexpr std::string_view march_cuh =
#include "march.cuh.inc"
    ;
constexpr std::string_view gather_cuh =
#include "gather.cuh.inc"
    ;
constexpr std::string_view upload_cuh =
#include "upload.cuh.inc"
    ;

struct SkeletonText {
  std::string_view type;
  std::vector<std::string_view> files;
};

SkeletonText text_of(Skeleton skeleton) {
  switch (skeleton) {
    case Skeleton::dense: return {"Dense", {dense_cuh}};
    case Skeleton::pointwise: return {"Pointwise", {spans_cuh, pointwise_cuh}};
    case Skeleton::march: return {"March", {taps_cuh, gather_cuh, lanes_cuh, march_cuh}};
    case Skeleton::gather: break;
  }
  return {"Gather", {taps_cuh, gather_cuh}};
}

std::vector<std::string_view> files_for(std::span<const Form> forms) {
  std::vector<std::string_view> files{basics_cuh, ports_cuh};
  for (const Form& form : forms) {
    for (const std::string_view file : text_of(form.skeleton).files) {
      if (std::ranges::count(files, file) == 0) files.push_back(file);
    }
  }
  return files;
}

std::string taps_type(const plan::Taps& taps) {
  return fmt::format("Taps<{}, {}, {}, {}, {}>", taps.count, taps.step,
                     ir::border_names.at(static_cast<int>(taps.border)), taps.first_tap, taps.first_fill);
}

std::string program_members(const plan::Kernel& kernel) {
  std::vector<bool> narrow;
  for (const plan::Port& port : kernel.outputs)
    narrow.insert(narrow.end(), port.samples, port.sample_bytes < 4);
  if (!kernel.filter) return emit_program("head", kernel.head, narrow);

  const auto& [channels, y, x, kind] = *kernel.filter;
  return fmt::format(R"(  static constexpr int channels = {};
  using Y = {};
  using X = {};

{}
{})",
                     channels, taps_type(y), taps_type(x),
                     emit_program("head", kernel.head, std::vector<bool>(channels)),
                     emit_program("tail", kernel.tail, narrow));
}

std::string port_list(const std::vector<plan::Port>& ports, const std::vector<Access>& accesses) {
  std::vector<std::string> types;
  for (int i = 0; i < count(ports); ++i) {
    types.push_back(fmt::format("Port<{}, {}, {}{}>", ports[i].sample_bytes, ports[i].samples,
                                accesses[i].alignment, accesses[i].staged ? ", true" : ""));
  }
  return fmt::format("List<{}>", fmt::join(types, ", "));
}

std::string entry_point(const plan::Kernel& kernel, const Form& form) {
  std::string sizes =
      fmt::format("pixels = {}, depth = {}, stage_bytes = {}", form.pixels, form.depth, form.stage_bytes);
  if (form.skeleton == Skeleton::march)
    sizes += fmt::format(", left_lanes = {}, lanes = {}", form.left_lanes, form.lanes);
  if (kernel.filter) sizes += fmt::format(", unroll_x = {}, unroll_y = {}", form.unroll_x, form.unroll_y);
  return fmt::format(R"(
struct {0}_form {{
  static constexpr int {1};
  using Inputs = {2};
  using Outputs = {3};
}};

extern "C" __global__ void __launch_bounds__({4}) {0}(const __grid_constant__ Args args) {{
  {5}<Program, {0}_form>::run(args);
}}
)",
                     form.name, sizes, port_list(kernel.inputs, form.inputs),
                     port_list(kernel.outputs, form.outputs), max_block_threads, text_of(form.skeleton).type);
}

}  // namespace

std::string emit(const plan::Kernel& kernel, std::span<const Form> forms) {
  const ArgumentLayout layout(kernel);
  std::string source =
      fmt::format(R"({}
// ---- The rest is generated for this pipeline. Its numbers arrive at run time, as the uniforms u.

using Uniforms = {};
using Args = Arguments<{}, Uniforms>;
static_assert(sizeof(Args) == {});

struct Program {{
{}}};
)",
                  fmt::join(files_for(forms), "\n"),
                  layout.holds_uniforms ? fmt::format("u32[{}]", layout.words) : "const u32*", layout.planes,
                  layout.bytes, program_members(kernel));
  for (const Form& form : forms) source += entry_point(kernel, form);
  return source;
}

std::string upload_source() { return std::string(upload_cuh); }

}  // namespace pf::cuda
