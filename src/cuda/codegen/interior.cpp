// Finds the clamps on the positions of loads, and takes them out.
#include "cuda/codegen/interior.hpp"

#include <algorithm>
#include <map>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using ir::Id;
using ir::Kind;
using ir::Op;

/// `min(max(wanted, 0), last)`.
struct Clamp {
  Id wanted, last;
};

/// Those that can be worked out before any load, by their id.
std::map<Id, Clamp> clamps_of_positions(const ir::Program& program) {
  const std::vector<ir::Instruction>& code = program.code;
  std::map<Id, Clamp> clamps;
  std::vector<bool> follows_load;
  for (const auto& [op, kind, operands, imm] : code) {
    if (is_control(op)) return {};
    follows_load.push_back(op == Op::load ||
                           std::ranges::any_of(operands, [&](Id id) { return follows_load[id]; }));
    if (op != Op::load) continue;
    for (const Id position : operands) {
      const ir::Instruction& outer = code[position];
      if (follows_load[position] || outer.op != Op::min) continue;
      const ir::Instruction& inner = code[outer.operands[0]];
      if (inner.op == Op::max && code[inner.operands[1]].op == Op::constant &&
          code[inner.operands[1]].imm == 0)
        clamps[position] = {inner.operands[0], outer.operands[1]};
    }
  }
  return clamps;
}

ir::Program test_of(ir::Program test, const std::map<Id, Clamp>& clamps) {
  const auto add = [&](Op op, Kind kind, std::vector<Id> operands, int imm = 0) {
    test.code.push_back({op, kind, std::move(operands), static_cast<std::uint32_t>(imm)});
    return count(test.code) - 1;
  };
  const Id margin = add(Op::constant, Kind::i32, {}, interior_margin);
  Id all = add(Op::constant, Kind::boolean, {}, -1);
  for (const auto& [id, clamp] : clamps) {
    const Id limit = add(Op::sub, Kind::i32, {clamp.last, margin});
    for (const auto& [low, high] : {std::pair(margin, clamp.wanted), {clamp.wanted, limit}})
      all = add(Op::bit_and, Kind::boolean, {all, add(Op::less_equal, Kind::boolean, {low, high})});
  }
  test.outputs = {all};
  return without_dead_code(test);
}

}  // namespace

Interior interior_of(const ir::Program& program) {
  const std::map<Id, Clamp> clamps = clamps_of_positions(program);
  Interior interior{test_of(clamps.empty() ? ir::Program{} : program, clamps), program};
  for (auto& [op, kind, operands, imm] : interior.body.code) {
    if (op == Op::load && !clamps.contains(operands[0])) interior.has_margins = false;
    for (Id& operand : operands) {
      if (const auto clamp = clamps.find(operand); clamp != clamps.end()) operand = clamp->second.wanted;
    }
  }
  interior.body = without_dead_code(interior.body);
  return interior;
}

}  // namespace pf::cuda
