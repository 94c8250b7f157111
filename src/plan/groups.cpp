// Groups nodes into kernels of the shape Map, y filter, x filter, Map.
#include "plan/groups.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/positions.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// A head that costs no more than this is never worth a temporary.
constexpr int cheap_head = 40;
/// Nor is one that costs this much, ahead of a filter whose tiles overlap little.
constexpr int moderate_head = 160;
/// The most rows that a filter can have under way and still run its head about once a pixel.
constexpr int small_filter = 16;
constexpr int most_taps_beside_prologue = 500;

/// Beside a filter, a Map runs for halos too, and for lanes that hold no pixel.
bool suits_filter(const ir::Map& map) { return !contains(map.program, ir::Op::loop); }

Taps taps_of(const ir::Graph& graph, std::optional<NodeId> id) {
  if (!id) return {};
  const ir::Resample& resample = *graph.as<ir::Resample>(*id);
  if (resample.window) return {.window = Window{.program = {}, .normalize = resample.window->normalize}};
  return {.count = count(resample.taps),
          .step = resample.step,
          .border = resample.border,
          .skips_zeros = resample.skips_zeros};
}

class Grouper {
 public:
  Grouper(const ir::Graph& graph, const Options& options)
      : graph_(graph), options_(options), readers_(graph.nodes.size()), stored_(graph.nodes.size()) {
    for (const ir::Node& node : graph.nodes) {
      for (const NodeId input : node.inputs) ++readers_[input];
    }
    for (const ir::Output& output : graph.outputs) stored_[output.node] = true;
  }

  std::vector<Group> run() && {
    std::vector<Group> groups;
    for (NodeId id = count(graph_.nodes) - 1; id >= 0; --id) {
      if (graph_.as<ir::Pick>(id) != nullptr) stored_[graph_[id].inputs[0]] = true;
      if (!stored_[id]) continue;
      if (graph_.as<ir::Choice>(id) != nullptr) {
        for (const NodeId alternative : graph_[id].inputs) stored_[alternative] = true;
        store_sources_of(id);
      }
      if (const auto* table = graph_.as<ir::Table>(id); table != nullptr && table->is_on_device()) {
        groups.push_back({.source = id, .result = id});
        store_sources_of(id);
      }
      const bool is_reduce = graph_.as<ir::Reduce>(id) != nullptr;
      if (graph_.as<ir::Map>(id) == nullptr && graph_.as<ir::Resample>(id) == nullptr && !is_reduce) continue;
      const Group& group = groups.emplace_back(is_reduce ? reduction_at(id) : group_ending_at(id));
      const std::array members{group.head, group.y, group.x, group.rounding, group.tail, std::optional(id)};
      for (const std::optional<NodeId> member : members) {
        if (!member) continue;
        store_sources_of(*member);
        for (const NodeId input : graph_[*member].inputs) {
          // A tail that also reads the head's pixels finds them only in memory.
          if (std::ranges::count(members, input) == 0 || (member == group.tail && input == group.head))
            stored_[input] = true;
        }
      }
    }
    std::ranges::reverse(groups);
    return groups;
  }

 private:
  void store_sources_of(NodeId id) {
    for (const int source : graph_.sources_behind(graph_[id])) stored_[graph_.sources[source].node] = true;
  }

  [[nodiscard]] Group reduction_at(NodeId id) const {
    const NodeId values = graph_[id].inputs[0];
    const bool is_head = graph_.as<ir::Map>(values) != nullptr && !filter_before(values);
    return {.head = is_head ? std::optional(values) : std::nullopt, .source = values, .result = id};
  }

  /// A kernel with a prologue has its numbers in its arguments, which have no room for so many taps.
  [[nodiscard]] bool has_room_for(const ir::Map& map, int taps) const {
    return taps <= most_taps_beside_prologue ||
           graph_.host().device_numbers_behind(uniforms_of(map.program)).empty();
  }

  /// Whether the node is a Resample that can disappear into its one reader.
  [[nodiscard]] bool is_private_resample(NodeId id) const {
    return graph_.as<ir::Resample>(id) != nullptr && readers_[id] == 1 && !stored_[id];
  }

  /// The filter that a Map could be the tail of: the widest of those that it reads only in place.
  [[nodiscard]] std::optional<NodeId> filter_before(NodeId id) const {
    const auto* map = graph_.as<ir::Map>(id);
    if (map == nullptr || !suits_filter(*map)) return std::nullopt;
    const std::vector<ir::Origin> origins = graph_.origins(graph_[id].inputs);
    std::optional<NodeId> best;
    for (const NodeId input : graph_[id].inputs) {
      const auto loads_it = [&](const ir::Instruction& i) {
        return i.op == ir::Op::load && origins[i.imm].node == input;
      };
      if (!is_private_resample(input) || std::ranges::any_of(map->program.code, loads_it)) continue;
      if (!has_room_for(*map, 2 * count(graph_.as<ir::Resample>(input)->taps))) continue;
      if (!best || graph_[input].channels.size() > graph_[*best].channels.size()) best = input;
    }
    return best;
  }

