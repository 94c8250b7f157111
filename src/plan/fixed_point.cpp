// A filter of bytes in fixed point: along the rows with 16-bit weights, rounded to 16 bits, and down the
// columns into 32. Integer sums are exact in any order, so tensor cores, dot-product instructions and plain
// loops agree.
#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"
#include "plan/whole_weights.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Pixel;
using ir::Resample;
using ir::Scalar;
using ir::Value;

/// With no more than these for a source pixel, both axes together, f32 in registers is as quick.
constexpr int few_taps = 10;

/// Filters down the columns and then along the rows. One that is absent has the one tap 1.
struct Separable {
  NodeId source = 0;
  Resample x{.axis = ir::Axis::x, .taps = {1}}, y{.axis = ir::Axis::y, .taps = {1}};
  std::vector<NodeId> x_tables{}, y_tables{};
};

/// Whether each channel is a byte that has been made a float.
bool yields_bytes(const ir::Graph& graph, NodeId id) {
  const auto* map = graph.as<ir::Map>(id);
  if (map == nullptr) return false;
  const ir::Program& program = map->program;
  std::vector<ir::Range> ranges;
  for (const ir::Instruction& instruction : program.code)
    ranges.push_back(planning_range(instruction, program, ranges));
  return std::ranges::all_of(program.outputs, [&](ir::Id output) {
    return program.code[output].op == Op::to_float && ranges[output].within(0, UINT8_MAX);
  });
}

bool suits_fixed_point(const Separable& filter) {
  const auto has_zero_fill = [](const Resample& axis) {
    return std::ranges::none_of(axis.fill, [](const ir::Scalar& value) { return (abs(value) > 0).holds(); });
  };
  const auto [x, y] = std::tie(filter.x, filter.y);
  if (x.window.has_value() != y.window.has_value() || x.border != y.border) return false;
  if (!x.window && ceil_div(count(x.taps), x.step) + ceil_div(count(y.taps), y.step) <= few_taps)
    return false;
  return has_zero_fill(x) && has_zero_fill(y);
}

/// By the id of their last node.
std::map<NodeId, Separable> find_filters(const ir::Graph& graph) {
  const std::vector<int> readers = graph.reader_counts();
  std::map<NodeId, Separable> filters;
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    const auto* axis = graph.as<Resample>(id);
    if (axis == nullptr) continue;
    const NodeId input = graph[id].inputs[0];
    const bool is_across = axis->axis == ir::Axis::x;
    Separable filter{input};
    filter.x.border = filter.y.border = axis->border;
    if (is_across && filters.contains(input) && readers[input] == 1 &&
        graph.as<Resample>(input)->axis == ir::Axis::y) {
      filter = filters.extract(input).mapped();
    } else if (!yields_bytes(graph, input)) {
      continue;
    }
    (is_across ? filter.x : filter.y) = *axis;
    (is_across ? filter.x_tables : filter.y_tables)
        .assign(graph[id].inputs.begin() + 1, graph[id].inputs.end());
    filters[id] = std::move(filter);
  }
  std::erase_if(filters, [](const auto& entry) { return !suits_fixed_point(entry.second); });
  return filters;
}

NodeId add_axis(ir::Graph& graph, NodeId input, const Resample& axis, const std::vector<NodeId>& tables) {
  const NodeId id = graph.resample(input, axis);
  graph.nodes[id].inputs.insert(graph.nodes[id].inputs.end(), tables.begin(), tables.end());
  return id;
}

/// To the nearest 64th of a code, which halves the temporary before another filter. It holds twice full scale
/// either way.
Value in_16_bits(const Value& codes) {
  constexpr float steps = 64, zero = 0x8000;
  return (to_float(round_code(ir::affine({{codes, Scalar(steps)}}, zero), UINT16_MAX)) - zero) * (1 / steps);
}

NodeId add_in_fixed_point(ir::Graph& graph, const Separable& filter, const WholeFilter& whole,
                          ir::Precision precision, bool feeds_filter) {
  const ir::Node source = graph[filter.source];
  const auto& [program, sparsity] = std::get<ir::Map>(source.work);
  const auto bytes = [&, &program = program](const Pixel&) {
    Pixel pixel = replay(program, [](const auto&, const auto&) { return std::nullopt; });
    for (Value& v : pixel) v = v.operand(0);
    return pixel;
  };
  NodeId node = graph.map(source.inputs, source.width, source.height, bytes, sparsity);
  node = graph.round(add_axis(graph, node, whole.x, filter.x_tables), whole.rounding);
  node = add_axis(graph, node, whole.y, filter.y_tables);
  return graph.map(node, [&](Pixel sums) {
    // Added by itself, the offset brings black to exactly 0, which an output of bytes would not show.
    for (Value& sum : sums) {
      sum = precision == ir::Precision::coarse
                ? ir::affine({{to_float(sum), whole.unit}}, whole.offset * whole.unit)
                : ir::affine({{to_float(sum) + Value(whole.offset), whole.unit}});
    }
    if (feeds_filter && (whole.magnitude < 2).holds()) std::ranges::transform(sums, sums.begin(), in_16_bits);
    return sums;
  });
}

}  // namespace

std::optional<ir::Graph> use_fixed_point(const ir::Graph& graph, ir::Precision precision) {
  std::map<NodeId, Separable> filters = find_filters(graph);
  std::vector<bool> is_inexact(graph.nodes.size());
  for (const auto& [id, filter] : filters) is_inexact[id] = true;
  if (filters.empty() || !outputs_hide_errors(graph, is_inexact)) return std::nullopt;

  std::map<NodeId, WholeFilter> wholes;
  for (const auto& [id, filter] : filters) {
    if (auto whole = with_whole_weights(filter.x, filter.y, count(graph[id].channels)))
      wholes.emplace(id, *std::move(whole));
  }
  if (wholes.empty()) return std::nullopt;

  const std::vector<bool> feeds_filter = feeds_only_a_filter(graph);
  std::vector<NodeId> moved;
  return graph.rebuilt([&](ir::Graph& fixed, ir::Node node, NodeId old) {
    if (!wholes.contains(old)) return moved.emplace_back(fixed.add(std::move(node)));
    Separable& filter = filters.at(old);
    filter.source = moved[filter.source];
    for (auto* tables : {&filter.x_tables, &filter.y_tables}) {
      for (NodeId& table : *tables) table = moved[table];
    }
    return moved.emplace_back(
        add_in_fixed_point(fixed, filter, wholes.at(old), precision, feeds_filter[old]));
  });
}

}  // namespace pf::plan
