// The step budget: a variable that all of a program's loops draw their rounds from.
//
// A loop with others inside pays for each round as it starts. An innermost loop is clipped to what is
// left, and pays on its way out, so that its rounds cost nothing more.
#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.hpp"
#include "ir/blocks.hpp"
#include "ir/flow.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Block;
using ir::Id;
using ir::Kind;
using ir::Op;
using ir::Pixel;
using ir::Value;

/// The most rounds that the program's structure allows.
double most_steps(ir::HostProgram& host, const ir::Program& program) {
  double steps = 0;
  std::vector<double> runs{1};  // Of each open block.
  rewrite(host, program, [&](const Value& v, Id) -> std::optional<Value> {
    if (v.op() == Op::branch) runs.push_back(runs.back());
    if (v.op() == Op::loop) {
      const double rounds = runs.back() * std::clamp(v.operand(0).range().high, 0.0, 0x1p31);
      steps += runs.emplace_back(std::min(rounds, 0x1p31));
    }
    if (v.op() == Op::end) runs.pop_back();
    return std::nullopt;
  });
  return steps;
}

Value open(Op op, Value operand) { return Value::emit(op, operand.kind(), std::array{operand}); }
Value close(Value block) { return Value::emit(Op::end, block.kind(), std::array{block}); }
void report(Value condition) { Value::emit(Op::overrun, Kind::boolean, std::array{condition}); }

/// Stands in for a program's instructions as they are replayed.
class Accountant {
 public:
  Accountant(const ir::Program& program, int max_steps)
      : program_(program), blocks_(program), left_(max_steps) {}

  std::optional<Value> operator()(const ir::Instruction& instruction, const Pixel& operands) {
    const Id id = next_++;
    if (instruction.op == Op::loop) {
      return next_loop(id) < blocks_.end[id] ? open_outer(operands[0]) : open_innermost(id, operands[0]);
    }
    // Blocks that were opened later have higher ids.
    if (instruction.op == Op::leave && innermost_ && operands[0].id() <= innermost_->loop.id())
      return leave_innermost(*innermost_, operands[0], operands[1]);
    if (instruction.op == Op::end && innermost_ && operands[0].id() == innermost_->loop.id())
      return close_innermost(*std::exchange(innermost_, std::nullopt));
    if (instruction.op == Op::end && outermost_ && operands[0].id() == outermost_->id()) outermost_.reset();
    return std::nullopt;
  }

 private:
  struct Innermost {
    Value before;  ///< The steps that were left.
    Value wanted;  ///< The rounds that the program asks for.
    Value around;  ///< A block that also holds what follows the last round.
    Value loop;
    bool pays = false;  ///< Whether any loop can run after it.
  };

  [[nodiscard]] Id next_loop(Id after) const {
    const auto found = std::ranges::find(program_.code.begin() + after + 1, program_.code.end(), Op::loop,
                                         &ir::Instruction::op);
    return static_cast<Id>(found - program_.code.begin());
  }

  void run_out(Value condition) const {
    if (!outermost_) return report(condition);
    ir::branch(condition, [&](const Block&) {
      report(ir::boolean(true));
      Block(*outermost_).leave();
    });
  }

  Value open_outer(Value rounds) {
    const Value loop = open(Op::loop, rounds);
    if (!outermost_) outermost_ = loop;
    run_out(left_.get() < 1);
    left_.set(left_.get() - 1);
    return loop;
  }

  Value open_innermost(Id id, Value rounds) {
    const Value before = left_.get();
    const Value around = open(Op::branch, ir::boolean(true));
    const Value loop = open(Op::loop, min(rounds, before));
    innermost_ = {before, rounds, around, loop, outermost_ || next_loop(id) < count(program_.code)};
    return loop;
  }

  [[nodiscard]] Value leave_innermost(const Innermost& inner, Value block, Value condition) const {
    ir::branch(condition, [&](const Block&) {
      if (inner.pays) left_.set(inner.before - (inner.loop + 1));
      Block(block.id() == inner.loop.id() ? inner.around : block).leave();
    });
    return condition;
  }

  [[nodiscard]] Value close_innermost(const Innermost& inner) const {
    close(inner.loop);
    if (inner.pays) left_.set(inner.before - max(inner.loop.operand(0), 0));
    run_out(inner.before < inner.wanted);
    return close(inner.around);
  }

  const ir::Program& program_;
  ir::Blocks blocks_;
  ir::Variable left_;
  Id next_ = 0;
  std::optional<Value> outermost_;  // Among the open loops that have others inside.
  std::optional<Innermost> innermost_;
};

}  // namespace

ir::Program limit_steps(ir::HostProgram& host, const ir::Program& program, int max_steps) {
  if (!contains(program, Op::loop) || most_steps(host, program) <= max_steps) return program;
  return trace(host, program.inputs,
               [&](const Pixel&) { return replay(program, Accountant(program, max_steps)); });
}

}  // namespace pf::plan
