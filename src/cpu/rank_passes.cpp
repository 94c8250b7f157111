// Finds the values that are equal but for a shift, chooses those that are worth keeping, and orders the
// steps.
#include "cpu/rank_passes.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <set>
#include <tuple>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using ir::Op;

/// Steps are ordered by recursion, and pixel code may chain any number of comparisons.
constexpr int max_depth = 256;
/// What each use of a kept value costs, in comparisons: its load, and its share of the store.
constexpr int kept_cost = 3;
constexpr int max_counted_work = 1000;

/// A node at some distance: from the corner of a box to the corner of the node's own.
struct Shifted {
  int node = 0, x = 0, y = 0;

  friend auto operator<=>(const Shifted&, const Shifted&) = default;
};

/// One of the kernel's inputs, or the least or the greatest of two nodes. It treats all samples alike.
struct RankNode {
  plan::Port port;
  int width = 1, height = 1;  ///< Of the box of source pixels that it depends on.
  Op op = Op::input;
  std::array<Shifted, 2> operands{};
  int depth = 0;
  int work = 0;  ///< The comparisons that it takes, if none is shared.
};

/// A sample of a node, from the corner of the kernel's taps.
struct RankValue {
  Shifted place;
  int sample = 0;
};

/// A program's values as nodes, which come after their operands.
struct RankNetwork {
  explicit RankNetwork(const plan::Kernel& kernel)
      : program(kernel.filter ? kernel.tail : kernel.head), taps(kernel.filter.value_or(plan::Filter{})) {
    std::vector<RankValue> samples;
    for (const plan::Port& port : kernel.inputs) {
      for (int s = 0; s < port.samples; ++s)
        samples.push_back({{count(nodes), taps.x.anchor(), taps.y.anchor()}, s});
      nodes.push_back({{.sample_bytes = port.sample_bytes, .samples = port.samples}});
    }
    for (const auto& [op, kind, operands, imm] : program.code) {
      std::optional<RankValue> value;
      if (op == Op::input || op == Op::neighbor) {
        Shifted& place = value.emplace(samples[imm]).place;
        place.x += op == Op::neighbor ? static_cast<int>(program.code[operands[0]].imm) : 0;
        place.y += op == Op::neighbor ? static_cast<int>(program.code[operands[1]].imm) : 0;
      } else if (op == Op::min || op == Op::max) {
        value = compare(op, values[operands[0]], values[operands[1]]);
      }
      values.push_back(value);
    }
  }

  std::optional<RankValue> compare(Op op, const std::optional<RankValue>& a,
                                   const std::optional<RankValue>& b) {
    if (!a || !b || a->sample != b->sample) return std::nullopt;
    const Shifted corner{0, std::min(a->place.x, b->place.x), std::min(a->place.y, b->place.y)};
    RankNode node{.port = nodes[a->place.node].port, .op = op, .operands = {a->place, b->place}, .work = 1};
    std::ranges::sort(node.operands);
    for (auto& [id, x, y] : node.operands) {
      const RankNode& operand = nodes[id];
      if (operand.port.sample_bytes != 1 || operand.port.samples != node.port.samples ||
          operand.depth == max_depth)
        return std::nullopt;
      x -= corner.x;
      y -= corner.y;
      node.width = std::max(node.width, x + operand.width);
      node.height = std::max(node.height, y + operand.height);
      node.depth = std::max(node.depth, operand.depth + 1);
      node.work = std::min(node.work + operand.work, max_counted_work);
    }
    const auto [entry, is_new] = known.try_emplace({op, node.operands}, count(nodes));
    if (is_new) nodes.push_back(node);
    return RankValue{{entry->second, corner.x, corner.y}, a->sample};
  }

  const ir::Program& program;
  plan::Filter taps;
  std::vector<RankNode> nodes;
  std::vector<std::optional<RankValue>> values;  ///< For each instruction.
  std::map<std::pair<Op, std::array<Shifted, 2>>, int> known;
};