  [[nodiscard]] bool can_pair(const Group& group, NodeId y) const {
    if (!group.x || !is_private_resample(y) || graph_.as<ir::Resample>(y)->axis != ir::Axis::y) return false;
    Group both = group;
    both.y = y;
    const Filter filter = filter_of(graph_, both);
    return filter.x.window.has_value() == filter.y.window.has_value() && options_.fuses(filter);
  }

  /// Takes in the first axis of a filter in fixed point, if the group has its second and the back end wants
  /// both.
  void join_rounded(Group& group) const {
    if (!group.y || graph_.as<ir::Map>(group.source) == nullptr || graph_[group.source].inputs.empty())
      return;
    Group both = group;
    both.rounding = group.source;
    const NodeId across = both.x.emplace(graph_[group.source].inputs[0]);
    if (graph_.as<ir::Resample>(across) == nullptr || !graph_.as<ir::Resample>(across)->rounding) return;
    both.source = graph_[across].inputs[0];
    if (options_.fuses(filter_of(graph_, both))) group = both;
  }

  [[nodiscard]] bool can_be_head(NodeId id, const Filter& filter) const {
    // A Map between two filters goes with the first, where it runs once a pixel and needs no halo.
    const auto* map = graph_.as<ir::Map>(id);
    if (map == nullptr || !suits_filter(*map) || filter_before(id)) return false;
    if (!has_room_for(*map, filter.x.count + filter.y.count)) return false;
    const int instructions = cost(map->program);
    if (instructions <= cheap_head) return true;
    const std::optional<Stencil> stencil =
        graph_[id].channels.front().bits < 32 ? stencil_of(graph_, id) : std::nullopt;
    if (stencil && options_.fuses(stencil->filter))
      return false;  // It is quicker alone, and its temporary is small.
    if (readers_[id] > 1 || !options_.fuses(filter)) return false;
    return filter.y.window || filter.rounding ? instructions <= moderate_head
                                              : filter.y.count <= small_filter * std::int64_t{filter.y.step};
  }

  [[nodiscard]] Group group_ending_at(NodeId result) const {
    Group group{.source = result, .result = result};
    const std::optional<NodeId> before = filter_before(result);
    if (!before && graph_.as<ir::Map>(result) != nullptr) {
      group.head = result;
      return group;
    }
    if (before) group.tail = result;
    const NodeId last = before.value_or(result);
    (graph_.as<ir::Resample>(last)->axis == ir::Axis::x ? group.x : group.y) = last;
    group.source = graph_[last].inputs[0];
    join_rounded(group);
    if (!group.rounding && can_pair(group, group.source))
      group.y = std::exchange(group.source, graph_[group.source].inputs[0]);
    if (can_be_head(group.source, filter_of(graph_, group))) group.head = group.source;
    return group;
  }

  const ir::Graph& graph_;
  const Options& options_;
  std::vector<int> readers_;
  std::vector<bool> stored_;  // Whether a node's pixels go to memory.
};

}  // namespace

std::vector<Group> find_groups(const ir::Graph& graph, const Options& options) {
  return Grouper(graph, options).run();
}

Filter filter_of(const ir::Graph& graph, const Group& group) {
  const std::vector<ir::Channel>& channels = graph[group.last_filter().value_or(group.result)].channels;
  Filter filter{count(channels), taps_of(graph, group.y), taps_of(graph, group.x), channels.front().kind};
  const auto is_flat = [&](std::optional<NodeId> axis) {
    if (!axis) return true;
    const ir::Resample& resample = *graph.as<ir::Resample>(*axis);
    return !resample.window &&
           std::ranges::all_of(resample.taps, [](const ir::Scalar& tap) { return tap.is(1); });
  };
  const bool has_unit_taps = filter.kind == ir::Kind::i32 && is_flat(group.x) && is_flat(group.y);
  filter.only_adds = has_unit_taps && filter.x.step == 1 && filter.y.step == 1;
  if (group.rounding) {
    const bool clamps = rounding_of(graph, group).clamps;
    filter.rounding = {.clamps = clamps, .weight_bytes = clamps ? 3 : (has_unit_taps ? 1 : 2)};
  }
  return filter;
}

const ir::Rounding& rounding_of(const ir::Graph& graph, const Group& group) {
  return graph.as<ir::Resample>(group.x.value())->rounding.value();
}

}  // namespace pf::plan
