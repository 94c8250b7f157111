// Finds a program's blocks, and removes what they make needless.
#include "ir/blocks.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::ir {
namespace {

/// What a loop is taken to run, unless it plainly runs fewer.
constexpr int typical_rounds = 64;
/// So that the costs of the deepest nests still fit an int.
constexpr double max_runs = 1 << 16;

/// The program of just these instructions, in this order.
Program arranged(const Program& program, const std::vector<Id>& order) {
  Program kept{.inputs = program.inputs, .code = {}, .outputs = program.outputs};
  std::vector<Id> moved(program.code.size());
  for (const Id id : order) {
    moved[id] = count(kept.code);
    for (Id& operand : kept.code.emplace_back(program.code[id]).operands) operand = moved[operand];
  }
  for (Id& id : kept.outputs) id = moved[id];
  return kept;
}

/// What the outputs and the reports need. A variable needs its assignments, and a block its ways out.
std::vector<bool> find_live(const Program& program, const Blocks& blocks) {
  std::vector<Id> pending = program.outputs;
  std::vector<std::vector<Id>> effects(program.code.size());
  for (Id id = 0; id < count(program.code); ++id) {
    const Op op = program.code[id].op;
    if (op == Op::overrun) pending.push_back(id);
    if (op == Op::assign || op == Op::leave || op == Op::end)
      effects[program.code[id].operands[0]].push_back(id);
  }
  std::vector<bool> live(program.code.size());
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (id == top_level || live[id]) continue;
    live[id] = true;
    const Instruction& instruction = program.code[id];
    pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
    pending.insert(pending.end(), effects[id].begin(), effects[id].end());
    if (!is_leaf(instruction.op)) pending.push_back(blocks.parent[id]);
  }
  return live;
}

/// What each variable holds, where that is known. Changes can be taken back, so a block copies nothing.
class Contents {
 public:
  static constexpr Id unknown = -1;

  explicit Contents(const Program& program) : values_(program.code.size(), unknown) {}

  [[nodiscard]] Id operator[](Id variable) const { return values_[variable]; }
  void set(Id variable, Id value) { undo_.emplace_back(variable, std::exchange(values_[variable], value)); }
  void forget(const std::set<Id>& variables) {
    for (const Id variable : variables) set(variable, unknown);
  }

  void save() { saved_.push_back(undo_.size()); }
  void restore() {
    for (; undo_.size() > saved_.back(); undo_.pop_back()) values_[undo_.back().first] = undo_.back().second;
    saved_.pop_back();
  }

 private:
  std::vector<Id> values_;
  std::vector<std::pair<Id, Id>> undo_;  // A variable, and what it held before.
  std::vector<std::size_t> saved_;
};

/// Points the users of each `read` at the variable's value, where only one value can reach it.
void forward_reads(Program& program) {
  const Blocks blocks(program);
  std::map<Id, std::set<Id>> assigned;  // The variables that a block may change.
  for (Id id = 0; id < count(program.code); ++id) {
    if (program.code[id].op != Op::assign) continue;
    for (Id block = blocks.parent[id]; block != top_level; block = blocks.parent[block])
      assigned[block].insert(program.code[id].operands[0]);
  }

  Contents known(program);
  std::vector<Id> same(program.code.size());
  std::iota(same.begin(), same.end(), 0);
  for (Id id = 0; id < count(program.code); ++id) {
    auto& [op, kind, operands, imm] = program.code[id];
    for (Id& operand : operands) operand = same[operand];
    if (op == Op::variable) known.set(id, operands[0]);
    if (op == Op::assign) known.set(operands[0], operands[1]);
    if (op == Op::read) {
      if (known[operands[0]] == Contents::unknown) known.set(operands[0], id);
      same[id] = known[operands[0]];
    }
    if (opens_block(op)) known.save();
    if (op == Op::loop) known.forget(assigned[id]);
    if (op == Op::end) {
      known.restore();
      known.forget(assigned[operands[0]]);
    }
  }
  for (Id& id : program.outputs) id = same[id];
}

