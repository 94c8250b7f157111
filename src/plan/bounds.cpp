// Walks a plan backwards. Fixed taps give their bounds by geometry, windows by their ends, and loads by
// the ranges of their addresses.
#include "plan/bounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/range.hpp"
#include "ir/tap_table.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Range;
using Role = Buffer::Role;

/// Pixels along one axis.
struct Span {
  int first = 0, end = 0;
};

Box box_of(Span x, Span y) { return {x.first, y.first, x.end, y.end}; }

/// Never empty: what lies wholly outside gives the nearest pixel.
Span clamped(Range indices, int size) {
  const auto inside = [&](double index) { return static_cast<int>(std::clamp(index, 0.0, size - 1.0)); };
  return {inside(indices.low), inside(indices.high) + 1};
}

Range indices_of(int first, int end) { return {static_cast<double>(first), end - 1.0}; }

Span under_fixed_taps(const Taps& taps, Span outputs, int size) {
  const std::int64_t first = std::int64_t{outputs.first} * taps.step - taps.anchor();
  const std::int64_t last = std::int64_t{outputs.end - 1} * taps.step - taps.anchor() + taps.count - 1;
  Span span = clamped({static_cast<double>(first), static_cast<double>(last)}, size);
  const auto add_outer = [&](std::int64_t index) {
    const int inner = border_index(taps.border, index, size);
    if (inner >= 0) span = {std::min(span.first, inner), std::max(span.end, inner + 1)};
  };
  for (std::int64_t index = first; index < 0; ++index) add_outer(index);
  for (std::int64_t index = size; index <= last; ++index) add_outer(index);
  return span;
}

/// One kernel, with a run's numbers.
class KernelBounds {
 public:
  KernelBounds(const Plan& plan, const Kernel& kernel, std::span<const double> values,
               const TableWords& tables)
      : plan_(plan), kernel_(kernel), values_(values), tables_(tables) {}

  [[nodiscard]] Box source_under(const Box& target) const {
    if (kernel_.reduction) return {0, 0, size(kernel_.width_slot), size(kernel_.height_slot)};
    if (!kernel_.filter) return target;
    return box_of(under(kernel_.filter->x, {target.left, target.right}, size(kernel_.width_slot)),
                  under(kernel_.filter->y, {target.top, target.bottom}, size(kernel_.height_slot)));
  }

  /// A back end may run a filter's head on so many more columns, by the border's rule, and ignore them.
  [[nodiscard]] Box with_spare_columns(Box source) const {
    if (!kernel_.filter) return source;
    const int width = size(kernel_.width_slot);
    const int spare = kernel_.filter->x.border == ir::Border::wrap ? width : 32;
    source.left -= std::min(spare, source.left);
    source.right += std::min(spare, width - source.right);
    return source;
  }

  /// Widens the boxes of the buffers that the program loads from, as it runs over `pixels`.
  void add_loads(const ir::Program& program, const Box& pixels, std::vector<Box>& buffers) const {
    const auto loads_image = [&](const ir::Instruction& instruction) {
      return instruction.op == Op::load && buffer_of(instruction).role != Role::table;
    };
    thread_local std::vector<ir::Id> addresses;
    addresses.clear();
    for (const ir::Instruction& load : program.code | std::views::filter(loads_image))
      addresses.insert(addresses.end(), load.operands.begin(), load.operands.end());
    if (addresses.empty()) return;
    const std::span<const Range> ranges = ranges_of(program, addresses, pixels);
    for (const ir::Instruction& load : program.code | std::views::filter(loads_image)) {
      Box& box = buffers[sample_of(load).port.buffer];
      box = hull(box, reach_of(load, ranges));
    }
  }

 private:
  struct Sample {
    const Port& port;
    int index;  ///< In the port's pixel.
  };

  [[nodiscard]] int size(int slot) const { return static_cast<int>(values_[slot]); }

  [[nodiscard]] Sample sample_of(const ir::Instruction& load) const {
    auto index = static_cast<int>(load.imm);
    auto port = kernel_.gathered.begin();
    for (; index >= port->samples; ++port) index -= port->samples;
    return {*port, index};
  }

  [[nodiscard]] const Buffer& buffer_of(const ir::Instruction& load) const {
    return plan_.buffers[sample_of(load).port.buffer];
  }

  [[nodiscard]] Box reach_of(const ir::Instruction& load, std::span<const Range> ranges) const {
    const Buffer& buffer = buffer_of(load);
    return box_of(clamped(ranges[load.operands[0]], size(buffer.width_slot)),
                  clamped(ranges[load.operands[1]], size(buffer.height_slot)));
  }

  /// A window's first tap never falls, so the outputs at the two ends speak for those between.
  [[nodiscard]] Span under(const Taps& taps, Span outputs, int source_size) const {
    if (!taps.window) return under_fixed_taps(taps, outputs, source_size);
    const ir::Program& program = taps.window->program;
    const ir::Id first_tap = program.outputs[0];
    const auto first_of = [&](int i) {
      return ranges_of(program, {&first_tap, 1}, {i, 0, i + 1, 1})[first_tap];
    };
    const int reach = std::max(size(kernel_.uniforms[taps.window->reach].slot), 1);
    return clamped({first_of(outputs.first).low, first_of(outputs.end - 1).high + reach - 1}, source_size);
  }

