// Takes a program's instructions in turn, and jumps where its blocks say.
#include "reference/interpreter.hpp"

#include <array>
#include <atomic>
#include <cstring>

#include "base/interruption.hpp"
#include "ir/evaluate.hpp"

namespace pf::reference {

using ir::Id;
using ir::Op;

Interpreter::Interpreter(const ir::Program& program, const plan::Kernel& kernel, const device::Job& job,
                         int image)
    : program_(program),
      kernel_(kernel),
      job_(job),
      image_(image),
      ends_(program.code.size()),
      values_(program.code.size()),
      outputs_(program.outputs.size()) {
  for (Id id = 0; id < count(ends_); ++id) {
    if (program.code[id].op == Op::end) ends_[program.code[id].operands[0]] = id;
  }
}

std::span<Bits> Interpreter::operator()(std::span<const Bits> inputs, int x, int y) {
  for (Id id = 0; id < count(values_); ++id) {
    if (is_control(program_.code[id].op)) {
      id = control(id);
    } else {
      values_[id] = value_of(program_.code[id], inputs, x, y);
    }
  }
  for (int i = 0; i < count(outputs_); ++i) outputs_[i] = values_[program_.outputs[i]];
  return outputs_;
}

Bits Interpreter::value_of(const ir::Instruction& instruction, std::span<const Bits> inputs, int x,
                           int y) const {
  const auto& [op, kind, operands, imm] = instruction;
  switch (op) {
    case Op::constant: return imm;
    case Op::uniform: return job_.uniforms[imm];
    case Op::input: return inputs[imm];
    case Op::x: return x;
    case Op::y: return y;
    case Op::load: return load(imm, values_[operands[0]], values_[operands[1]]);
    case Op::lookup: return job_.uniforms.at(imm + values_[operands[0]]);
    default: break;
  }
  std::array<Bits, 3> bits{};
  for (int i = 0; i < count(operands); ++i) bits.at(i) = values_[operands[i]];
  return ir::evaluate(op, program_.code[operands[0]].kind, bits, imm);
}

Bits Interpreter::load(Bits wanted, Bits x, Bits y) const {
  Bits value = 0;
  for_each_sample(kernel_.gathered, job_.gathered, image_, static_cast<int>(x), static_cast<int>(y),
                  [&](Bits number, const std::byte* sample, int bytes) {
                    if (number == wanted) std::memcpy(&value, sample, bytes);
                  });
  return value;
}

Id Interpreter::control(Id id) {
  const std::vector<Id>& operands = program_.code[id].operands;
  const Id a = operands.front();
  const Id b = operands.back();
  switch (program_.code[id].op) {
    case Op::branch: return values_[a] != 0 ? id : ends_[id];
    case Op::loop: return enter(id, 0);
    case Op::leave: return values_[b] != 0 ? ends_[a] : id;
    case Op::end: return program_.code[a].op == Op::loop ? enter(a, values_[a] + 1) : id;
    case Op::overrun:
      if (values_[a] != 0 && job_.overrun != nullptr) std::atomic_ref(*job_.overrun).store(1);
      return id;
    case Op::assign: values_[a] = values_[b]; return id;
    default: values_[id] = values_[a]; return id;  // A variable's cell is its own value.
  }
}

Id Interpreter::enter(Id block, Bits round) {
  if (job_.interruption != nullptr) job_.interruption->poll();
  values_[block] = round;
  const Bits rounds = values_[program_.code[block].operands[0]];
  // Else every other pixel of an endless loop would run through its steps too.
  const bool failed = job_.overrun != nullptr && std::atomic_ref(*job_.overrun).load() != 0;
  return !failed && static_cast<std::int32_t>(round) < static_cast<std::int32_t>(rounds) ? block
                                                                                         : ends_[block];
}

}  // namespace pf::reference
