// Assumes that all lanes agree, and spreads the exceptions until nothing changes.
#include "cpu/divergence.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/blocks.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;

class Analysis {
 public:
  explicit Analysis(const ir::Program& program)
      : code_(program.code),
        blocks_(program),
        read_until_(code_.size()),
        splits_(code_.size()),
        found_{splits_, splits_} {
    for (Id id = 0; id < count(code_); ++id) {
      if (code_[id].op != Op::read) continue;
      const Id variable = code_[id].operands[0];
      Id until = id;
      for (Id block = blocks_.parent[id]; block > variable; block = blocks_.parent[block]) {
        if (code_[block].op == Op::loop) until = blocks_.end[block];
      }
      read_until_[variable] = std::max(read_until_[variable], until);
    }
  }

  Divergence run() && {
    while (std::exchange(changed_, false)) {
      for (Id id = 0; id < count(code_); ++id) visit(id);
    }
    return std::move(found_);
  }

 private:
  void mark(std::vector<bool>& flags, Id id, bool condition) {
    if (!condition || flags[id]) return;
    flags[id] = true;
    changed_ = true;
  }

  /// Whether, as `id` runs, lanes can be waiting at the end of a block that opens after `from` and ends
  /// before `until`.
  [[nodiscard]] bool lanes_wait(Id id, Id from, Id until) const {
    for (Id block = blocks_.parent[id]; block > from; block = blocks_.parent[block]) {
      if (splits_[block] && blocks_.end[block] < until) return true;
    }
    return false;
  }

  void visit(Id id) {
    const auto& [op, kind, operands, imm] = code_[id];
    std::vector<bool>& varies = found_.varies;
    const bool operand_varies = std::ranges::any_of(operands, [&](Id used) { return varies[used]; });
    switch (op) {
      case Op::input:
      case Op::x: return mark(varies, id, true);
      case Op::load:
        mark(found_.masked, id, lanes_wait(id, ir::top_level, count(code_)));
        return mark(varies, id, true);
      case Op::branch:
      case Op::loop: return mark(splits_, id, operand_varies);
      case Op::leave:
        return mark(splits_, operands[0], operand_varies || lanes_wait(id, operands[0], count(code_)));
      case Op::assign:
        mark(found_.masked, id, lanes_wait(id, operands[0], read_until_[operands[0]]));
        return mark(varies, operands[0], operand_varies || found_.masked[id]);
      default: return mark(varies, id, operand_varies);
    }
  }

  const std::vector<ir::Instruction>& code_;
  ir::Blocks blocks_;
  std::vector<Id> read_until_;  // Of a variable: after this instruction, nothing reads what it holds.
  std::vector<bool> splits_;    // Of a block: whether some lanes can reach its end before others.
  Divergence found_;
  bool changed_ = true;
};

}  // namespace

Divergence find_divergence(const ir::Program& program) { return Analysis(program).run(); }

}  // namespace pf::cpu
