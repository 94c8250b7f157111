// Finds branches, by passing each select's condition up to the values that nothing else reads.
#include "cuda/codegen/branches.hpp"

#include <algorithm>
#include <span>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using ir::Id;

/// A shorter body costs less than its branch, which also keeps a thread's pixels from overlapping.
constexpr int shortest_body = 64;

constexpr Id unread = -2;
constexpr Id always = -1;

/// Twice a condition, plus 1 for its false side.
Id guard_of(const ir::Instruction& select, int operand) { return 2 * select.operands[0] + operand - 1; }

/// For each value, the guard without which nothing needs it.
std::vector<Id> find_guards(const ir::Program& program) {
  std::vector<Id> guards(program.code.size(), unread);
  for (const Id output : program.outputs) guards[output] = always;
  for (Id id = count(program.code) - 1; id >= 0; --id) {
    const ir::Instruction& instruction = program.code[id];
    if (is_control(instruction.op) || instruction.op == ir::Op::call) guards[id] = always;
    for (int i = 0; i < count(instruction.operands); ++i) {
      const bool starts_guard = guards[id] == always && instruction.op == ir::Op::select && i > 0;
      const Id guard = starts_guard ? guard_of(instruction, i) : guards[id];
      Id& known = guards[instruction.operands[i]];
      known = known == unread || known == guard ? guard : always;
    }
  }
  return guards;
}

/// A root is guarded for a reason: of a negative number or of 0, it takes a slow path. So does a division.
bool is_worth_skipping(const ir::Program& program, const std::vector<Id>& body) {
  return count(body) >= shortest_body || std::ranges::any_of(body, [&](Id id) {
           return program.code[id].op == ir::Op::sqrt || program.code[id].op == ir::Op::div;
         });
}

}  // namespace

std::multimap<Id, Branch> find_branches(const ir::Program& program) {
  const std::vector<Id> guards = find_guards(program);
  std::map<Id, Branch> by_guard;
  std::map<Id, Id> first_selects;
  for (Id id = 0; id < count(program.code); ++id) {
    const ir::Instruction& instruction = program.code[id];
    if (guards[id] >= 0 && !instruction.operands.empty()) by_guard[guards[id]].body.push_back(id);
    if (guards[id] != always || instruction.op != ir::Op::select) continue;
    for (const int side : {1, 2}) {
      const Id value = instruction.operands[side];
      const Id guard = guard_of(instruction, side);
      first_selects.try_emplace(guard, id);
      if (guards[value] == guard && !program.code[value].operands.empty())
        by_guard[guard].results.push_back(value);
    }
  }

  std::multimap<Id, Branch> branches;
  for (auto& [guard, branch] : by_guard) {
    const Id select = first_selects.at(guard);
    if (!is_worth_skipping(program, branch.body) || branch.body.back() > select) continue;
    const auto between = std::span(program.code).first(select).subspan(branch.body.front());
    if (std::ranges::any_of(between, [](const ir::Instruction& i) { return is_control(i.op); })) continue;
    branch.condition = guard / 2;
    branch.side = guard % 2 == 0;
    std::ranges::sort(branch.results);
    branch.results.erase(std::ranges::unique(branch.results).begin(), branch.results.end());
    branches.emplace(select, std::move(branch));
  }
  return branches;
}

}  // namespace pf::cuda
