// The figures behind the rule are in docs/streams.md.
#include "runtime/transfer_size.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace pf::runtime {
namespace {

/// The link moves this many bytes in the time that one more slice costs.
constexpr double bytes_a_slice_costs = 250e3;
/// Pageable memory also has the threads that copy it meet twice for each.
constexpr double bytes_a_pageable_slice_costs = 600e3;

/// Larger slices move no faster.
constexpr double most_slice_bytes = 16 << 20;
/// So that one fits a lane's pinned buffer, halo and all.
constexpr double most_pageable_slice_bytes = 0.8 * device::staging_bytes;

std::array<int, 3> class_of(const TransferSize& size) {
  return {std::ilogb(size.up + 1), std::ilogb(size.down + 1), std::ilogb(size.pageable + 1)};
}

std::string key_of(const CompiledPlan& plan, const TransferSize& size) {
  std::string key = fmt::format("slices for transfers of class {}\n", fmt::join(class_of(size), " "));
  for (const plan::Kernel& kernel : plan.plan.kernels) key += to_text(kernel);
  return key;
}

}  // namespace

TransferSize transfer_size_of(const Operands& operands, const plan::Box& region) {
  const Shape& main = operands[operands.output(0)].shape;
  const double share = 1.0 * region.width() * region.height() / main.width / main.height;
  TransferSize size;
  for (int number = 0; const Operand& operand : operands.all) {
    const double bytes = on_gpu(operand.device) ? 0 : share * static_cast<double>(dense_bytes(operand.shape));
    (number++ < operands.inputs ? size.up : size.down) += bytes;
    if (!operand.is_pinned) size.pageable += bytes;
  }
  return size;
}

int usual_slices(const CompiledPlan& plan, const TransferSize& size) {
  const int tuned = plan.tuned_slices.get(class_of(size), [&] {
    const std::vector<int> saved = plan.signature.device->saved_tuning(key_of(plan, size));
    return saved.size() == 1 && saved[0] <= max_slices ? saved[0] : 0;
  });
  return tuned > 0 ? tuned : slices_by_rule(size);
}

/// With n slices, all but 1/n of the lesser direction hides behind the greater, as does some of the kernel.
int slices_by_rule(const TransferSize& size) {
  const double hidden = std::min(size.up, size.down) + std::max(size.up, size.down) / 16;
  const double cost = size.pageable > 0 ? bytes_a_pageable_slice_costs : bytes_a_slice_costs;
  return std::max(1, static_cast<int>(std::sqrt(hidden / cost)));
}

int least_slices(const TransferSize& size) {
  return static_cast<int>(std::ceil(
      std::max((size.up + size.down) / most_slice_bytes, size.pageable / most_pageable_slice_bytes)));
}

void save_slices(const CompiledPlan& plan, const TransferSize& size, int slices, device::Keep keep) {
  plan.signature.device->save_tuning(key_of(plan, size), {slices}, keep);
}

}  // namespace pf::runtime
