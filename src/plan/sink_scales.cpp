// Moves a division by full scale from before a filter to after it. The filter then adds whole codes,
// which is exact for taps like 1 4 6 4 1, and the division meets the store's multiplication and cancels.
#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// The full scale of each channel, if the node is a Map that ends by dividing every one of them.
std::optional<std::vector<int>> scales_of(const ir::Graph& graph, NodeId id) {
  const auto* map = graph.as<ir::Map>(id);
  // `codes_of` copies the Map, and a loop must not run twice.
  if (map == nullptr || contains(map->program, ir::Op::loop)) return std::nullopt;
  std::vector<int> scales;
  for (const ir::Id output : map->program.outputs) {
    if (map->program.code[output].op != ir::Op::unorm) return std::nullopt;
    scales.push_back(static_cast<int>(map->program.code[output].imm));
  }
  return scales;
}

/// A node with the values of that Map before its divisions.
NodeId codes_of(ir::Graph& graph, NodeId id) {
  ir::Node node = graph[id];
  ir::Program& program = std::get<ir::Map>(node.work).program;
  for (ir::Id& output : program.outputs) output = program.code[output].operands[0];
  program = without_dead_code(program);
  return is_identity(program) && node.inputs.size() == 1 ? node.inputs[0] : graph.add(std::move(node));
}

/// `node` is a Resample of such a Map.
NodeId resample_codes(ir::Graph& graph, ir::Node node, const std::vector<int>& scales) {
  std::vector<ir::Scalar>& fill = std::get<ir::Resample>(node.work).fill;
  for (int c = 0; c < count(fill); ++c) fill[c] = fill[c] * scales[c];
  node.inputs[0] = codes_of(graph, node.inputs[0]);
  return graph.map(graph.add(std::move(node)), [&](ir::Pixel pixel) {
    std::ranges::transform(pixel, scales, pixel.begin(), ir::unorm);
    return pixel;
  });
}

}  // namespace

ir::Graph sink_scales(const ir::Graph& graph) {
  return graph.rebuilt([](ir::Graph& sunk, const ir::Node& node, NodeId /*old*/) {
    const bool is_filter = std::holds_alternative<ir::Resample>(node.work);
    const auto scales = is_filter ? scales_of(sunk, node.inputs[0]) : std::nullopt;
    return scales ? resample_codes(sunk, node, *scales) : sunk.add(node);
  });
}

}  // namespace pf::plan
