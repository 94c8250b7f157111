// Joins outputs that one kernel can write, so that what they share is read and computed once.
#include <algorithm>
#include <functional>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// A kernel's planes all travel in its arguments.
constexpr int max_merged_channels = 32;

/// For each node, the latest Resample that it depends on, or -1. A kernel holds only one filter.
std::vector<NodeId> latest_filters(const ir::Graph& graph) {
  std::vector<NodeId> latest;
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    NodeId filter = graph.as<ir::Resample>(id) != nullptr ? id : -1;
    for (const NodeId input : graph[id].inputs) filter = std::max(filter, latest[input]);
    latest.push_back(filter);
  }
  return latest;
}

}  // namespace

void merge_outputs(ir::Graph& graph) {
  const std::vector<NodeId> filters = latest_filters(graph);
  struct Group {
    std::vector<NodeId> nodes;
    int channels = 0;
  };
  std::vector<Group> groups;
  for (const ir::Output& output : graph.outputs) {
    const ir::Node& node = graph[output.node];
    const auto holds = [&](const Group& group) { return std::ranges::count(group.nodes, output.node) != 0; };
    const auto suits = [&](const Group& group) {
      const NodeId other = group.nodes.front();
      return graph[other].layers == 1 && node.layers == 1 && graph[other].width.is(node.width) &&
             graph[other].height.is(node.height) && filters[other] == filters[output.node] &&
             group.channels + count(node.channels) <= max_merged_channels;
    };
    if (std::ranges::any_of(groups, holds)) continue;
    const auto found = std::ranges::find_if(groups, suits);
    Group& group = found != groups.end() ? *found : groups.emplace_back();
    group.nodes.push_back(output.node);
    group.channels += count(node.channels);
  }

  for (const Group& group : groups) {
    if (group.nodes.size() == 1) continue;
    const ir::Node& first = graph[group.nodes.front()];
    const NodeId merged = graph.map(group.nodes, first.width, first.height, std::identity());
    const std::vector<ir::Origin> origins = graph.origins(group.nodes);
    for (ir::Output& output : graph.outputs) {
      const auto start = std::ranges::find(origins, output.node, &ir::Origin::node);
      if (start == origins.end()) continue;
      output.first_channel += static_cast<int>(start - origins.begin());
      output.node = merged;
    }
  }
}

}  // namespace pf::plan
