// The back end's entry points, and its words for `explain`.
#include "cpu/cpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/fork_guard.hpp"
#include "cpu/executables.hpp"
#include "cpu/moves.hpp"
#include "cpu/rank_passes.hpp"
#include "device/host_prologue.hpp"
#include "device/host_tables.hpp"

namespace pf::cpu {
namespace {

std::string counted(int n, std::string_view noun) {
  return fmt::format("{} {}{}", n, noun, n == 1 ? "" : "s");
}

std::unique_ptr<device::Executable> load_body(const plan::Kernel& kernel) {
  if (kernel.relayout != plan::Relayout::none) return load_relayout(kernel);
  if (kernel.taps) return device::load_host_table(kernel);
  if (kernel.reduction) return load_reduction(kernel);
  if (!kernel.filter) return load_unfiltered(kernel);
  const plan::Filter& filter = *kernel.filter;
  if (filter.is_stencil) return load_stencil(kernel);
  if (filter.rounding) return load_fixed_point(kernel);
  if (filter.only_adds) return load_running_sums(kernel);
  if (is_byte_filter(kernel)) return load_byte_filter(kernel);
  return filter.y.window || filter.x.window ? load_windowed(kernel, filter) : load_filtered(kernel);
}

class Backend final : public device::Device {
 public:
  Backend() : Device(pf::Device::cpu()) {}

  /// Neighbouring tiles repeat the work under their overlap, which wide taps would make most of it.
  [[nodiscard]] bool fuses(const plan::Filter& filter) const override {
    if (filter.rounding) return true;
    if (filter.is_stencil) return filter.is_unrolled;
    return filter.y.count <= max_ring_rows && filter.x.count <= max_ring_rows;
  }

  [[nodiscard]] std::unique_ptr<device::Executable> load(const plan::Kernel& kernel) const override {
    return device::with_prologue(kernel, load_body(kernel));
  }
};

}  // namespace

std::unique_ptr<device::Executable> load_unfiltered(const plan::Kernel& kernel) {
  if (only_ranks_bytes(kernel)) return load_stencil(kernel);
  const bool is_straight = std::ranges::none_of(kernel.head.code, ir::is_control, &ir::Instruction::op);
  if (is_straight && !kernel.gathered.empty() && !RowMove::of(kernel) && !Transposition::of(kernel)) {
    for (const auto load : {load_axis_move, load_bilinear, load_warp, load_yuv_decode, load_scattered}) {
      if (std::unique_ptr<device::Executable> executable = load(kernel)) return executable;
    }
  }
  return load_pointwise(kernel);
}

/// Most jobs go whole to one thread. One so large that it would hold up the rest gets them all instead.
void Tiled::run_list(std::span<const device::Job> jobs) const {
  if (jobs.empty()) return;
  std::vector<double> costs;
  double total = 0;
  for (const device::Job& job : jobs) total += costs.emplace_back(tiling_of(job).cost);
  const double too_large = total / threads_for(total, jobs[0].threads) / 2;

  std::vector<device::Job> small;
  double small_cost = 0;
  for (int i = 0; i < count(jobs); ++i) {
    if (costs[i] > too_large && threads_for(costs[i], jobs[0].threads) > 1) {
      run(jobs[i]);
    } else {
      small.emplace_back(jobs[i]).threads = 1;
      small_cost += costs[i];
    }
  }
  for_each_index(count(small), threads_for(small_cost, jobs[0].threads), [&](int i) { run(small[i]); });
}

bool has_like_ports_of_bytes(const plan::Kernel& kernel) {
  return std::ranges::equal(kernel.inputs, kernel.outputs, [](const plan::Port& a, const plan::Port& b) {
    return a.sample_bytes == 1 && are_alike(a, b);
  });
}

bool gathers_like_ports_of_bytes(const plan::Kernel& kernel) {
  const plan::Port port{.sample_bytes = 1, .samples = kernel.outputs[0].samples};
  return std::ranges::equal(kernel.gathered, kernel.outputs, [&](const plan::Port& a, const plan::Port& b) {
    return are_alike(a, port) && are_alike(b, port);
  });
}

bool works_in_place(const device::Job& job) {
  const auto data = &device::Plane::data;
  // Views that are only explained need no data.
  return job.outputs[0].data != nullptr &&
         std::ranges::find_first_of(job.inputs, job.outputs, {}, data, data) != job.inputs.end();
}

std::string describe(const Code& code) {
  const bool is_compiled =
      std::ranges::any_of(code.steps, [](const Step& step) { return step.routine != nullptr; });
  return fmt::format("{}{} over strips of {} pixels, in {}", counted(count(code.steps), "step"),
                     is_compiled ? ", compiled," : "", code.strip(), counted(code.registers, "register"));
}

std::string describe(const Tiling& tiling) {
  return fmt::format("{} vectors, {}, tiles of {}x{} pixels", target_name(),
                     counted(tiling.threads, "thread"), tiling.tile.width, tiling.tile.height);
}

const device::Device& backend() {
  const ForkGuard fork_guard;
  static const Backend instance;
  return instance;
}

std::string description() {
  return fmt::format("{} vectors, {}", target_name(), counted(available_threads(), "thread"));
}

}  // namespace pf::cpu
