// Fusion: after it, no Map reads a Map.
#include <functional>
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

using Channels = std::set<int>;

/// The channels of its inputs that a program reads to make these of its outputs.
Channels channels_read(ir::Program program, const Channels& wanted) {
  std::vector<ir::Id> outputs;
  for (const int c : wanted) outputs.push_back(program.outputs[c]);
  program.outputs = std::move(outputs);
  Channels read;
  for (const ir::Instruction& instruction : without_dead_code(program).code) {
    if (instruction.op == ir::Op::input) read.insert(static_cast<int>(instruction.imm));
  }
  return read;
}

/// Follows channels, not nodes: an alpha that passes by a filter must not keep that filter's colour in use.
Group group_of(const ir::Graph& graph, NodeId root) {
  std::map<NodeId, Channels, std::greater<>> wanted;  // Readers first.
  for (int c = 0; c < count(graph[root].channels); ++c) wanted[root].insert(c);
  Group group;
  for (const auto& [id, channels] : wanted) {
    const auto* map = graph.as<ir::Map>(id);
    (map != nullptr ? group.maps : group.sources).insert(id);
    if (map == nullptr) continue;
    const Channels read = channels_read(map->program, channels);
    int next = 0;
    for (const NodeId input : graph[id].inputs) {
      for (int c = 0; c < count(graph[input].channels); ++c) {
        if (read.contains(next++)) wanted[input].insert(c);
      }
    }
  }
  return group;
}

/// Stand-ins for the channels of a node outside the group. Only dead code reads them.
ir::Pixel unread(const ir::Node& node) {
  ir::Pixel zeros;
  for (const ir::Channel& channel : node.channels)
    zeros.push_back(ir::Value::emit(ir::Op::constant, channel.kind, {}));
  return zeros;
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
    for (const NodeId input : graph[id].inputs) {
      const ir::Pixel pixel = pixels.contains(input) ? pixels[input] : unread(graph[input]);
      read.insert(read.end(), pixel.begin(), pixel.end());
    }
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
