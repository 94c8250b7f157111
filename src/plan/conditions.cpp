// An op's `when` is a select on a boolean uniform. Where the op is more than a little arithmetic, its Map
// becomes two, each without the select. Both keep their quick loops, and each image takes only one.
#include <algorithm>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Value;

/// Fewer instructions than this hide behind memory.
constexpr int worth_a_kernel = 60;
/// One upon another. Each doubles the kernels.
constexpr int max_splits = 3;

bool is_read(const ir::Instruction& instruction) {
  return instruction.op == Op::input || instruction.op == Op::load;
}

ir::Program& program_of(ir::Node& map) { return std::get<ir::Map>(map.work).program; }

/// The Map for images whose condition in that slot is `truth`, with only the inputs that it still reads.
ir::Node assuming(const ir::Graph& graph, ir::Node map, std::uint32_t slot, bool truth) {
  ir::Program& program = program_of(map);
  program = rewrite(graph.host(), program, [&](const Value& v, ir::Id) {
    return v.op() == Op::uniform && v.imm() == slot ? std::optional(ir::boolean(truth)) : std::nullopt;
  });
  // Loops whose results nothing reads would be kept for their report on their steps.
  const ir::Program silent = trace(graph.host(), program.inputs, [&](const ir::Pixel&) {
    return replay(program, [](const ir::Instruction& it, const ir::Pixel&) {
      return it.op == Op::overrun ? std::optional<Value>(0) : std::nullopt;
    });
  });
  if (!contains(silent, Op::loop)) program = silent;
  const std::vector<ir::Origin> before = graph.origins(map.inputs);
  std::erase_if(map.inputs, [&](NodeId input) {
    return std::ranges::none_of(program.code,
                                [&](const auto& it) { return is_read(it) && before[it.imm].node == input; });
  });
  const std::vector<ir::Origin> after = graph.origins(map.inputs);
  for (ir::Instruction& read : program.code) {
    if (is_read(read)) read.imm = std::ranges::find(after, before[read.imm]) - after.begin();
  }
  program.inputs = graph.channels_of(map.inputs);
  return map;
}

/// In instructions. Anything that is read counts as much as a kernel, and so does a loop.
int weight_of(const ir::Graph& graph, ir::Node map) {
  const ir::Program& program = program_of(map);
  const auto is_heavy = [](const ir::Instruction& it) { return it.op == Op::load || it.op == Op::loop; };
  const auto heavy =
      std::ranges::count_if(program.code, is_heavy) + count(map.inputs) + count(graph.sources_behind(map));
  return cost(program) + worth_a_kernel * static_cast<int>(heavy);
}

NodeId add_split(ir::Graph& graph, ir::Node map, int splits) {
  std::optional<std::uint32_t> best;
  int most = worth_a_kernel - 1;
  for (const ir::Instruction& instruction : program_of(map).code) {
    if (!is_condition(instruction) || splits == 0) continue;
    const int saved = weight_of(graph, map) - weight_of(graph, assuming(graph, map, instruction.imm, false));
    if (saved > most) std::tie(best, most) = std::pair(instruction.imm, saved);
  }
  if (!best) {
    program_of(map) = rewrite(graph.host(), program_of(map), [](const Value& v, ir::Id) {
      const bool is_boolean = v.op() == Op::uniform && v.kind() == ir::Kind::boolean;
      return is_boolean ? std::optional(Value(v.scalar(), ir::Kind::i32) < 0) : std::nullopt;
    });
    return graph.add(std::move(map));
  }
  ir::Node taken = assuming(graph, map, *best, true);
  // One of several ops that exclude each other adds only its own kernel.
  const int left = std::ranges::any_of(program_of(taken).code, is_condition) ? splits - 1 : splits;
  const NodeId with = add_split(graph, std::move(taken), left);
  map.inputs = {with, add_split(graph, assuming(graph, map, *best, false), left)};
  map.work = ir::Choice{graph.host().at(static_cast<int>(*best))};
  return graph.add(std::move(map));
}

}  // namespace

bool is_condition(const ir::Instruction& instruction) {
  return instruction.op == Op::uniform && instruction.kind == ir::Kind::boolean;
}

ir::Graph split_by_conditions(const ir::Graph& graph) {
  return graph.rebuilt([&](ir::Graph& next, ir::Node node, NodeId old) {
    const auto* map = graph.as<ir::Map>(old);
    if (map == nullptr || std::ranges::none_of(map->program.code, is_condition))
      return next.add(std::move(node));
    return add_split(next, std::move(node), max_splits);
  });
}

std::vector<std::optional<ir::Scalar>> conditions_of(const ir::Graph& graph) {
  using Facts = std::set<std::pair<int, bool>>;  // The slots of conditions, and whether each holds.
  std::vector<std::optional<Facts>> needs(graph.nodes.size());
  const auto is_needed = [&](NodeId id, const Facts& facts) {
    if (!needs[id]) needs[id] = facts;
    std::erase_if(*needs[id], [&](const auto& fact) { return !facts.contains(fact); });
  };
  for (const ir::Output& output : graph.outputs) is_needed(output.node, {});
  std::vector<std::optional<ir::Scalar>> conditions(graph.nodes.size());
  for (NodeId id = count(graph.nodes) - 1; id >= 0; --id) {
    const std::optional<Facts>& own = needs[id];
    if (!own) continue;
    const auto* choice = graph.as<ir::Choice>(id);
    for (int i = 0; i < count(graph[id].inputs); ++i) {
      Facts facts = *own;
      if (choice != nullptr) facts.emplace(graph.host().slot_of(choice->condition), i == 0);
      is_needed(graph[id].inputs[i], facts);
    }
    for (const int source : graph.sources_behind(graph[id])) is_needed(graph.sources[source].node, *own);
    for (const auto& [slot, holds] : *own) {
      const auto comes_later = [&](int source) { return graph.sources[source].node >= id; };
      if (std::ranges::any_of(graph.sources_behind({&slot, 1}), comes_later)) continue;
      const ir::Scalar fact = holds ? graph.host().at(slot) : graph.host().at(slot) + 1;  // True is -1.
      conditions[id] = conditions[id] ? *conditions[id] * fact : fact;
    }
  }
  return conditions;
}

}  // namespace pf::plan
