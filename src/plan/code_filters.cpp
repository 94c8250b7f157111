// Pairs the axes of each filter, and takes the conversion to floats off its source.
#include "plan/code_filters.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Resample;

/// Whether each channel is a code that has been made a float.
bool yields_codes(const ir::Graph& graph, NodeId id, int full_scale) {
  const auto* map = graph.as<ir::Map>(id);
  if (map == nullptr) return false;
  const ir::Program& program = map->program;
  std::vector<ir::Range> ranges;
  for (const ir::Instruction& instruction : program.code)
    ranges.push_back(planning_range(instruction, program, ranges));
  return std::ranges::all_of(program.outputs, [&](ir::Id output) {
    return program.code[output].op == ir::Op::to_float && ranges[output].within(0, full_scale);
  });
}

bool suits_integers(const CodeFilter& filter, int few_taps) {
  const auto has_zero_fill = [](const Resample& axis) {
    const auto counts = [](const ir::Scalar& value) {
      return (1 - (abs(value) < 0x1p-149)).may_hold();
    };  // NaN too.
    return std::ranges::none_of(axis.fill, counts);
  };
  const auto [x, y] = std::tie(filter.x, filter.y);
  if (x.window.has_value() != y.window.has_value() || x.border != y.border) return false;
  if (!x.window && ceil_div(count(x.taps), x.step) + ceil_div(count(y.taps), y.step) <= few_taps)
    return false;
  return has_zero_fill(x) && has_zero_fill(y);
}

NodeId add_codes_of(ir::Graph& graph, NodeId id) {
  const ir::Node source = graph[id];
  const auto& map = std::get<ir::Map>(source.work);
  const auto codes = [&](const ir::Pixel&) {
    ir::Pixel pixel = replay(map.program, [](const auto&, const auto&) { return std::nullopt; });
    for (ir::Value& v : pixel) v = v.operand(0);
    return pixel;
  };
  return graph.map(source.inputs, source.width, source.height, codes, map.sparsity);
}

}  // namespace

CodeFilters find_code_filters(const ir::Graph& graph, int full_scale, int few_taps) {
  const std::vector<int> readers = graph.reader_counts();
  CodeFilters filters;
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    const auto* axis = graph.as<Resample>(id);
    if (axis == nullptr) continue;
    const NodeId input = graph[id].inputs[0];
    const bool is_across = axis->axis == ir::Axis::x;
    CodeFilter filter{input};
    filter.x.border = filter.y.border = axis->border;
    if (is_across && filters.contains(input) && readers[input] == 1 &&
        graph.as<Resample>(input)->axis == ir::Axis::y) {
      filter = filters.extract(input).mapped();
    } else if (!yields_codes(graph, input, full_scale)) {
      continue;
    }
    (is_across ? filter.x : filter.y) = *axis;
    (is_across ? filter.x_tables : filter.y_tables)
        .assign(graph[id].inputs.begin() + 1, graph[id].inputs.end());
    filters[id] = std::move(filter);
  }
  std::erase_if(filters, [&](const auto& entry) { return !suits_integers(entry.second, few_taps); });
  return filters;
}

bool has_equal_taps(const Resample& axis) {
  const auto is_first = [&](const ir::Scalar& tap) { return tap.is(axis.taps[0]); };
  return !axis.taps.empty() && std::ranges::all_of(axis.taps, is_first) && (axis.taps[0] > 0).surely_holds();
}

ir::Graph replace_filters(const ir::Graph& graph, CodeFilters filters,
                          const std::function<NodeId(ir::Graph&, const CodeFilter&, NodeId)>& add) {
  std::vector<NodeId> moved;
  return graph.rebuilt([&](ir::Graph& changed, ir::Node node, NodeId old) {
    if (!filters.contains(old)) return moved.emplace_back(changed.add(std::move(node)));
    CodeFilter& filter = filters.at(old);
    filter.source = add_codes_of(changed, moved[filter.source]);
    for (auto* tables : {&filter.x_tables, &filter.y_tables}) {
      for (NodeId& table : *tables) table = moved[table];
    }
    return moved.emplace_back(add(changed, filter, old));
  });
}

}  // namespace pf::plan
