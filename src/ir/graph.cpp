// Adds nodes to a graph, working out their sizes and channels.
#include "ir/graph.hpp"

#include <utility>

#include "base/arithmetic.hpp"

namespace pf::ir {

NodeId Graph::add(Node node) {
  nodes.push_back(std::move(node));
  return count(nodes) - 1;
}

NodeId Graph::input(int index, Storage storage, const Scalar& width, const Scalar& height) {
  const std::vector<Channel> raw(storage.samples, {Kind::i32, 8 * storage.sample_bytes});
  return add({Input{index, storage}, {}, width, height, raw});
}

NodeId Graph::map(const std::vector<NodeId>& inputs, const Scalar& width, const Scalar& height,
                  const PixelFunction& function) {
  std::vector<Channel> read;
  for (const NodeId id : inputs)
    read.insert(read.end(), nodes[id].channels.begin(), nodes[id].channels.end());
  Program program = trace(*host_, read, function);
  std::vector<Channel> made;
  for (const Id id : program.outputs) made.push_back({program.code[id].kind});
  return add({Map{std::move(program)}, inputs, width, height, made});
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
  return add({std::move(resample), {input}, width, height, source.channels});
}

}  // namespace pf::ir
