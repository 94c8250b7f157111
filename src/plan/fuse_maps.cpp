// Fusion: after it, a Map reads only nodes that are in memory, or a filter.
#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/flow.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Pixel;
using ir::Value;

/// A Map with all the Maps that are inlined into it, and the other nodes that feed those.
struct Fusion {
  /// Each has only the code for the channels that the group needs, and 0 in the others.
  std::map<NodeId, ir::Program> maps;
  std::set<NodeId> sources;
};

ir::Program only_outputs(ir::Program program, const std::set<int>& wanted) {
  for (int c = 0; c < count(program.outputs); ++c) {
    if (wanted.contains(c)) continue;
    program.code.push_back({.kind = program.code[program.outputs[c]].kind});
    program.outputs[c] = count(program.code) - 1;
  }
  return without_dead_code(program);
}

/// Follows channels, not nodes: an alpha that passes by a filter must not keep that filter's colour in use.
Fusion fusion_of(const ir::Graph& graph, const std::vector<bool>& shared, NodeId root) {
  std::map<NodeId, std::set<int>, std::greater<>> wanted;  // Readers first.
  for (int c = 0; c < count(graph[root].channels); ++c) wanted[root].insert(c);
  Fusion group;
  for (const auto& [id, channels] : wanted) {
    const auto* map = graph.as<ir::Map>(id);
    if (map == nullptr || (shared[id] && id != root)) {
      group.sources.insert(id);
      continue;
    }
    const std::vector<ir::Origin> origins = graph.origins(graph[id].inputs);
    for (const ir::Instruction& read : (group.maps[id] = only_outputs(map->program, channels)).code) {
      if (read.op == Op::input || read.op == Op::load)
        wanted[origins[read.imm].node].insert(origins[read.imm].channel);
    }
  }
  return group;
}

/// Traces a group. A Map that is loaded from is traced again at each position that is asked for.
class Inliner {
 public:
  Inliner(const ir::Graph& graph, const Fusion& group, const Pixel& channels) : graph_(graph), group_(group) {
    auto next = channels.begin();
    for (const NodeId id : group.sources) {
      sources_[id].assign(next, next + count(graph[id].channels));
      next += count(graph[id].channels);
    }
  }

  /// Without a position, at the pixel being made.
  struct Position {
    Value x, y;
  };
  using Site = std::optional<Position>;

  const Pixel& pixel_of(NodeId node, const Site& site) {
    // Chains of Maps may be too long to recurse along, so those at this site go in graph order.
    std::set<NodeId> missing;
    for (std::vector<NodeId> pending{node}; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      if (!group_.maps.contains(id) || is_traced(id, site) || !missing.insert(id).second) continue;
      const std::vector<ir::Origin> origins = graph_.origins(graph_[id].inputs);
      for (const ir::Instruction& instruction : group_.maps.at(id).code) {
        if (instruction.op == Op::input) pending.push_back(origins[instruction.imm].node);
      }
    }
    for (const NodeId id : missing) traced_.insert_or_assign(key(id, site), trace_map(id, site));
    return traced_.at(key(node, site));
  }

 private:
  using Key = std::tuple<NodeId, ir::Id, ir::Id>;

  static Key key(NodeId id, const Site& site) {
    return {id, site ? site->x.id() : -1, site ? site->y.id() : -1};
  }

  /// What was traced inside a block is lost at its end.
  [[nodiscard]] bool is_traced(NodeId id, const Site& site) const {
    const auto entry = traced_.find(key(id, site));
    return entry != traced_.end() && std::ranges::all_of(entry->second, ir::in_scope);
  }

  Value read(ir::Origin origin, const Site& site) {
    if (!sources_.contains(origin.node)) return pixel_of(origin.node, site)[origin.channel];
    const Value channel = sources_[origin.node][origin.channel];
    return site ? load(channel, site->x, site->y) : channel;
  }

  Pixel trace_map(NodeId id, const Site& site) {
    const std::vector<ir::Origin> origins = graph_.origins(graph_[id].inputs);
    return replay(group_.maps.at(id),
                  [&](const ir::Instruction& instruction, const Pixel& operands) -> std::optional<Value> {
                    if (instruction.op == Op::input) return read(origins[instruction.imm], site);
                    if (instruction.op == Op::load)
                      return read(origins[instruction.imm], Position{operands[0], operands[1]});
                    if (site && instruction.op == Op::x) return site->x;
                    if (site && instruction.op == Op::y) return site->y;
                    return std::nullopt;
                  });
  }

  const ir::Graph& graph_;
  const Fusion& group_;
  std::map<NodeId, Pixel> sources_;
  std::map<Key, Pixel> traced_;
};

}  // namespace

ir::Graph fuse_maps(const ir::Graph& graph, const std::vector<bool>& shared) {
  // The nodes that remain: the outputs, and whatever a remaining node reads once it is fused.
  std::vector<bool> kept(graph.nodes.size());
  std::map<NodeId, Fusion> groups;
  for (const ir::Output& output : graph.outputs) kept[output.node] = true;
  const auto keep_sources = [&](const std::vector<int>& sources) {
    for (const int source : sources) kept[graph.sources[source].node] = true;
  };
  for (NodeId id = count(graph.nodes) - 1; id >= 0; --id) {
    if (!kept[id]) continue;
    if (graph.as<ir::Map>(id) != nullptr) {
      for (const NodeId source : (groups[id] = fusion_of(graph, shared, id)).sources) kept[source] = true;
      for (const auto& [member, program] : groups[id].maps)
        keep_sources(graph.sources_behind(uniforms_of(program)));
    } else {
      keep_sources(graph.sources_behind(graph[id]));
      for (const NodeId input : graph[id].inputs) kept[input] = true;
    }
  }

  ir::Graph fused(graph.host());
  std::vector<NodeId> moved(graph.nodes.size(), -1);
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    if (!kept[id]) continue;
    ir::Node node = graph[id];
    const auto* map = graph.as<ir::Map>(id);
    if (map != nullptr) node.inputs.assign(groups[id].sources.begin(), groups[id].sources.end());
    for (NodeId& input : node.inputs) input = moved[input];
    const auto inline_group = [&](const Pixel& channels) -> Pixel {
      return Inliner(graph, groups[id], channels).pixel_of(id, std::nullopt);
    };
    moved[id] = map != nullptr ? fused.map(node.inputs, node.width, node.height, inline_group, map->sparsity)
                               : fused.add(std::move(node));
    // Once a program is lowered, its ranges may be harder to tell.
    if (graph[id].channels.front().bits < fused[moved[id]].channels.front().bits)
      fused.nodes[moved[id]].channels = graph[id].channels;
  }
  fused.outputs = graph.outputs;
  for (ir::Output& output : fused.outputs) output.node = moved[output.node];
  for (const auto [node, channel] : graph.sources)
    fused.sources.push_back({node >= 0 ? moved[node] : -1, channel});
  return fused;
}

}  // namespace pf::plan