  /// By instruction, until the next call. Only `wanted`, and what those are made of, are worked out.
  [[nodiscard]] std::span<const Range> ranges_of(const ir::Program& program, std::span<const ir::Id> wanted,
                                                 const Box& pixels) const {
    // A list of files needs bounds for each image, and allocating these would be half their cost.
    thread_local std::vector<std::uint8_t> needed;
    thread_local std::vector<Range> ranges;
    const ir::Id end = std::ranges::max(wanted) + 1;
    needed.assign(end, 0);
    ranges.resize(std::max(end, count(ranges)));
    for (const ir::Id id : wanted) needed[id] = 1;
    for (ir::Id id = end - 1; id >= 0; --id) {
      if (needed[id] == 0) continue;
      for (const ir::Id operand : program.code[id].operands) needed[operand] = 1;
    }
    for (ir::Id id = 0; id < end; ++id) {
      if (needed[id] != 0) ranges[id] = range_of(program, program.code[id], ranges, pixels);
    }
    return ranges;
  }

  [[nodiscard]] Range range_of(const ir::Program& program, const ir::Instruction& instruction,
                               std::span<const Range> earlier, const Box& pixels) const {
    const auto& [op, kind, operands, imm] = instruction;
    switch (op) {
      case Op::uniform:
        if (!kernel_.uniforms[imm].layer_slots.empty() || kernel_.uniforms[imm].is_on_device)
          return anything(kind);
        return exactly(kind, bits_of(kernel_.uniforms[imm], values_));
      case Op::x: return indices_of(pixels.left, pixels.right);
      case Op::y: return indices_of(pixels.top, pixels.bottom);
      case Op::load: return loaded(instruction, earlier);
      default: return infer_range(instruction, program, earlier);
    }
  }

  [[nodiscard]] Range loaded(const ir::Instruction& load, std::span<const Range> earlier) const {
    const auto [port, index] = sample_of(load);
    const Buffer& buffer = plan_.buffers[port.buffer];
    if (buffer.role != Role::table) return ir::any_sample({load.kind, 8 * port.sample_bytes});
    const Box box = reach_of(load, earlier);
    if (const Table& table = plan_.tables[buffer.index]; table.taps && box.right == 1 && box.height() == 1) {
      // Building the table would take far longer, and a list may have one for each image.
      thread_local std::vector<double> arguments;
      arguments.clear();
      for (const int slot : table.argument_slots) arguments.push_back(values_[slot]);
      return exactly(load.kind, table.taps->first_source(arguments, box.top));
    }
    const std::uint32_t* const words = tables_(buffer.index);
    const auto at = [&, samples = port.samples, sample = index](std::int64_t x, std::int64_t y) {
      return exactly(load.kind, words[(y * size(buffer.width_slot) + x) * samples + sample]);
    };
    Range all = at(box.left, box.top);
    for (int y = box.top; y < box.bottom; ++y) {
      for (int x = box.left; x < box.right; ++x) all = hull(all, at(x, y));
    }
    return all;
  }

  const Plan& plan_;
  const Kernel& kernel_;
  std::span<const double> values_;
  const TableWords& tables_;
};

bool reads_temporary(const Plan& plan, const Kernel& kernel) {
  const auto is_temporary = [&](const Port& port) {
    return plan.buffers[port.buffer].role == Role::temporary;
  };
  return std::ranges::any_of(kernel.inputs, is_temporary) ||
         std::ranges::any_of(kernel.gathered, is_temporary) ||
         std::ranges::any_of(kernel.sources, is_temporary);
}

}  // namespace

Footprint infer_bounds(const Plan& plan, std::span<const double> values, Demand demand,
                       const TableWords& tables) {
  Footprint footprint{std::vector<Footprint::Work>(plan.kernels.size()), std::move(demand.buffers)};
  std::vector<Box>& buffers = footprint.buffers;
  const auto all_of = [&](const Port& port) {
    const Buffer& buffer = plan.buffers[port.buffer];
    return Box{0, 0, static_cast<int>(values[buffer.width_slot]),
               static_cast<int>(values[buffer.height_slot])};
  };
  for (int k = count(plan.kernels) - 1; k >= 0; --k) {
    const Kernel& kernel = plan.kernels[k];
    auto& [source, target] = footprint.kernels[k];
    for (const Port& port : kernel.outputs) target = hull(target, buffers[port.buffer]);
    if (target.empty()) continue;
    if (kernel.reduction || kernel.taps) target = all_of(kernel.outputs.front());
    for (const Port& port : kernel.outputs) buffers[port.buffer] = target;
    if (!demand.of_inputs && !reads_temporary(plan, kernel)) continue;

    const KernelBounds bounds(plan, kernel, values, tables);
    source = bounds.source_under(target);
    for (const Port& port : kernel.inputs) {
      const auto [x, y] = origin_of(port, values);
      buffers[port.buffer] =
          hull(buffers[port.buffer], {source.left + x, source.top + y, source.right + x, source.bottom + y});
    }
    for (const Port& port : kernel.sources) buffers[port.buffer] = all_of(port);
    bounds.add_loads(kernel.head, bounds.with_spare_columns(source), buffers);
    bounds.add_loads(kernel.tail, target, buffers);
    for (const Port& port :
         kernel.gathered) {  // One whose every load was simplified away still has to exist.
      if (plan.buffers[port.buffer].role == Role::temporary && buffers[port.buffer].empty())
        buffers[port.buffer] = {0, 0, 1, 1};
    }
  }
  return footprint;
}

}  // namespace pf::plan
