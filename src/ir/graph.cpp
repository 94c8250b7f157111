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
  if (std::holds_alternative<Reduce>(node.work) || std::holds_alternative<Choice>(node.work)) {
    layers = nodes[node.inputs[0]].layers;
  } else if (const auto* resample = std::get_if<Resample>(&node.work)) {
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
  node.width.require_on_host();
  node.height.require_on_host();
  if (const auto* table = std::get_if<Table>(&node.work); table != nullptr && !table->taps)
    std::ranges::for_each(table->arguments, &Scalar::require_on_host);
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

NodeId Graph::reduce(NodeId input, const Reduce& reduce) {
  const int rows = count(nodes[input].channels) * reduce.tiles_down;
  return add({reduce, {input}, reduce.words() * reduce.tiles_across, rows, {{Kind::i32}}});
}

Scalar Graph::read(Origin origin, int x, int y, SampleType type) {
  if (sources.empty() || sources.back() != origin) sources.push_back(origin);
  return host_->add({SampleRead{count(sources) - 1, x, y, type}, nodes[origin.node].layers});
}

std::vector<int> Graph::sources_behind(std::span<const int> slots) const {
  std::vector<int> indices;
  for (const int slot : host_->device_numbers_behind(slots)) {
    if (const auto* read = std::get_if<SampleRead>(&host_->device_number(slot)->origin))
      indices.push_back(read->source);
  }
  return indices;
}

std::vector<int> Graph::sources_behind(const Node& node) const {
  if (sources.empty()) return {};
  std::vector<int> slots;
  const auto add_slot = [&](const Scalar& number) {
    if (number.is_on_device()) slots.push_back(host_->slot_of(number));
  };
  if (const auto* map = std::get_if<Map>(&node.work)) slots = uniforms_of(map->program);
  if (const auto* table = std::get_if<Table>(&node.work)) std::ranges::for_each(table->arguments, add_slot);
  if (const auto* choice = std::get_if<Choice>(&node.work)) add_slot(choice->condition);
  if (const auto* axis = std::get_if<Resample>(&node.work)) {
    if (axis->window) slots = uniforms_of(axis->window->program);
    std::ranges::for_each(axis->taps, add_slot);
    std::ranges::for_each(axis->fill, add_slot);
  }
  return sources_behind(slots);
}

bool Graph::has_layers_on_device(NodeId id) const {
  const auto is_such = [](const Scalar& number) { return number.is_on_device() && number.layers() > 1; };
  if (nodes[id].layers > 1 && std::ranges::count(sources, id, &Origin::node) != 0) return true;
  if (const auto* axis = as<Resample>(id)) {
    return std::ranges::any_of(axis->fill, is_such) || std::ranges::any_of(axis->taps, is_such) ||
           (axis->window && std::ranges::any_of(uniforms_of(axis->window->program),
                                                [&](int slot) { return is_such(host_->at(slot)); }));
  }
  const auto* map = as<Map>(id);
  return map != nullptr &&
         std::ranges::any_of(uniforms_of(map->program), [&](int slot) { return is_such(host_->at(slot)); });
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
  graph.sources = sources;
  std::vector<NodeId> moved;
  for (Node node : nodes) {
    for (NodeId& input : node.inputs) input = moved[input];
    moved.push_back(add(graph, std::move(node), count(moved)));
  }
  graph.outputs = outputs;
  for (Output& output : graph.outputs) output.node = moved[output.node];
  for (Origin& source : graph.sources) source.node = source.node >= 0 ? moved[source.node] : -1;
  return graph;
}

}  // namespace pf::ir
