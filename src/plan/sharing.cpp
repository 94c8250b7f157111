// The cost model: which Maps are computed once and kept in memory, instead of again for each reader.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/blocks.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

// What a temporary costs for a pixel, in instructions: its kernel, writing and reading back each
// channel, and each load of a channel.
constexpr double kernel_cost = 120;
constexpr double channel_cost = 60;
constexpr double load_cost = 4;
/// Inlining recurses through loads.
constexpr int max_load_depth = 32;
/// For one pixel of a reader. Back ends run a few loads around a pixel far quicker than a product of two
/// such.
constexpr double max_inlined_loads = 32;
/// More kernels than this that read one node need not be told apart.
constexpr std::size_t max_kernels = 8;

/// A Map that reads so many Picks is kept. Each is a port, and ports travel in a kernel's arguments.
constexpr std::size_t many_picks = 24;

/// So is one with so many conditions, as each of its kernels would repeat all that follows.
constexpr std::size_t many_conditions = 4;

/// How a Map reads one of its inputs.
struct Use {
  bool in_place = false;
  double loads = 0;  ///< At how many positions, for each of its own pixels.
};

std::map<NodeId, Use> uses_of(const ir::Graph& graph, NodeId id) {
  const std::vector<ir::Origin> origins = graph.origins(graph[id].inputs);
  std::map<NodeId, Use> uses;
  const ir::Program& program = graph.as<ir::Map>(id)->program;
  const std::vector<double> runs = typical_runs(program);
  std::set<std::pair<NodeId, std::vector<ir::Id>>> positions;
  for (ir::Id i = 0; i < count(program.code); ++i) {
    const auto& [op, kind, operands, imm] = program.code[i];
    if (op == ir::Op::input) uses[origins[imm].node].in_place = true;
    if (op == ir::Op::load && positions.emplace(origins[imm].node, operands).second)
      uses[origins[imm].node].loads += runs[i];
  }
  return uses;
}

struct Reuse {
  double evaluations = 0;
  bool is_loaded = false;
  bool is_moved =
      false;  ///< Whether it, or a Map that is made of it in place, is loaded at a position or two.
};

/// How often each of a node's pixels would be computed if its readers inlined it: once in each kernel
/// that reads it in place, and once for each position at which it is loaded.
std::vector<Reuse> find_reuses(const ir::Graph& graph) {
  std::vector<std::set<NodeId>> kernels(graph.nodes.size());
  std::vector<Reuse> reuses(graph.nodes.size());
  for (const ir::Output& output : graph.outputs) kernels[output.node].insert(output.node);
  const auto add_sources_of = [&](NodeId id) {
    for (const int source : graph.sources_behind(graph[id])) {
      if (const NodeId node = graph.sources[source].node; node >= 0) kernels[node].insert(node);
    }
  };
  for (NodeId id = count(graph.nodes) - 1; id >= 0; --id) {
    auto& [evaluations, is_loaded, is_moved] = reuses[id];
    is_loaded = evaluations > 0;
    if (is_loaded) is_moved = evaluations <= 2;
    evaluations += count(kernels[id]);
    if (evaluations == 0) continue;
    add_sources_of(id);
    const auto* map = graph.as<ir::Map>(id);
    if (map == nullptr) {
      for (const NodeId input : graph[id].inputs) kernels[input].insert(id);
      continue;
    }
    if (is_loaded || kernels[id].size() > max_kernels) kernels[id] = {id};
    for (const auto& [input, use] : uses_of(graph, id)) {
      if (use.in_place) kernels[input].insert(kernels[id].begin(), kernels[id].end());
      reuses[input].is_moved |= is_moved && use.in_place;
      reuses[input].evaluations += use.loads / map->sparsity;
    }
  }
  return reuses;
}

/// For each node, whether it, or anything that is made from it, is one of several inputs of a node.
std::vector<bool> are_read_with_others(const ir::Graph& graph) {
  std::vector<bool> meets(graph.nodes.size());
  for (NodeId id = count(graph.nodes) - 1; id >= 0; --id) {
    for (const NodeId input : graph[id].inputs)
      meets[input] = meets[input] || meets[id] || graph[id].inputs.size() > 1;
  }
  return meets;
}