/// Drops the code that is never reached, the jumps that go nowhere, and the blocks that always run through.
Program without_idle_jumps(Program program) {
  const Blocks blocks(program);
  std::vector<Instruction>& code = program.code;
  const auto always = [&](Id id) { return code[id].op == Op::constant && code[id].imm != 0; };
  const auto never = [&](Id id) {
    const bool is_count = code[id].kind == Kind::i32;
    return code[id].op == Op::constant &&
           (is_count ? std::bit_cast<std::int32_t>(code[id].imm) <= 0 : !always(id));
  };

  std::vector<Id> order;
  std::set<Id> left;
  for (Id id = 0; id < count(code); ++id) {
    auto& [op, kind, operands, imm] = code[id];
    const Id block = blocks.parent[id];
    if (opens_block(op) && never(operands[0])) {
      id = blocks.end[id];
    } else if (op == Op::leave && always(operands[1]) && code[block].op == Op::branch) {
      const Id target = operands[0];
      if (target != block) left.insert(target);
      if (target != block && order.back() == block) {  // if (c) break;
        operands[1] = code[block].operands[0];
        order.back() = id;
        id = blocks.end[block];
      } else {
        if (target != block) order.push_back(id);
        id = blocks.end[block] - 1;
      }
    } else if ((op != Op::leave && op != Op::overrun) || !never(operands.back())) {
      order.push_back(id);
      if (op == Op::leave) left.insert(operands[0]);
      if (op == Op::leave && always(operands[1])) id = blocks.end[block] - 1;
    }
  }
  std::erase_if(order, [&](Id id) {
    const Id block = code[id].op == Op::end ? code[id].operands[0] : id;
    return code[block].op == Op::branch && always(code[block].operands[0]) && !left.contains(block);
  });
  return arranged(program, order);
}

}  // namespace

Blocks::Blocks(const Program& program) : parent(program.code.size()), end(program.code.size()) {
  Id open = top_level;
  for (Id id = 0; id < count(program.code); ++id) {
    parent[id] = open;
    if (opens_block(program.code[id].op)) open = id;
    if (program.code[id].op == Op::end) end[std::exchange(open, parent[open])] = id;
  }
}

std::vector<double> typical_runs(const Program& program) {
  const Blocks blocks(program);
  std::vector<double> runs;
  for (const Id block : blocks.parent) {
    double times = block == top_level ? 1 : runs[block];
    if (block != top_level && program.code[block].op == Op::loop) {
      const Instruction& rounds = program.code[program.code[block].operands[0]];
      const int most = rounds.op == Op::constant ? std::bit_cast<std::int32_t>(rounds.imm) : typical_rounds;
      times *= std::clamp(most, 1, typical_rounds);
    }
    runs.push_back(std::min(times, max_runs));
  }
  return runs;
}

Program without_dead_code(const Program& program) {
  const Blocks blocks(program);
  const std::vector<bool> live = find_live(program, blocks);
  std::vector<Id> order;
  std::vector<Id> held;  // A block at the top level, which goes after the leaves that are inside it.
  for (Id id = 0; id < count(program.code); ++id) {
    if (blocks.parent[id] == top_level) {
      order.insert(order.end(), held.begin(), held.end());
      held.clear();
    }
    if (live[id]) (is_leaf(program.code[id].op) ? order : held).push_back(id);
  }
  order.insert(order.end(), held.begin(), held.end());
  return arranged(program, order);
}

Program tidy(Program program) {
  program = without_dead_code(program);
  if (std::ranges::none_of(program.code, is_control, &Instruction::op)) return program;
  for (std::size_t size = 0; size != program.code.size();) {
    size = program.code.size();
    forward_reads(program);
    program = without_dead_code(without_idle_jumps(std::move(program)));
  }
  return program;
}

}  // namespace pf::ir
