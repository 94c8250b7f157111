// A filter of bytes in fixed point: along the rows with 16-bit weights, rounded to 16 bits, and down the
// columns into 32. Integer sums are exact in any order, so tensor cores, dot-product instructions and plain
// loops agree.
#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "plan/code_filters.hpp"
#include "plan/passes.hpp"
#include "plan/whole_weights.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Pixel;
using ir::Resample;
using ir::Scalar;
using ir::Value;

/// With no more than these for a source pixel, both axes together, f32 in registers is as quick.
constexpr int few_taps = 10;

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

NodeId add_in_fixed_point(ir::Graph& graph, const CodeFilter& filter, const WholeFilter& whole,
                          ir::Precision precision, bool feeds_filter) {
  NodeId node = graph.round(add_axis(graph, filter.source, whole.x, filter.x_tables), whole.rounding);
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
  CodeFilters filters = find_code_filters(graph, UINT8_MAX, few_taps);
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
  std::erase_if(filters, [&](const auto& entry) { return !wholes.contains(entry.first); });
  return replace_filters(graph, filters, [&](ir::Graph& fixed, const CodeFilter& filter, NodeId old) {
    return add_in_fixed_point(fixed, filter, wholes.at(old), precision, feeds_filter[old]);
  });
}

}  // namespace pf::plan