class RankScheduler {
 public:
  explicit RankScheduler(const plan::Kernel& kernel)
      : kernel_(kernel),
        network_(kernel),
        nodes_(network_.nodes),
        uses_(nodes_.size()),
        rings_(nodes_.size(), unused) {
    for (int port = 0; port < count(kernel.inputs); ++port) add_ring(port);
  }

  StencilPasses run() && {
    const std::vector<Shifted> outputs = whole_outputs();
    const std::vector<bool> is_root = outputs.empty() ? find_roots() : std::vector<bool>();
    for (int port = 0; port < count(outputs); ++port) use(outputs[port], {INT_MAX, port, 0});
    for (int id = 0; id < count(is_root); ++id) {
      if (const auto& value = network_.values[id]; is_root[id] && value) add_ring(value->place.node);
    }
    for (const auto& [key, kept] : choose_kept()) {
      const RankNode& first = nodes_[kept.front()];
      StencilPasses::Pass pass{first.port.pixel_bytes(), first.width, first.height};
      std::vector<Shifted> results;
      for (const int id : kept) {
        pass.rings.push_back(rings_[id]);
        results.push_back({id});
      }
      add_pass(std::move(pass), results);
    }
    for (int port = 0; port < count(outputs); ++port) {
      add_pass({.pixel_bytes = kernel_.outputs[port].pixel_bytes(),
                .width = network_.taps.x.count,
                .height = network_.taps.y.count,
                .port = port},
               {outputs[port]});
    }
    if (outputs.empty()) result_.rest = rest_of(is_root);
    return std::move(result_);
  }

 private:
  /// Kept nodes with one box and one size of pixel share a pass. A larger box has a larger key.
  using PassKey = std::array<int, 3>;

  void add_ring(int node) {
    if (rings_[node] != unused) return;
    rings_[node] = count(result_.rings);
    result_.rings.push_back({nodes_[node].port.pixel_bytes()});
  }

  void use(Shifted place, const PassKey& pass) { uses_[place.node].insert({pass, place.x, place.y}); }

  /// For each output port, the node whose pixels it gets. Empty unless all have one.
  [[nodiscard]] std::vector<Shifted> whole_outputs() const {
    std::vector<Shifted> places;
    for (auto id = network_.program.outputs.begin(); const plan::Port& port : kernel_.outputs) {
      for (int s = 0; s < port.samples; ++s) {
        const std::optional<RankValue>& value = network_.values[*id++];
        if (!value || value->sample != s) return {};
        const plan::Port& own = nodes_[value->place.node].port;
        if (s == 0) places.push_back(value->place);
        if (value->place != places.back() || own.samples != port.samples ||
            own.sample_bytes != port.sample_bytes)
          return {};
      }
    }
    return places;
  }

  /// For each instruction, whether the rest of the program takes it.
  [[nodiscard]] std::vector<bool> find_roots() const {
    std::vector<bool> is_root(network_.values.size());
    for (const ir::Id id : network_.program.outputs) is_root[id] = true;
    for (int id = 0; id < count(is_root); ++id) {
      if (network_.values[id]) continue;
      for (const ir::Id operand : network_.program.code[id].operands) is_root[operand] = true;
    }
    return is_root;
  }

  /// Readers go first, so that a node knows how often it would be computed if it were not kept.
  std::map<PassKey, std::vector<int>> choose_kept() {
    std::map<PassKey, std::vector<int>> kept;
    for (int id = count(nodes_) - 1; id >= count(kernel_.inputs); --id) {
      const RankNode& node = nodes_[id];
      const PassKey key{node.width + node.height, node.width, node.port.samples};
      // Beside others of its pass, a node costs little more than its store.
      const int uses = count(uses_[id]);
      if ((uses - 1) * node.work > kept_cost * uses || (uses > 1 && kept.contains(key))) add_ring(id);
      if (rings_[id] != unused) {
        kept[key].insert(kept[key].begin(), id);
        uses_[id] = {{key, 0, 0}};
      }
      for (const auto& [pass, x, y] : uses_[id]) {
        for (const Shifted& operand : node.operands) use({operand.node, x + operand.x, y + operand.y}, pass);
      }
    }
    return kept;
  }

