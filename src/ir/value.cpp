// The trace that Values append to, and replaying programs into it.
#include "ir/value.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "ir/blocks.hpp"
#include "ir/evaluate.hpp"
#include "ir/flow.hpp"

namespace pf::ir {
namespace {

constexpr const char* outlived = "a Value was used after the end of its block";

/// The program that this thread is tracing.
class Trace {
 public:
  Trace(HostProgram& host, const std::vector<Channel>& inputs)
      : host(host), outer_(std::exchange(active_, this)) {
    program.inputs = inputs;
  }
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace() { active_ = outer_; }

  static Trace& active() {
    ensure(active_ != nullptr, "a Value was used outside a trace");
    return *active_;
  }

  Id append(const Instruction& instruction) {
    for (const Id operand : instruction.operands) ensure(in_scope(operand), outlived);
    const Id id = count(program.code);
    if (!is_control(instruction.op)) {
      const auto [entry, added] = known_.try_emplace(instruction, id);
      if (!added && in_scope(entry->second)) return entry->second;
      entry->second = id;
    }
    ranges.push_back(planning_range(instruction, program, ranges));
    program.code.push_back(instruction);
    ended_.push_back(false);
    if (instruction.op == Op::end) {
      for (Id inner = instruction.operands[0]; inner <= id; ++inner)
        ended_[inner] = !is_leaf(program.code[inner].op);
    }
    return id;
  }

  [[nodiscard]] bool in_scope(Id id) const { return !ended_[id]; }

  HostProgram& host;
  Program program;
  std::vector<Range> ranges;

 private:
  static inline thread_local Trace* active_ = nullptr;
  Trace* outer_;
  std::map<Instruction, Id> known_;
  std::vector<bool> ended_;  // For each value, whether its block has.
};

const Instruction& instruction_of(Id id) { return Trace::active().program.code[id]; }

}  // namespace

Value::Value(float literal)
    : Value(emit(Op::constant, Kind::f32, {}, std::bit_cast<std::uint32_t>(literal))) {}

Value::Value(std::int32_t literal)
    : Value(emit(Op::constant, Kind::i32, {}, std::bit_cast<std::uint32_t>(literal))) {}

Value::Value(const Scalar& scalar, Kind kind)
    : Value(emit(Op::uniform, kind, {}, Trace::active().host.slot_of(scalar))) {}

Value Value::at(Id id) {
  Value value;
  value.id_ = id;
  return value;
}

Value Value::emit(Op op, Kind kind, std::span<const Value> operands, std::uint32_t imm) {
  const auto is_constant = [](const Value& operand) { return operand.op() == Op::constant; };
  if (is_arithmetic(op) && std::ranges::all_of(operands, is_constant)) {
    std::array<std::uint32_t, 3> bits{};
    std::ranges::transform(operands, bits.begin(), &Value::imm);
    return emit(Op::constant, kind, {}, evaluate(op, operands[0].kind(), bits, imm));
  }
  if (op == Op::select && is_constant(operands[0])) return operands[operands[0].imm() != 0 ? 1 : 2];
  if (op == Op::lookup && is_constant(operands[0])) return pick(operands[0], operands.subspan(1));
  Instruction instruction{.op = op, .kind = kind, .imm = imm};
  for (const Value& operand : operands) instruction.operands.push_back(operand.id_);
  return at(Trace::active().append(instruction));
}

Op Value::op() const { return instruction_of(id_).op; }
Kind Value::kind() const { return instruction_of(id_).kind; }
std::uint32_t Value::imm() const { return instruction_of(id_).imm; }
Range Value::range() const { return Trace::active().ranges[id_]; }

std::vector<Value> Value::operands() const {
  std::vector<Value> values;
  for (const Id id : instruction_of(id_).operands) values.push_back(at(id));
  return values;
}

Scalar Value::scalar() const {
  ensure(op() == Op::uniform, "only a uniform has a Scalar");
  return Trace::active().host.at(static_cast<int>(imm()));
}

bool in_scope(Value value) { return Trace::active().in_scope(value.id()); }

Pixel open_rounds() {
  Pixel rounds;
  const Trace& trace = Trace::active();
  for (Id id = 0; id < count(trace.program.code); ++id) {
    if (trace.program.code[id].op == Op::loop && trace.in_scope(id)) rounds.push_back(Value::at(id));
  }
  return rounds;
}

Program trace(HostProgram& host, const std::vector<Channel>& inputs, const PixelFunction& function) {
  Trace recording(host, inputs);
  Pixel pixel;
  for (int i = 0; i < count(inputs); ++i) pixel.push_back(Value::emit(Op::input, inputs[i].kind, {}, i));
  for (const Value& output : function(pixel)) {
    ensure(in_scope(output), outlived);
    recording.program.outputs.push_back(output.id());
  }
  return tidy(std::move(recording.program));
}

Pixel replay(const Program& program, const Substitute& substitute) {
  Pixel values;
  const auto values_of = [&](const std::vector<Id>& ids) {
    Pixel picked;
    for (const Id id : ids) picked.push_back(values[id]);
    return picked;
  };
  for (const Instruction& instruction : program.code) {
    const Pixel operands = values_of(instruction.operands);
    const std::optional<Value> other = substitute(instruction, operands);
    values.push_back(other ? *other
                           : Value::emit(instruction.op, instruction.kind, operands, instruction.imm));
  }
  return values_of(program.outputs);
}

Program rewrite(HostProgram& host, const Program& program, const Rule& rule) {
  Id old = 0;
  const auto offer = [&](const Instruction& instruction, const Pixel& operands) {
    const Value replayed = Value::emit(instruction.op, instruction.kind, operands, instruction.imm);
    return rule(replayed, old++).value_or(replayed);
  };
  return trace(host, program.inputs, [&](const Pixel&) { return replay(program, offer); });
}

}  // namespace pf::ir
