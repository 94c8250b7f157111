// Adds nodes to a graph, working out their sizes and channels.
#include "ir/graph.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::ir {

int Graph::layers_of(const Node& node) const {
  if (const auto* input = std::get_if<Input>(&node.work)) return input->storage.layers;
  if (const auto* pick = std::get_if<Pick>(&node.work)) return count(pick->layers);
  int layers = 1;
  if (const auto* resample = std::get_if<Resample>(&node.work)) {
    layers = nodes[node.inputs[0]].layers;
    for (const Scalar& value : resample->fill) layers = std::max(layers, value.layers());
  } else if (const auto* map = std::get_if<Map>(&node.work)) {
    const std::vector<Origin> sources = origins(node.inputs);
    for (const auto& [op, kind, operands, imm] : map->program.code) {
      if (op == Op::input || op == Op::load) layers = std::max(layers, nodes[sources[imm].node].layers);
      if (op == Op::uniform) layers = std::max(layers, host_->at(static_cast<int>(imm)).layers());
    }
  }
  return layers;
}

NodeId Graph::add(Node node) {
  if (const auto* pick = std::get_if<Pick>(&node.work)) {
    for (NodeId id = 0; id < count(nodes); ++id) {
      const auto* other = as<Pick>(id);
      if (other != nullptr && other->layers == pick->layers && nodes[id].inputs == node.inputs) return id;
    }
  }
  node.layers = layers_of(node);
  nodes.push_back(std::move(node));
  return count(nodes) - 1;
}

std::vector<Channel> Graph::channels_of(const std::vector<NodeId>& ids) const {
  std::vector<Channel> all;
  for (const NodeId id : ids) all.insert(all.end(), nodes[id].channels.begin(), nodes[id].channels.end());
  return all;
}

std::vector<Origin> Graph::origins(const std::vector<NodeId>& ids) const {
  std::vector<Origin> all;
  for (const NodeId id : ids) {
    for (int c = 0; c < count(nodes[id].channels); ++c) all.push_back({id, c});
  }
  return all;
}

NodeId Graph::input(int index, Storage storage, const Scalar& width, const Scalar& height, int first_plane) {
  const std::vector<Channel> raw(storage.channels(), {Kind::i32, 8 * storage.sample_bytes / storage.words()});
  return add({Input{index, storage, first_plane}, {}, width, height, raw});
}

NodeId Graph::table(Table table, const std::vector<Channel>& channels, const Scalar& width,
                    const Scalar& height) {
  return add({std::move(table), {}, width, height, channels});
}

NodeId Graph::map(const std::vector<NodeId>& inputs, const Scalar& width, const Scalar& height,
                  const PixelFunction& function, int sparsity) {
  int bits = 8;
  Program program = trace(*host_, channels_of(inputs), [&](const Pixel& pixel) {
    Pixel outputs = function(pixel);
    for (const Value& v : outputs) {
      while (bits < 32 && (v.kind() != Kind::i32 || !v.range().within(0, (1 << bits) - 1))) bits *= 2;
    }
    return outputs;
  });
  std::vector<Channel> made;
  for (const Id id : program.outputs) made.push_back({program.code[id].kind, bits});
  return add({Map{std::move(program), sparsity}, inputs, width, height, made});
}

NodeId Graph::map(NodeId input, const PixelFunction& function) {
  return map({input}, nodes[input].width, nodes[input].height, function);
}

NodeId Graph::resample(NodeId input, Resample resample) {
  const Node& source = nodes[input];
  Scalar width = source.width;
  Scalar height = source.height;
  Scalar& side = resample.axis == Axis::x ? width : height;
  if (resample.step > 1) side = ceil(side / resample.step);
  if (resample.window) side = resample.window->size;
  return add({std::move(resample),
              {input},
              width,
              height,
              std::vector<Channel>(source.channels.size(), {source.channels.front().kind})});
}

NodeId Graph::resample(NodeId input, Axis axis, Window window, const std::vector<NodeId>& tables,
                       const PixelFunction& taps) {
  window.program = trace(*host_, channels_of(tables), taps);
  const NodeId id = resample(input, {.axis = axis, .window = std::move(window)});
  nodes[id].inputs.insert(nodes[id].inputs.end(), tables.begin(), tables.end());
  return id;
}

NodeId Graph::round(NodeId across, const Rounding& rounding, bool is_one_filter) {
  if (is_one_filter) std::get<Resample>(nodes[across].work).rounding = rounding;
  return map(across, [&](Pixel sums) {
    const Value bias(rounding.bias, Kind::i32);
    const Value shift(rounding.shift, Kind::i32);
    for (Value& sum : sums) {
      sum = shift_right_by(sum + bias, shift);
      if (rounding.clamps) sum = min(max(sum, 0), 255);
    }
    return sums;
  });
}

NodeId Graph::pick(NodeId input, std::vector<int> layers) {
  if (nodes[input].layers == 1) return input;
  if (const auto* earlier = as<Pick>(input)) {
    for (int& layer : layers) layer = earlier->layers[layer];
    input = nodes[input].inputs[0];
  }
  const Node& source = nodes[input];
  return add({Pick{std::move(layers)}, {input}, source.width, source.height, source.channels});
}

std::vector<int> Graph::reader_counts() const {
  std::vector<int> readers(nodes.size());
  for (const Node& node : nodes) {
    for (const NodeId input : node.inputs) ++readers[input];
  }
  for (const Output& output : outputs) ++readers[output.node];
  return readers;
}

Graph Graph::rebuilt(const std::function<NodeId(Graph&, Node, NodeId)>& add) const {
  Graph graph(*host_);
  std::vector<NodeId> moved;
  for (Node node : nodes) {
    for (NodeId& input : node.inputs) input = moved[input];
    moved.push_back(add(graph, std::move(node), count(moved)));
  }
  graph.outputs = outputs;
  for (Output& output : graph.outputs) output.node = moved[output.node];
  return graph;
}

}  // namespace pf::ir
