// Variables and blocks, as instructions.
#include "ir/flow.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"

namespace pf::ir {
namespace {

void trace_block(Op op, Value operand, const BlockFunction& body) {
  const Value opening = Value::emit(op, operand.kind(), std::array{operand});
  body(Block(opening));
  Value::emit(Op::end, opening.kind(), std::array{opening});
}

}  // namespace

Variable::Variable(Value initial) : cell_(Value::emit(Op::variable, initial.kind(), std::array{initial})) {}

Value Variable::get() const { return Value::emit(Op::read, cell_.kind(), std::array{cell_}); }

void Variable::set(Value value) const {
  if (cell_.kind() == Kind::f32) value = to_float(value);
  ensure(value.kind() == cell_.kind(), "a variable was given a value of another kind");
  Value::emit(Op::assign, cell_.kind(), std::array{cell_, value});
}

void Block::leave(Value condition) const {
  ensure(condition.kind() == Kind::boolean, "leave needs a boolean");
  Value::emit(Op::leave, Kind::boolean, std::array{opening_, condition});
}

void branch(Value condition, const BlockFunction& body) {
  ensure(condition.kind() == Kind::boolean, "a branch needs a boolean");
  trace_block(Op::branch, condition, body);
}

void loop(Value rounds, const BlockFunction& body) {
  ensure(rounds.kind() == Kind::i32, "a loop needs an i32");
  trace_block(Op::loop, rounds, body);
}

Value pick(Value index, std::span<const Value> values) {
  ensure(index.kind() == Kind::i32 && !values.empty(), "pick needs an i32 and some values");
  if (index.op() == Op::constant)
    return values[std::clamp(std::bit_cast<std::int32_t>(index.imm()), 0, count(values) - 1)];
  const Value first = values[0];
  if (std::ranges::count(values, first.id(), &Value::id) == count(values)) return first;

  const auto fits_table = [&](const Value& v) {
    return (v.op() == Op::constant || v.op() == Op::uniform) && v.kind() == first.kind();
  };
  if (std::ranges::all_of(values, fits_table)) {
    Pixel operands{index};
    operands.insert(operands.end(), values.begin(), values.end());
    return Value::emit(Op::lookup, first.kind(), operands);
  }
  Value picked = first;
  for (int i = 1; i < count(values); ++i) picked = select(equal(index, i), values[i], picked);
  return picked;
}

}  // namespace pf::ir
