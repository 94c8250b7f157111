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
  Program program = trace(*host_, channels_of(inputs), function);
  std::vector<Channel> made;
  for (const Id id : program.outputs) made.push_back({program.code[id].kind});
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
  return add({std::move(resample), {input}, width, height, source.channels});
}

NodeId Graph::resample(NodeId input, Axis axis, Window window, const std::vector<NodeId>& tables,
                       const PixelFunction& taps) {
  window.program = trace(*host_, channels_of(tables), taps);
  const NodeId id = resample(input, {.axis = axis, .window = std::move(window)});
  nodes[id].inputs.insert(nodes[id].inputs.end(), tables.begin(), tables.end());
  return id;
}

}  // namespace pf::ir
