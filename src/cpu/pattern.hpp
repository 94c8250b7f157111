// A program with holes in it. A loop that does the work of one kind of program writes that program out as a
// pattern, and takes only the kernels that match it instruction for instruction.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/program.hpp"

namespace pf::cpu {

/// The plan divides a byte by 255 as fma(byte, unorm_high, byte * unorm_low).
inline constexpr float unorm_high = 0x1.0101p-8F;
inline constexpr auto unorm_low = static_cast<float>(1.0 / 255 - unorm_high);

/// What fills the holes of a pattern.
struct Match {
  /// For each slot of `any`.
  std::vector<ir::Id> values;
  /// A constant or a uniform for each call of `number`, with its slot.
  std::vector<std::pair<int, ir::Instruction>> numbers;

  /// For each of so many slots of `number`. Nothing if two that share a slot differ.
  [[nodiscard]] std::optional<std::vector<std::uint32_t>> bits(int slots,
                                                               std::span<const std::uint32_t> uniforms) const;
};

class Pattern {
 public:
  using Node = ir::Id;

  /// Any one value. Slots count up from 0, in the order of the calls.
  Node any() { return (*this)(ir::Op::input, {}, slots_++); }
  /// Any constant or uniform.
  Node number(int slot) { return (*this)(ir::Op::uniform, {}, slot); }
  Node constant(auto value) { return (*this)(ir::Op::constant, {}, std::bit_cast<std::uint32_t>(value)); }
  Node operator()(ir::Op op, std::vector<Node> operands, std::uint32_t imm = 0);

  /// These two are as the plan has them for bytes.
  Node lerp(Node a, Node b, Node fraction);
  Node unorm(Node code);

  [[nodiscard]] std::optional<Match> match(std::span<const Node> outputs, const ir::Program& program) const;

 private:
  /// `bound` has the value that each node stands for, if it is known.
  bool unify(Node node, ir::Id id, const ir::Program& program,
             std::vector<std::optional<ir::Id>>& bound) const;

  std::vector<ir::Instruction> nodes_;
  int slots_ = 0;
};

}  // namespace pf::cpu
