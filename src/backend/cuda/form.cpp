// Chooses forms. The figures behind these rules are in docs/architecture.md.
#include "backend/cuda/form.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

#include "backend/cuda/sweep.hpp"
#include "base/arithmetic.hpp"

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

/// Finer classes than these would compile again and run no faster.
int alignment_class(const Port& port, std::uintptr_t bits) {
  if (bits % chunk_bytes == 0) return chunk_bytes;
  if (bits % 4 == 0 && port.pixel_bytes() % 4 == 0) return 4;
  return bits % 2 == 0 && port.sample_bytes == 2 ? 2 : 1;
}

int pixel_bytes(const std::vector<Port>& ports) {
  return std::accumulate(ports.begin(), ports.end(), 0,
                         [](int sum, const Port& p) { return sum + p.pixel_bytes(); });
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

Form direct_form(std::string_view name, Skeleton skeleton, const Kernel& kernel,
                 const Alignments& alignments) {
  Form form{.name = name, .skeleton = skeleton};
  for (int i = 0; i < count(alignments); ++i) {
    (i < count(kernel.inputs) ? form.inputs : form.outputs).push_back({alignments[i]});
  }
  return form;
}

/// Stages each port whose lanes could not move their `pixels` in one access.
void stage(Form& form, const std::vector<Port>& ports, std::vector<Access>& accesses, int pixels) {
  for (int i = 0; i < count(ports); ++i) {
    const int bytes = pixels * ports[i].pixel_bytes();
    Access& access = accesses[i];
    const bool one_access = bytes <= access.alignment && std::has_single_bit(static_cast<unsigned>(bytes));
    const int force = &accesses == &form.inputs ? sweep.stage_in : sweep.stage_out;
    if (bytes % 4 != 0 || (force < 0 ? one_access : force == 0)) continue;
    access = {std::gcd(access.alignment, form.lanes * bytes), true};
    if (access.alignment == 8) access.alignment = 4;
    form.stage_bytes = std::max(form.stage_bytes, warp_size * bytes + 2 * chunk_bytes);
  }
}

/// Few enough threads to fill the memory bus, each with whole 16-byte chunks in flight.
Form large_pointwise(const Kernel& kernel, const Alignments& alignments) {
  Form form = direct_form("pixfuse_large", Skeleton::pointwise, kernel, alignments);
  const int widest = widest_pixel(kernel);
  const int most = fit(unroll_budget / cost(kernel.head));
  form.pixels = std::min(chunk_bytes / std::gcd(widest, chunk_bytes), most);
  const int in_flight = form.pixels * std::max(pixel_bytes(kernel.inputs), pixel_bytes(kernel.outputs));
  form.depth = std::min(fit(2 * chunk_bytes / in_flight), most / form.pixels);
  if (sweep.pixels) form.pixels = sweep.pixels, form.depth = sweep.depth;
  stage(form, kernel.inputs, form.inputs, form.pixels);
  stage(form, kernel.outputs, form.outputs, form.pixels);
  return form;
}

/// A small image is all latency: many threads, and the shortest path from load to store.
Form small_pointwise(const Kernel& kernel, const Alignments& alignments) {
  Form form = direct_form("pixfuse_small", Skeleton::pointwise, kernel, alignments);
  form.depth = std::min(2, fit(unroll_budget / 4 / cost(kernel.head)));
  return form;
}

int open_rows(const Filter& filter) { return ceil_div(filter.y.count, filter.y.step); }

/// The lanes on either side that only serve their neighbours.
std::pair<int, int> halo_lanes(const plan::Taps& x, int pixels) {
  return {ceil_div(x.anchor(), pixels), ceil_div(std::max(0, x.count - x.anchor() - x.step), pixels)};
}

/// A multiple of the step: 4 where the registers allow. 0 if nothing fits.
int march_pixels(const Filter& filter) {
  constexpr int max_step = 4;
  constexpr int max_halo_lanes = 8;
  if (std::max(filter.x.step, filter.y.step) > max_step) return 0;
  for (const int wanted : {4, 2, 1}) {
    const int pixels = round_up(wanted, filter.x.step);
    const auto [left, right] = halo_lanes(filter.x, pixels);
    const int live = pixels * (open_rows(filter) + filter.y.step - 1) + filter.x.count - 1;
    if (left + right <= max_halo_lanes && live * filter.channels <= sum_registers && filter.y.count <= 32)
      return pixels;
  }
  return 0;
}

Form march(const Kernel& kernel, const Filter& filter, const Alignments& alignments) {
  Form form = direct_form("pixfuse_filter", Skeleton::march, kernel, alignments);
  form.pixels = sweep.pixels ? sweep.pixels : march_pixels(filter);
  const auto [left, right] = halo_lanes(filter.x, form.pixels);
  form.left_lanes = left;
  form.lanes = sweep.lanes ? sweep.lanes : warp_size - left - right;

  const int step_pixels = form.pixels * filter.y.step;
  int edge_registers = 0;
  for (int i = 0; i < count(kernel.inputs); ++i) {
    const int bytes = kernel.inputs[i].pixel_bytes();
    edge_registers += step_pixels * bytes / std::gcd(bytes, std::min(form.inputs[i].alignment, 4));
  }
  const int step_cost = step_pixels * (cost(kernel.head) + filter.channels * open_rows(filter)) +
                        form.pixels / filter.x.step * (cost(kernel.tail) + filter.channels * filter.x.count);
  const int step_registers = std::max(1, step_pixels * pixel_bytes(kernel.inputs) / 4);
  form.depth = std::clamp(std::min(load_registers / step_registers, unroll_budget / 2 / step_cost), 1, 4);
  if (sweep.depth) form.depth = sweep.depth;
  form.edge_depth = std::clamp(load_registers / std::max(edge_registers, 1), 1, form.depth);
  if (sweep.edge_depth) form.edge_depth = sweep.edge_depth;
  stage(form, kernel.outputs, form.outputs, form.pixels / filter.x.step);
  return form;
}

}  // namespace

