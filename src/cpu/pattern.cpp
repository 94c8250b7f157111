// Walks a pattern and a program together, from their outputs backwards.
#include "cpu/pattern.hpp"

#include "base/arithmetic.hpp"
#include "cpu/term.hpp"

namespace pf::cpu {

std::optional<std::vector<std::uint32_t>> Match::bits(int slots,
                                                      std::span<const std::uint32_t> uniforms) const {
  std::vector<std::uint32_t> all(slots);
  for (const auto& [slot, number] : numbers) all[slot] = bits_of(number, uniforms);
  for (const auto& [slot, number] : numbers) {
    if (all[slot] != bits_of(number, uniforms)) return std::nullopt;
  }
  return all;
}

Pattern::Node Pattern::operator()(ir::Op op, std::vector<Node> operands, std::uint32_t imm) {
  nodes_.push_back({.op = op, .operands = std::move(operands), .imm = imm});
  return count(nodes_) - 1;
}

Pattern::Node Pattern::lerp(Node a, Node b, Node fraction) {
  return (*this)(ir::Op::fma, {(*this)(ir::Op::sub, {b, a}), fraction, a});
}

Pattern::Node Pattern::unorm(Node code) {
  return (*this)(ir::Op::fma,
                 {code, constant(unorm_high), (*this)(ir::Op::mul, {code, constant(unorm_low)})});
}

bool Pattern::unify(Node node, ir::Id id, const ir::Program& program,
                    std::vector<std::optional<ir::Id>>& bound) const {
  if (bound[node]) return bound[node] == id;
  bound[node] = id;
  const ir::Instruction& wanted = nodes_[node];
  const ir::Instruction& found = program.code[id];
  if (wanted.op == ir::Op::input) return true;
  if (wanted.op == ir::Op::uniform) return found.op == ir::Op::uniform || found.op == ir::Op::constant;
  if (wanted.op != found.op || wanted.imm != found.imm) return false;
  for (int i = 0; i < count(wanted.operands); ++i) {
    if (!unify(wanted.operands[i], found.operands[i], program, bound)) return false;
  }
  return true;
}

std::optional<Match> Pattern::match(std::span<const Node> outputs, const ir::Program& program) const {
  std::vector<std::optional<ir::Id>> bound(nodes_.size());
  if (outputs.size() != program.outputs.size()) return std::nullopt;
  for (int i = 0; i < count(outputs); ++i) {
    if (!unify(outputs[i], program.outputs[i], program, bound)) return std::nullopt;
  }
  Match match;
  for (Node node = 0; node < count(nodes_); ++node) {
    const auto& [op, kind, operands, slot] = nodes_[node];
    if (op == ir::Op::input) match.values.push_back(bound[node].value());
    if (op == ir::Op::uniform && bound[node]) match.numbers.emplace_back(slot, program.code[*bound[node]]);
  }
  return match;
}

}  // namespace pf::cpu
