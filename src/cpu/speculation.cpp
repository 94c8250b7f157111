// Lets values stand for others, and folds the comparisons and selects that this decides.
#include "cpu/speculation.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/axis_values.hpp"
#include "cpu/term.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;

/// A larger constant stays in its sum, so that no offset in bytes overflows.
constexpr int max_displacement = 1 << 10;
constexpr std::uint32_t always = ~0U;

/// `substitute` sees each value in turn, with its operands renamed, and returns the one that stands for it.
void rename_values(ir::Program& program, const auto& substitute) {
  std::vector<Id> renamed;
  for (Id id = 0; id < count(program.code); ++id) {
    for (Id& operand : program.code[id].operands) operand = renamed[operand];
    renamed.push_back(substitute(Term{&program, id}));
  }
  for (Id& output : program.outputs) output = renamed[output];
}

Id append(ir::Program& program, Op op, Id a, Id b) {
  program.code.push_back({op, ir::Kind::i32, {a, b}});
  return count(program.code) - 1;
}

void add_doubt(Speculation& speculation, Id doubt) {
  speculation.doubt =
      speculation.doubt ? append(speculation.program, Op::bit_or, *speculation.doubt, doubt) : doubt;
}

bool is_clamp(Term value) {
  return value.is(Op::min) && value[0].is(Op::max) && value[0][1].is(Op::constant, 0);
}

}  // namespace

Displacement displacement_of(const ir::Program& program, Id position) {
  const Term sum{&program, position};
  if (!sum.is(Op::add) || !sum[1].is(Op::constant)) return {position};
  const auto offset = static_cast<std::int32_t>(sum[1].imm());
  return offset > -max_displacement && offset < max_displacement ? Displacement{sum[0].id, offset}
                                                                 : Displacement{position};
}

std::optional<Speculation> speculate_inside(const ir::Program& program) {
  const Dependences dependences(program);
  std::set<Id> positions;
  for (const ir::Instruction& instruction : program.code) {
    if (instruction.op == Op::load)
      positions.insert(instruction.operands.begin(), instruction.operands.end());
  }
  Speculation inside{program};
  std::map<std::pair<Id, Id>, std::map<int, Id>> wanted;  // By base and limit, and then by offset.
  rename_values(inside.program, [&](Term value) {
    if (positions.contains(value.id) && !dependences.follows_load(value.id) && is_clamp(value)) {
      const auto [base, offset] = displacement_of(inside.program, value[0][0].id);
      return wanted[{base, value[1].id}][offset] = value[0][0].id;
    }
    if (value.is(Op::equal) && value[0] == value[1] && value[0].instruction().kind == ir::Kind::i32)
      inside.program.code[value.id] = {Op::constant, ir::Kind::boolean, {}, always};
    const bool is_decided =
        (value.is(Op::select) || value.is(Op::bit_and)) && value[0].is(Op::constant, always);
    return is_decided ? value[1].id : value.id;
  });
  // Of the positions with one base, only the first can lie before the image, and only the last beyond it.
  for (const auto& [key, by_offset] : wanted) {
    add_doubt(inside, by_offset.begin()->second);
    add_doubt(inside, append(inside.program, Op::sub, key.second, by_offset.rbegin()->second));
  }
  return inside.doubt ? std::optional(inside) : std::nullopt;
}

std::optional<Speculation> speculate_outside(const ir::Program& program) {
  const Dependences dependences(program);
  Speculation outside{program};
  std::set<Id> conditions;
  rename_values(outside.program, [&](Term value) {
    if (!value.is(Op::select) || dependences.follows_load(value[0].id) ||
        !dependences.follows_load(value[1].id) || !dependences.is_fixed(value[2].id))
      return value.id;
    conditions.insert(value[0].id);
    return value[2].id;
  });
  if (contains(without_dead_code(outside.program), Op::load)) return std::nullopt;
  for (const Id condition : conditions) add_doubt(outside, condition);
  return outside;
}

}  // namespace pf::cpu
