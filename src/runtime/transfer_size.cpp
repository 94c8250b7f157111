// The figures behind the rule are in docs/streams.md.
#include "runtime/transfer_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cuda/driver/memory.hpp"
#include "cuda/launch/tuning.hpp"

namespace pf::api {
namespace {

/// The link moves this many bytes in the time that one more slice costs.
constexpr double bytes_a_slice_costs = 250e3;
/// Pageable memory also has the threads that copy it meet twice for each.
constexpr double bytes_a_pageable_slice_costs = 600e3;

std::array<int, 3> class_of(const TransferSize& cargo) {
  return {std::ilogb(cargo.up + 1), std::ilogb(cargo.down + 1), std::ilogb(cargo.pageable + 1)};
}

std::string key_of(const CompiledPlan& compiled, const TransferSize& cargo) {
  std::string key = fmt::format("slices for cargo class {}\n", fmt::join(class_of(cargo), " "));
  for (const plan::Kernel& kernel : compiled.plan.kernels) key += to_text(kernel);
  return key;
}

}  // namespace

TransferSize transfer_size_of(const Run& run, const plan::Box& box, Device gpu) {
  const double share = 1.0 * box.width() * box.height() / run.outputs[0].width / run.outputs[0].height;
  TransferSize cargo;
  const auto add = [&](const ConstView& view, double& total, std::vector<bool>& pinned) {
    pinned.push_back(!on_gpu(view.device) && view.data != nullptr && cuda::is_pinned(gpu.index, view));
    if (on_gpu(view.device)) return;
    const double bytes = share * static_cast<double>(dense_bytes(view.shape()));
    total += bytes;
    if (!pinned.back()) cargo.pageable += bytes;
  };
  for (int i = 0; i < run.inputs.size(); ++i) add(run.inputs[i], cargo.up, cargo.pinned_inputs);
  for (const View& output : run.outputs) add(output, cargo.down, cargo.pinned_outputs);
  return cargo;
}

int usual_slices(const Run& run, const TransferSize& cargo, Device gpu) {
  const CompiledPlan& compiled = *run.bounds.front().compiled;
  const int tuned = compiled.tuned_slices.get(class_of(cargo), [&] {
    const std::vector<int> saved = cuda::saved_numbers(gpu.index, key_of(compiled, cargo));
    return saved.size() == 1 && saved[0] <= max_slices ? saved[0] : 0;
  });
  return tuned > 0 ? tuned : slices_by_rule(cargo);
}

/// With n slices, all but 1/n of the lesser direction hides behind the greater, as does some of the kernel.
int slices_by_rule(const TransferSize& cargo) {
  const double hidden = std::min(cargo.up, cargo.down) + std::max(cargo.up, cargo.down) / 16;
  const double cost = cargo.pageable > 0 ? bytes_a_pageable_slice_costs : bytes_a_slice_costs;
  return std::max(1, static_cast<int>(std::sqrt(hidden / cost)));
}

void save_slices(const Run& run, const TransferSize& cargo, Device gpu, int slices, cuda::Keep keep) {
  cuda::save_numbers(gpu.index, key_of(*run.bounds.front().compiled, cargo), {slices}, keep);
}

}  // namespace pf::api
