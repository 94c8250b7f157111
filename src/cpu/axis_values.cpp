// Cuts such values out of their program, and runs that part along one line of positions.
#include "cpu/axis_values.hpp"

#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "cpu/interpreter.hpp"

namespace pf::cpu {

Dependences::Dependences(const ir::Program& program) {
  for (const auto& [op, kind, operands, imm] : program.code) {
    unsigned causes = (op == ir::Op::x ? column : 0) | (op == ir::Op::y ? row : 0) |
                      (op == ir::Op::input ? input : 0) | (op == ir::Op::load ? load : 0);
    for (const ir::Id operand : operands) causes |= causes_[operand];
    causes_.push_back(causes);
  }
}

Code assemble_axis(const plan::Kernel& kernel, std::vector<ir::Id> values) {
  ir::Program part{{{ir::Kind::i32}}, kernel.head.code, std::move(values)};
  for (ir::Instruction& instruction : part.code) {
    if (instruction.op == ir::Op::x || instruction.op == ir::Op::y)
      instruction = {ir::Op::input, ir::Kind::i32};
  }
  return assemble(without_dead_code(part), {}, {}, kernel.gathered);
}

AxisValues::AxisValues(const Code& code, const device::Job& job, int image, int first, int size)
    : size_(size), pitch_(round_up<std::ptrdiff_t>(size, block)) {
  const DefaultFloatMode float_mode;
  const int values = count(code.outputs);
  words_.reserve((values + 1) * pitch_);
  std::iota(row(values), row(values + 1), static_cast<std::uint32_t>(first));
  Interpreter interpreter(code, job);
  interpreter.aim(code.inputs[0], row(values));
  for (int v = 0; v < values; ++v) interpreter.aim(code.outputs[v], row(v));
  interpreter.run({.image = image}, size);
}

}  // namespace pf::cpu
