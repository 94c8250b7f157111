// Moves a crop into the windows before it, which then need no temporary and make nothing in vain.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"
#include "plan/positions.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Value;

/// The nodes from `last` back to the first of a window along each axis, if nothing else reads any of them.
/// `last` may be its tail.
std::vector<NodeId> resize_ending_at(const ir::Graph& graph, const std::vector<int>& readers, NodeId last) {
  const auto window_at = [&](NodeId id) {
    const auto* axis = graph.as<ir::Resample>(id);
    return axis != nullptr && axis->window && readers[id] == 1 ? axis : nullptr;
  };
  std::vector<NodeId> chain{last};
  if (const auto* tail = graph.as<ir::Map>(last)) {
    const bool is_pointwise = !contains(tail->program, Op::load) && !uses_position(tail->program);
    if (!is_pointwise || readers[last] != 1 || graph[last].inputs.size() != 1) return {};
    chain.push_back(last = graph[last].inputs[0]);
  }
  if (window_at(last) == nullptr) return {};
  chain.push_back(graph[last].inputs[0]);
  if (const std::vector<NodeId>& before = graph[chain.back()].inputs;
      !before.empty() && window_at(before[0]) != nullptr && window_at(before[0])->rounding)
    chain.push_back(before[0]);
  const auto* first = window_at(chain.back());
  return first != nullptr && first->axis != window_at(last)->axis ? chain : std::vector<NodeId>{};
}

/// Where a Map reads that input, if that is one place.
std::optional<Shift> only_shift(const ir::Graph& graph, NodeId map, NodeId input) {
  const std::vector<ir::Origin> origins = graph.origins(graph[map].inputs);
  const ir::Program& program = graph.as<ir::Map>(map)->program;
  const ir::Instruction* first = nullptr;
  for (const ir::Instruction& read : program.code) {
    if ((read.op != Op::input && read.op != Op::load) || origins[read.imm].node != input) continue;
    if (first == nullptr) first = &read;
    if (read.op == Op::input || read.operands != first->operands) return std::nullopt;
  }
  return first != nullptr ? shift_of(graph.host(), program, *first) : std::nullopt;
}

void crop(ir::Graph& graph, const std::vector<NodeId>& resize, NodeId map, const Shift& shift) {
  for (auto id = resize.rbegin(); id != resize.rend(); ++id) {
    ir::Node& node = graph.nodes[*id];
    node.width = graph[node.inputs[0]].width;
    node.height = graph[node.inputs[0]].height;
    auto* const axis = std::get_if<ir::Resample>(&node.work);
    if (axis == nullptr || !axis->window) continue;
    const bool is_across = axis->axis == ir::Axis::x;
    (is_across ? node.width : node.height) = axis->window->size =
        is_across ? graph[map].width : graph[map].height;
    axis->window->program = rewrite(graph.host(), axis->window->program, [&](const Value& v, ir::Id) {
      return v.op() == Op::x ? std::optional(v + Value(is_across ? shift.x : shift.y, ir::Kind::i32))
                             : std::nullopt;
    });
  }
  const std::vector<ir::Origin> origins = graph.origins(graph[map].inputs);
  ir::Program& program = std::get<ir::Map>(graph.nodes[map].work).program;
  program = rewrite(graph.host(), program, [&](const Value& v, ir::Id) {
    const bool is_cropped = v.op() == Op::load && origins[v.imm()].node == resize.front();
    return is_cropped ? std::optional(Value::emit(Op::input, v.kind(), {}, v.imm())) : std::nullopt;
  });
}

}  // namespace

void crop_windows(ir::Graph& graph) {
  bool has_freed_tail = false;
  const std::vector<int> readers = graph.reader_counts();
  for (NodeId map = 0; map < count(graph.nodes); ++map) {
    if (graph.as<ir::Map>(map) == nullptr) continue;
    for (const NodeId input : graph[map].inputs) {
      const std::vector<NodeId> resize = resize_ending_at(graph, readers, input);
      if (const auto shift = resize.empty() ? std::nullopt : only_shift(graph, map, input)) {
        crop(graph, resize, map, *shift);
        has_freed_tail |= graph.as<ir::Map>(input) != nullptr;
      }
    }
  }
  if (has_freed_tail) graph = fuse_maps(graph);
}

}  // namespace pf::plan