  /// For a reader whose box is so high.
  StencilPasses::Row row_of(Shifted place, int height) {
    const StencilPasses::Row row{rings_[place.node], height - nodes_[place.node].height - place.y};
    result_.rings[row.ring].rows = std::max(result_.rings[row.ring].rows, row.age + 1);
    return row;
  }

  void add_pass(StencilPasses::Pass pass, const std::vector<Shifted>& results) {
    std::map<Shifted, int> made;
    for (int place = 0; const Shifted& result : results) {
      const int value = add_steps(pass, count(results), made, result);
      pass.steps.push_back({.kind = RankStep::Kind::store, .a = value, .place = place++});
    }
    result_.passes.push_back(std::move(pass));
  }

  /// Returns the step that makes the value.
  int add_steps(StencilPasses::Pass& pass, int stores, std::map<Shifted, int>& made, Shifted place) {
    if (const auto found = made.find(place); found != made.end()) return found->second;
    const RankNode& node = nodes_[place.node];
    if (rings_[place.node] != unused && std::ranges::count(pass.rings, rings_[place.node]) == 0) {
      const StencilPasses::Row row = row_of(place, pass.height);
      const auto index = static_cast<int>(std::ranges::find(pass.loads, row) - pass.loads.begin());
      if (index == count(pass.loads)) pass.loads.push_back(row);
      pass.steps.push_back({.place = stores + index, .offset = place.x * pass.pixel_bytes});
    } else {
      std::array<int, 2> values{};
      std::ranges::transform(node.operands, values.begin(), [&](const Shifted& operand) {
        return add_steps(pass, stores, made, {operand.node, place.x + operand.x, place.y + operand.y});
      });
      pass.steps.push_back(
          {node.op == Op::min ? RankStep::Kind::min : RankStep::Kind::max, values[0], values[1]});
    }
    return made[place] = count(pass.steps) - 1;
  }

  StencilPasses::Stage rest_of(const std::vector<bool>& is_root) {
    StencilPasses::Stage rest{{{}, network_.program.code, network_.program.outputs}};
    std::map<Shifted, int> first_samples;
    for (int id = 0; id < count(is_root); ++id) {
      const std::optional<RankValue>& value = network_.values[id];
      if (!value || !is_root[id]) continue;
      ir::Instruction& instruction = rest.program.code[id];
      const auto [entry, is_new] = first_samples.try_emplace(value->place, count(rest.program.inputs));
      if (is_new) {
        const plan::Port& port = rest.ports.emplace_back(nodes_[value->place.node].port);
        rest.rows.emplace_back(row_of(value->place, network_.taps.y.count),
                               value->place.x * port.pixel_bytes());
        rest.program.inputs.insert(rest.program.inputs.end(), port.samples,
                                   {instruction.kind, 8 * port.sample_bytes});
      }
      instruction = {
          Op::input, instruction.kind, {}, static_cast<std::uint32_t>(entry->second + value->sample)};
    }
    rest.program = without_dead_code(rest.program);
    return rest;
  }

  const plan::Kernel& kernel_;
  RankNetwork network_;
  const std::vector<RankNode>& nodes_;
  std::vector<std::set<std::tuple<PassKey, int, int>>>
      uses_;                // For each node: a pass, and a place in its box.
  std::vector<int> rings_;  // For each node, if it is kept.
  StencilPasses result_;
};

}  // namespace

StencilPasses rank_passes(const plan::Kernel& kernel) { return RankScheduler(kernel).run(); }

bool only_ranks_bytes(const plan::Kernel& kernel) {
  const RankNetwork network(kernel);
  return network.nodes.size() > kernel.inputs.size() &&
         std::ranges::all_of(network.values, &std::optional<RankValue>::has_value);
}

}  // namespace pf::cpu