Alignments alignments_of(const Kernel& kernel, const backend::Job& job) {
  Alignments alignments;
  alignments.reserve(job.inputs.size() + job.outputs.size());
  const auto add = [&](const std::vector<Port>& ports, const std::vector<backend::Plane>& planes) {
    for (int i = 0; i < count(ports); ++i) {
      const auto& [data, pitch, batch_stride] = planes[i];
      alignments.push_back(
          alignment_class(ports[i], reinterpret_cast<std::uintptr_t>(data) | pitch | batch_stride));
    }
  };
  add(kernel.inputs, job.inputs);
  add(kernel.outputs, job.outputs);
  return alignments;
}

bool can_march(const Filter& filter) { return march_pixels(filter) != 0; }

std::vector<Form> forms_of(const Kernel& kernel, const Alignments& alignments) {
  if (!kernel.filter && sweep.pixels) return {large_pointwise(kernel, alignments)};
  if (!kernel.filter) return {large_pointwise(kernel, alignments), small_pointwise(kernel, alignments)};
  if (can_march(*kernel.filter)) return {march(kernel, *kernel.filter, alignments)};
  return {direct_form("pixfuse_wide_filter", Skeleton::gather, kernel, alignments)};
}

int cost(const ir::Program& program) {
  int instructions = count(program.inputs) + count(program.outputs);
  for (const ir::Instruction& instruction : program.code) {
    const ir::Op op = instruction.op;
    const bool is_free = instruction.operands.empty() || op == ir::Op::as_float || op == ir::Op::as_int ||
                         op == ir::Op::saturate;
    instructions += is_free ? 0 : (op == ir::Op::div || op == ir::Op::sqrt ? 10 : 1);
  }
  return instructions;
}

}  // namespace pf::cuda
