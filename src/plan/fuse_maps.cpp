// Fusion: after it, no Map reads a Map.
#include <map>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// A Map with all the Maps that feed it, and the other nodes that feed those, both in graph order.
struct Group {
  std::set<NodeId> maps, sources;
};

Group group_of(const ir::Graph& graph, NodeId root) {
  Group group;
  for (std::vector<NodeId> pending{root}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (graph.as<ir::Map>(id) == nullptr) {
      group.sources.insert(id);
    } else if (group.maps.insert(id).second) {
      pending.insert(pending.end(), graph[id].inputs.begin(), graph[id].inputs.end());
    }
  }
  return group;
}

/// Traces the group's Maps in turn, starting from the channels of its sources.
ir::Pixel inline_group(const ir::Graph& graph, const Group& group, const ir::Pixel& channels) {
  std::map<NodeId, ir::Pixel> pixels;
  auto next = channels.begin();
  for (const NodeId id : group.sources) {
    pixels[id].assign(next, next + count(graph[id].channels));
    next += count(graph[id].channels);
  }
  for (const NodeId id : group.maps) {
    ir::Pixel read;
    for (const NodeId input : graph[id].inputs)
      read.insert(read.end(), pixels[input].begin(), pixels[input].end());
    pixels[id] = replay(graph.as<ir::Map>(id)->program, read);
  }
  return pixels[*group.maps.rbegin()];
}

/// The nodes that remain: the outputs, and whatever a remaining node reads once it is fused.
std::vector<bool> find_kept(const ir::Graph& graph) {
  std::vector<bool> kept(graph.nodes.size());
  for (const ir::Output& output : graph.outputs) kept[output.node] = true;
  for (NodeId id = count(graph.nodes) - 1; id >= 0; --id) {
    if (!kept[id]) continue;
    if (graph.as<ir::Map>(id) != nullptr) {
      for (const NodeId source : group_of(graph, id).sources) kept[source] = true;
    } else {
      for (const NodeId input : graph[id].inputs) kept[input] = true;
    }
  }
  return kept;
}

}  // namespace

ir::Graph fuse_maps(const ir::Graph& graph) {
  const std::vector<bool> kept = find_kept(graph);
  ir::Graph fused(graph.host());
  std::vector<NodeId> moved(graph.nodes.size());
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    if (!kept[id]) continue;
    if (graph.as<ir::Map>(id) == nullptr) {
      ir::Node node = graph[id];
      for (NodeId& input : node.inputs) input = moved[input];
      moved[id] = fused.add(std::move(node));
      continue;
    }
    const Group group = group_of(graph, id);
    std::vector<NodeId> sources;
    for (const NodeId source : group.sources) sources.push_back(moved[source]);
    moved[id] = fused.map(sources, graph[id].width, graph[id].height,
                          [&](const ir::Pixel& channels) { return inline_group(graph, group, channels); });
  }
  for (const ir::Output& output : graph.outputs)
    fused.outputs.push_back({moved[output.node], output.storage});
  return fused;
}

}  // namespace pf::plan
