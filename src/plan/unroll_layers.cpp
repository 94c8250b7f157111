// A few interleaved layers are quickest as one wide pixel: its samples are loaded together, share their
// positions and weights, and need no planes in between.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Pixel;
using ir::Value;

/// Of one Map. A longer one takes long to compile, and hardly waits for memory.
constexpr int max_unrolled_cost = 3000;

bool is_interleaved(const ir::Storage& storage) { return storage.layers > 1 && !storage.planar; }

bool can_unroll(const ir::Graph& graph, const ir::Node& node, const Options& options) {
  if (node.layers == 1) return true;
  if (std::holds_alternative<ir::Reduce>(node.work)) return false;
  if (node.layers * count(node.channels) > options.max_port_samples) return false;
  if (const auto* map = std::get_if<ir::Map>(&node.work))
    return node.layers * cost(map->program) <= max_unrolled_cost && !contains(map->program, Op::loop);
  // A filter in fixed point has been chosen for the channels that it has.
  return !std::holds_alternative<ir::Resample>(node.work) ||
         (node.channels.front().kind == ir::Kind::f32 && graph[node.inputs[0]].layers == node.layers);
}

bool suits_unrolling(const ir::Graph& graph, const Options& options) {
  bool gains = false;
  for (const ir::Output& output : graph.outputs) {
    if (graph[output.node].layers != output.storage.layers) return false;
    gains = gains || is_interleaved(output.storage);
  }
  for (NodeId id = 0; const ir::Node& node : graph.nodes) {
    if (!can_unroll(graph, node, options) || graph.has_layers_on_device(id++)) return false;
    if (const auto* input = std::get_if<ir::Input>(&node.work))
      gains = gains || is_interleaved(input->storage);
  }
  return gains;
}

void unroll(ir::Storage& storage) { storage.samples *= std::exchange(storage.layers, 1); }

/// `node` is a copy of that one of the old graph, with new inputs. Its channels go layer by layer.
ir::Program unrolled_map(const ir::Graph& graph, const ir::Node& node, const ir::Graph& old_graph,
                         NodeId old) {
  std::vector<std::pair<int, int>> places;  // For each old channel, where its first layer is, and the step.
  for (int first = 0; const NodeId id : old_graph[old].inputs) {
    const int channels = count(old_graph[id].channels);
    for (int c = 0; c < channels; ++c)
      places.emplace_back(first + c, old_graph[id].layers > 1 ? channels : 0);
    first += channels * old_graph[id].layers;
  }
  return trace(graph.host(), graph.channels_of(node.inputs), [&](const Pixel&) {
    Pixel all;
    for (int layer = 0; layer < node.layers; ++layer) {
      const auto of_layer = [&](const ir::Instruction& it, const Pixel& operands) -> std::optional<Value> {
        if (it.op == Op::uniform)
          return Value(graph.host().at(static_cast<int>(it.imm)).layer(layer), it.kind);
        if (it.op != Op::input && it.op != Op::load) return std::nullopt;
        return Value::emit(it.op, it.kind, operands, places[it.imm].first + layer * places[it.imm].second);
      };
      std::ranges::copy(replay(std::get<ir::Map>(node.work).program, of_layer), std::back_inserter(all));
    }
    return all;
  });
}

ir::Program unrolled_pick(const ir::Graph& graph, const ir::Node& node, bool has_layers) {
  return trace(graph.host(), graph.channels_of(node.inputs), [&](const Pixel& all) {
    Pixel picked;
    for (const std::ptrdiff_t layer : std::get<ir::Pick>(node.work).layers) {
      std::copy_n(all.begin() + (has_layers ? layer : 0) * count(node.channels), node.channels.size(),
                  std::back_inserter(picked));
    }
    return picked;
  });
}

}  // namespace

ir::Graph unroll_layers(ir::Graph graph, const Options& options) {
  if (!suits_unrolling(graph, options)) return graph;
  std::vector<bool> shared;
  ir::Graph unrolled = graph.rebuilt([&](ir::Graph& next, ir::Node node, NodeId old) {
    shared.push_back(!std::holds_alternative<ir::Pick>(node.work));
    if (auto* input = std::get_if<ir::Input>(&node.work)) {
      unroll(input->storage);
    } else if (auto* map = std::get_if<ir::Map>(&node.work)) {
      map->program = unrolled_map(next, node, graph, old);
    } else if (auto* axis = std::get_if<ir::Resample>(&node.work)) {
      const std::vector<ir::Scalar> fill = std::exchange(axis->fill, {});
      for (int i = 0; i < node.layers * count(fill); ++i)
        axis->fill.push_back(fill[i % count(fill)].layer(i / count(fill)));
    } else if (!shared.back()) {
      node.work = ir::Map{unrolled_pick(next, node, graph[graph[old].inputs[0]].layers > 1)};
    }
    for (int layer = 1; layer < node.layers; ++layer)
      std::ranges::copy(graph[old].channels, std::back_inserter(node.channels));
    return next.add(std::move(node));
  });
  for (ir::Output& output : unrolled.outputs) unroll(output.storage);
  return fuse_maps(unrolled, shared);
}

}  // namespace pf::plan
