// A value of a program, for the code that recognises programs by their shape.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "ir/program.hpp"
#include "plan/kernel.hpp"

namespace pf::cpu {

/// Of a constant or a uniform.
inline std::uint32_t bits_of(const ir::Instruction& number, std::span<const std::uint32_t> uniforms) {
  return number.op == ir::Op::uniform ? uniforms[number.imm] : number.imm;
}

/// A program counts samples through all its ports. This gives the index of one's port, and its place in that.
inline std::pair<int, int> locate_sample(std::span<const plan::Port> ports, std::uint32_t number) {
  int port = 0;
  auto sample = static_cast<int>(number);
  while (sample >= ports[port].samples) sample -= ports[port++].samples;
  return {port, sample};
}

struct Term {
  const ir::Program* program = nullptr;
  ir::Id id = 0;

  [[nodiscard]] const ir::Instruction& instruction() const { return program->code[id]; }
  [[nodiscard]] std::uint32_t imm() const { return instruction().imm; }
  [[nodiscard]] bool is(ir::Op op) const { return instruction().op == op; }
  [[nodiscard]] bool is(ir::Op op, std::uint32_t immediate) const { return is(op) && imm() == immediate; }
  /// Whether it is a constant or a uniform.
  [[nodiscard]] bool is_number() const { return is(ir::Op::constant) || is(ir::Op::uniform); }

  Term operator[](int operand) const { return {program, instruction().operands[operand]}; }
  friend bool operator==(Term, Term) = default;
};

}  // namespace pf::cpu
