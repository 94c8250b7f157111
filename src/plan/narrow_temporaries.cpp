// Moves a division by full scale from the end of a Map to its readers, so that what lies between is 8 or 16
// bits.
#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Pixel;
using ir::Value;

/// By a narrowed node's id: the full scale of each channel.
using Scales = std::map<NodeId, std::vector<int>>;

/// Of a node that is in `graph`, or about to be.
ir::Program widening_its_reads(const ir::Graph& graph, const ir::Node& node, const Scales& scales) {
  const std::vector<ir::Origin> origins = graph.origins(node.inputs);
  const auto widen = [&](const ir::Instruction& read, const Pixel& position) -> std::optional<Value> {
    if ((read.op != Op::input && read.op != Op::load) || !scales.contains(origins[read.imm].node))
      return std::nullopt;
    const auto [source, channel] = origins[read.imm];
    return unorm(Value::emit(read.op, ir::Kind::i32, position, read.imm), scales.at(source)[channel]);
  };
  return trace(graph.host(), graph.channels_of(node.inputs),
               [&](const Pixel&) { return replay(std::get<ir::Map>(node.work).program, widen); });
}

NodeId add_map(ir::Graph& graph, const ir::Node& node, Scales& scales) {
  const ir::Program program = simplify(graph.host(), widening_its_reads(graph, node, scales));
  std::vector<int> own;
  const auto codes_if_all_are = [&](const Pixel&) {
    Pixel pixel = replay(program, [](const auto&, const auto&) { return std::nullopt; });
    if (!std::ranges::all_of(pixel, [](const Value& v) { return code_under(v).has_value(); })) return pixel;
    for (Value& v : pixel) {
      own.push_back(static_cast<int>(v.imm()));
      v = code_under(v).value_or(v);
    }
    return pixel;
  };
  const NodeId id = graph.map(node.inputs, node.width, node.height, codes_if_all_are,
                              std::get<ir::Map>(node.work).sparsity);
  if (!own.empty()) scales[id] = own;
  return id;
}

}  // namespace

ir::Graph narrow_temporaries(const ir::Graph& graph) {
  Scales scales;
  return graph.rebuilt([&](ir::Graph& narrowed, ir::Node node, NodeId /*old*/) {
    if (std::holds_alternative<ir::Map>(node.work)) return add_map(narrowed, node, scales);
    if (std::holds_alternative<ir::Pick>(node.work)) {
      const NodeId source = node.inputs[0];
      node.channels = narrowed[source].channels;
      const NodeId id = narrowed.add(std::move(node));
      if (scales.contains(source)) scales[id] = scales.at(source);
      return id;
    }
    if (!node.inputs.empty() && scales.contains(node.inputs[0])) {
      node.inputs[0] = narrowed.map(node.inputs[0], [&](Pixel codes) {
        std::ranges::transform(codes, scales.at(node.inputs[0]), codes.begin(), ir::unorm);
        return codes;
      });
    }
    return narrowed.add(std::move(node));
  });
}

}  // namespace pf::plan
