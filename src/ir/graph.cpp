// Adds nodes to a graph, working out their sizes and channels.
#include "ir/graph.hpp"

#include <utility>

#include "base/arithmetic.hpp"

namespace pf::ir {

NodeId Graph::add(Node node) {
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
  const std::vector<Channel> raw(storage.samples, {Kind::i32, 8 * storage.sample_bytes});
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