/// For each node, whether a Map that only chooses among its inputs reads it.
std::vector<bool> are_chosen(const ir::Graph& graph) {
  constexpr int most_in_a_choice = 12;
  std::vector<bool> are_read(graph.nodes.size());
  for (const ir::Node& node : graph.nodes) {
    const auto* map = std::get_if<ir::Map>(&node.work);
    if (map == nullptr || cost(map->program) > most_in_a_choice ||
        std::ranges::none_of(map->program.code, is_condition))
      continue;
    for (const NodeId input : node.inputs) are_read[input] = true;
  }
  return are_read;
}

}  // namespace

std::vector<bool> are_read_once(const ir::Graph& graph) {
  std::vector<bool> once;
  for (const Reuse& reuse : find_reuses(graph)) once.push_back(reuse.evaluations <= 1);
  return once;
}

std::vector<bool> choose_shared(const ir::Graph& graph) {
  const std::vector<Reuse> reuses = find_reuses(graph);
  std::vector<bool> shared(graph.nodes.size());
  // Of a Map with all that is inlined into it; 0 for what is in memory.
  std::vector<double> costs(graph.nodes.size());
  std::vector<int> depths(graph.nodes.size());
  std::vector<bool> loops(graph.nodes.size());
  std::vector<std::set<std::uint32_t>> conditions(graph.nodes.size());
  std::vector<std::set<NodeId>> picks(graph.nodes.size());
  const std::vector<bool> meets_others = are_read_with_others(graph);
  const std::vector<bool> are_chosen_from = are_chosen(graph);
  for (NodeId id = 0; id < count(graph.nodes); ++id) {
    const auto* map = graph.as<ir::Map>(id);
    if (graph.as<ir::Pick>(id) != nullptr) picks[id] = {id};
    if (map == nullptr) continue;
    double total = cost(map->program);
    double in_place = 0;  // Inputs that are read in place mostly share their own inputs.
    double loads = 0;
    int depth = 0;
    bool has_loop = contains(map->program, ir::Op::loop);
    for (const ir::Instruction& instruction : map->program.code) {
      if (is_condition(instruction)) conditions[id].insert(instruction.imm);
    }
    for (const auto& [input, use] : uses_of(graph, id)) {
      conditions[id].insert(conditions[input].begin(), conditions[input].end());
      total += use.loads * costs[input];
      loads = std::max(loads, use.loads);
      if (use.in_place) in_place = std::max(in_place, costs[input]);
      depth = std::max(depth, depths[input] + (use.loads > 0 ? 1 : 0));
      has_loop = has_loop || loops[input];
      picks[id].insert(picks[input].begin(), picks[input].end());
    }
    total += in_place;
    const auto [evaluations, is_loaded, is_moved] = reuses[id];
    const double temporary =
        kernel_cost + count(graph[id].channels) * (channel_cost + load_cost * evaluations);
    shared[id] = (evaluations - 1) * total > temporary || depth > max_load_depth ||
                 (std::min(evaluations, loads) > 2 && evaluations * loads > max_inlined_loads) ||
                 (has_loop && (is_loaded || evaluations > 1));
    if (!conditions[id].empty() && evaluations > 2) shared[id] = true;
    if (conditions[id].size() >= many_conditions && !are_chosen_from[id]) shared[id] = true;
    // Its bytes go to memory, and not the filter's sums.
    const bool is_tail =
        graph[id].inputs.size() == 1 && graph.as<ir::Resample>(graph[id].inputs[0]) != nullptr;
    if (is_moved && is_tail && graph[id].channels.front().bits == 8) shared[id] = true;
    // What is made of a Reduce is a small table, whose entries are each looked up many times.
    const auto is_reduce = [&](NodeId input) { return graph.as<ir::Reduce>(input) != nullptr; };
    if (is_loaded && std::ranges::any_of(graph[id].inputs, is_reduce)) shared[id] = true;
    if (picks[id].size() >= many_picks && (is_loaded || meets_others[id])) shared[id] = true;
    if (shared[id]) picks[id].clear();
    loops[id] = has_loop && !shared[id];
    if (shared[id]) conditions[id].clear();
    costs[id] = shared[id] ? 0 : total;
    depths[id] = shared[id] ? 0 : depth;
  }
  return shared;
}

}  // namespace pf::plan
