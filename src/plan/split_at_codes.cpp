// Cuts a Map between two filters where its values are codes, so that those go to memory and not floats.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Id;
using ir::NodeId;
using ir::Op;

/// The code that a value is only scaled and shifted from.
std::optional<Id> code_behind(const ir::Program& program, Id id) {
  const auto& [op, kind, operands, imm] = program.code[id];
  if (op == Op::round_code || op == Op::quantize) return id;
  const auto is_number = [&](Id operand) {
    return program.code[operand].op == Op::constant || program.code[operand].op == Op::uniform;
  };
  const bool is_cheap =
      op == Op::to_float || op == Op::unorm || op == Op::add || op == Op::sub || op == Op::mul;
  if (!is_cheap || !std::all_of(operands.begin() + 1, operands.end(), is_number)) return std::nullopt;
  return code_behind(program, operands[0]);
}

/// Adds the node as a Map that yields its codes and one that does the rest, if it is such a tail of a filter.
NodeId add_split(ir::Graph& graph, const ir::Node& node) {
  ir::Node rest = node;
  auto* const map = std::get_if<ir::Map>(&rest.work);
  const auto is_filter = [&](NodeId input) { return graph.as<ir::Resample>(input) != nullptr; };
  if (map == nullptr || map->program.code[map->program.outputs[0]].kind != ir::Kind::f32 ||
      std::ranges::none_of(rest.inputs, is_filter) ||
      std::ranges::any_of(map->program.code, ir::is_control, &ir::Instruction::op))
    return graph.add(node);
  ir::Program codes = map->program;
  for (int c = 0; c < count(codes.outputs); ++c) {
    const std::optional<Id> code = code_behind(codes, codes.outputs[c]);
    if (!code) return graph.add(node);
    codes.outputs[c] = *code;
    map->program.code[*code] = {Op::input, ir::Kind::i32, {}, static_cast<std::uint32_t>(c)};
  }
  const auto yield_codes = [&](const ir::Pixel&) {
    return replay(codes, [](const auto&, const auto&) { return std::nullopt; });
  };
  rest.inputs = {graph.map(rest.inputs, rest.width, rest.height, yield_codes, map->sparsity)};
  map->program.inputs = graph[rest.inputs[0]].channels;
  map->program = without_dead_code(map->program);
  return graph.add(std::move(rest));
}

}  // namespace

std::vector<bool> feeds_only_a_filter(const ir::Graph& graph) {
  const std::vector<int> readers = graph.reader_counts();
  std::vector<bool> feeds(graph.nodes.size());
  for (const ir::Node& node : graph.nodes) {
    if (std::holds_alternative<ir::Resample>(node.work)) feeds[node.inputs[0]] = readers[node.inputs[0]] == 1;
  }
  for (const ir::Output& output : graph.outputs) feeds[output.node] = false;
  return feeds;
}

ir::Graph split_at_codes(const ir::Graph& graph) {
  const std::vector<bool> feeds_filter = feeds_only_a_filter(graph);
  return graph.rebuilt([&](ir::Graph& narrowed, ir::Node node, NodeId old) {
    return feeds_filter[old] ? add_split(narrowed, node) : narrowed.add(std::move(node));
  });
}

}  // namespace pf::plan
