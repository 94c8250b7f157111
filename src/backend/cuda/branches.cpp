// Finds branches, by passing each select's condition up to the values that nothing else reads.
#include "backend/cuda/branches.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using ir::Id;

/// A shorter body costs less than its branch, which also keeps a thread's pixels from overlapping.
constexpr int shortest_body = 64;

constexpr Id unread = -2;
constexpr Id always = -1;

/// For each value, the condition without which nothing needs it.
std::vector<Id> find_guards(const ir::Program& program) {
  std::vector<Id> guards(program.code.size(), unread);
  for (const Id output : program.outputs) guards[output] = always;
  for (Id id = count(program.code) - 1; id >= 0; --id) {
    const ir::Instruction& instruction = program.code[id];
    for (int i = 0; i < count(instruction.operands); ++i) {
      const bool starts_guard = guards[id] == always && instruction.op == ir::Op::select && i == 1;
      const Id guard = starts_guard ? instruction.operands[0] : guards[id];
      Id& known = guards[instruction.operands[i]];
      known = known == unread || known == guard ? guard : always;
    }
  }
  return guards;
}

}  // namespace

std::map<Id, Branch> find_branches(const ir::Program& program) {
  if (contains(program, ir::Op::variable)) return {};
  const std::vector<Id> guards = find_guards(program);
  std::map<Id, Branch> by_condition;
  std::map<Id, Id> first_selects;
  for (Id id = 0; id < count(program.code); ++id) {
    const auto& [op, kind, operands, imm] = program.code[id];
    if (guards[id] >= 0 && !operands.empty()) by_condition[guards[id]].body.push_back(id);
    if (guards[id] != always || op != ir::Op::select || guards[operands[1]] != operands[0]) continue;
    first_selects.try_emplace(operands[0], id);
    if (!program.code[operands[1]].operands.empty()) by_condition[operands[0]].results.push_back(operands[1]);
  }

  std::map<Id, Branch> branches;
  for (auto& [condition, branch] : by_condition) {
    if (count(branch.body) < shortest_body || branch.body.back() > first_selects.at(condition)) continue;
    branch.condition = condition;
    std::ranges::sort(branch.results);
    branch.results.erase(std::ranges::unique(branch.results).begin(), branch.results.end());
    branches[first_selects.at(condition)] = std::move(branch);
  }
  return branches;
}

}  // namespace pf::cuda
