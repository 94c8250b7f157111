// Follows an error of one code through the rest of a graph, to where values are rounded.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::Op;
using ir::Scalar;

/// From a filter's codes to an output's. With it, a twentieth of a code stays below one.
constexpr double max_gain = 20;

/// How much of the error a value has at most. Nothing if it has none.
using Gain = std::optional<Scalar>;

Gain operator+(const Gain& a, const Gain& b) { return a && b ? *a + *b : (a ? a : b); }
Gain larger(const Gain& a, const Gain& b) { return a && b ? max(*a, *b) : (a ? a : b); }
Gain times(const Gain& gain, const Scalar& factor) { return gain ? Gain(*gain * abs(factor)) : std::nullopt; }

class ErrorFlow {
 public:
  explicit ErrorFlow(const ir::Graph& graph) : graph_(graph) {}

  bool is_hidden(const std::vector<bool>& is_inexact) && {
    for (ir::NodeId id = 0; id < count(graph_.nodes) && is_bounded_; ++id) {
      std::vector<Gain> gains(graph_[id].channels.size(), is_inexact[id] ? Gain(1) : std::nullopt);
      if (const auto* map = graph_.as<ir::Map>(id))
        gains = through(map->program, graph_.origins(graph_[id].inputs));
      if (const auto* axis = graph_.as<ir::Resample>(id); axis != nullptr && !is_inexact[id])
        gains = through(*axis, nodes_[graph_[id].inputs[0]]);
      if (graph_.as<ir::Pick>(id) != nullptr) gains = nodes_[graph_[id].inputs[0]];
      nodes_.push_back(std::move(gains));
    }
    return is_bounded_ && !(1 - (worst_ < max_gain)).may_hold();
  }

 private:
  static std::vector<Gain> through(const ir::Resample& axis, std::vector<Gain> gains) {
    if (std::ranges::none_of(gains, &Gain::has_value)) return gains;
    Scalar magnitude = 0;
    for (const Scalar& tap : axis.taps) magnitude = magnitude + abs(tap);
    if (axis.window) magnitude = axis.window->bounds.value_or(ir::WeightBounds{1, 2}).magnitude;
    for (Gain& gain : gains) gain = times(gain, magnitude);
    return gains;
  }

  std::vector<Gain> through(const ir::Program& program, const std::vector<ir::Origin>& origins) {
    std::vector<Gain> gains;
    for (const ir::Instruction& instruction : program.code) {
      const bool has_error =
          std::ranges::any_of(instruction.operands, [&](ir::Id id) { return gains[id].has_value(); });
      if (has_error) {
        gains.push_back(through(instruction, program, gains));
      } else if (instruction.op == Op::input || instruction.op == Op::load) {
        gains.push_back(nodes_[origins[instruction.imm].node][origins[instruction.imm].channel]);
      } else {
        gains.emplace_back();
      }
    }
    std::vector<Gain> outputs;
    for (const ir::Id id : program.outputs) outputs.push_back(gains[id]);
    return outputs;
  }

  /// For an instruction that has an operand with an error.
  Gain through(const ir::Instruction& instruction, const ir::Program& program,
               const std::vector<Gain>& gains) {
    const std::vector<ir::Id>& operands = instruction.operands;
    const auto of = [&](int operand) {
      return operand < count(operands) ? gains[operands[operand]] : std::nullopt;
    };
    const auto product = [&](int a, int b) {
      return times(of(a), factor(program.code[operands[b]], of(a))) +
             times(of(b), factor(program.code[operands[a]], of(b)));
    };
    switch (instruction.op) {
      case Op::add:
      case Op::sub: return of(0) + of(1);
      case Op::mul:
      case Op::fma: return product(0, 1) + of(2);
      case Op::affine: {
        Gain sum;
        for (int i = 0; i + 1 < count(operands); i += 2) sum = sum + product(i, i + 1);
        return sum;
      }
      case Op::unorm: return times(of(0), 1.0 / instruction.imm);
      case Op::abs:
      case Op::saturate:
      case Op::min:
      case Op::max: return larger(of(0), of(1));
      case Op::select: return larger(of(1), of(2));
      case Op::quantize:
      case Op::round_code:
        is_bounded_ = is_bounded_ && instruction.imm <= UINT8_MAX;
        worst_ = max(worst_, of(0).value_or(0) * (instruction.op == Op::quantize ? instruction.imm : 1));
        return std::nullopt;
      case Op::to_half:
      case Op::to_bfloat: return std::nullopt;
      default: is_bounded_ = false; return std::nullopt;
    }
  }

  /// What a value with that gain is multiplied by.
  Scalar factor(const ir::Instruction& instruction, const Gain& gain) {
    if (instruction.op == Op::uniform) return graph_.host().at(static_cast<int>(instruction.imm));
    if (instruction.op == Op::constant) return as_number(instruction.kind, instruction.imm);
    is_bounded_ = is_bounded_ && (!gain || instruction.op == Op::saturate);
    return 1;
  }

  const ir::Graph& graph_;
  std::vector<std::vector<Gain>> nodes_;  // For each channel.
  bool is_bounded_ = true;
  Scalar worst_ = 0;
};

}  // namespace

bool outputs_hide_errors(const ir::Graph& graph, const std::vector<bool>& is_inexact) {
  return ErrorFlow(graph).is_hidden(is_inexact);
}

}  // namespace pf::plan
