// Moves a Pick ahead of the Map that it picks from, which then fuses with its readers and needs no temporary.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// Each Pick gets a copy of the Map, so one with several has to cost no more than this.
constexpr int light_map = 60;

NodeId add_picked(ir::Graph& graph, ir::Node map, const std::vector<int>& layers) {
  for (NodeId& input : map.inputs) input = graph.pick(input, layers);
  ir::Program& program = std::get<ir::Map>(map.work).program;
  program = rewrite(graph.host(), program, [&](const ir::Value& v, ir::Id) -> std::optional<ir::Value> {
    if (v.op() != ir::Op::uniform || v.scalar().layers() == 1) return std::nullopt;
    std::vector<ir::Scalar> values;
    for (const int layer : layers) values.push_back(v.scalar().layer(layer));
    return ir::Value(graph.host().layered(values), v.kind());
  });
  return graph.add(std::move(map));
}

}  // namespace

std::optional<ir::Graph> sink_picks(const ir::Graph& graph) {
  const std::vector<int> readers = graph.reader_counts();
  const auto sinks = [&](const ir::Node& node) {
    if (!std::holds_alternative<ir::Pick>(node.work)) return false;
    const NodeId input = node.inputs[0];
    const auto* map = graph.as<ir::Map>(input);
    return map != nullptr && !graph.has_layers_on_device(input) &&
           (readers[input] == 1 || cost(map->program) <= light_map);
  };
  if (std::ranges::none_of(graph.nodes, sinks)) return std::nullopt;
  return graph.rebuilt([&](ir::Graph& sunk, ir::Node node, NodeId old) {
    if (!sinks(graph[old])) return sunk.add(std::move(node));
    return add_picked(sunk, sunk[node.inputs[0]], std::get<ir::Pick>(node.work).layers);
  });
}

}  // namespace pf::plan
