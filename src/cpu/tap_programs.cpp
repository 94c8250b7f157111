// Splices programs and chains of fmas.
#include "cpu/tap_programs.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/routine.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using ir::Op;

/// With more, the weights no longer stay in registers.
constexpr int max_taps = 7;
/// The samples that a port's pixel can have.
constexpr int max_step = 4;

class Splicer {
 public:
  explicit Splicer(const plan::Taps& taps) {
    for (int k = 0; k < taps.count; ++k)
      weights_.push_back(add({.op = Op::uniform, .imm = static_cast<std::uint32_t>(taps.first_tap + k)}));
  }

  Id input(const ir::Channel& channel) {
    program_.inputs.push_back(channel);
    return add({.op = Op::input,
                .kind = channel.kind,
                .imm = static_cast<std::uint32_t>(count(program_.inputs) - 1)});
  }

  /// Returns the part's outputs.
  std::vector<Id> call(const ir::Program& part, std::span<const Id> inputs) {
    std::vector<Id> renamed;
    for (ir::Instruction instruction : part.code) {
      for (Id& operand : instruction.operands) operand = renamed[operand];
      renamed.push_back(instruction.op == Op::input ? inputs[instruction.imm] : add(instruction));
    }
    std::vector<Id> outputs = part.outputs;
    for (Id& id : outputs) id = renamed[id];
    return outputs;
  }

  /// The first tap starts the sum.
  void add_tap(int k, Id value, Id& sum) {
    sum = k == 0 ? add({.op = Op::mul, .operands = {value, weights_[k]}})
                 : add({.op = Op::fma, .operands = {value, weights_[k], sum}});
  }

  ir::Program finish(std::vector<Id> outputs) && {
    program_.outputs = std::move(outputs);
    return std::move(program_);
  }

 private:
  Id add(const ir::Instruction& instruction) {
    program_.code.push_back(instruction);
    return count(program_.code) - 1;
  }

  ir::Program program_;
  std::vector<Id> weights_;
};

/// Whether it does about one conversion for each channel, on nothing but its pixel.
bool is_light(const ir::Program& head) {
  return cost(head) <= 3 * count(head.outputs) + count(head.inputs) && !uses_position(head) &&
         std::ranges::none_of(head.code,
                              [](const ir::Instruction& i) { return i.op == Op::load || is_control(i.op); });
}

}  // namespace

std::optional<Code> head_with_sums(const plan::Kernel& kernel) {
  const plan::Taps& taps = kernel.filter->y;
  if (!has_compiler() || taps.count > max_taps || taps.skips_zeros || taps.border == ir::Border::constant ||
      !is_light(kernel.head))
    return std::nullopt;
  Splicer splicer(taps);
  std::vector<plan::Port> ports;
  std::vector<Id> sums(kernel.filter->channels);
  for (int k = 0; k < taps.count; ++k) {
    ports.insert(ports.end(), kernel.inputs.begin(), kernel.inputs.end());
    std::vector<Id> samples;
    for (const ir::Channel& channel : kernel.head.inputs) samples.push_back(splicer.input(channel));
    const std::vector<Id> values = splicer.call(kernel.head, samples);
    for (int c = 0; c < count(sums); ++c) splicer.add_tap(k, values[c], sums[c]);
  }
  return assemble(std::move(splicer).finish(sums), ports, {}, {});
}

std::optional<Code> tail_with_sums(const plan::Kernel& kernel) {
  const plan::Taps& taps = kernel.filter->x;
  if (!has_compiler() || taps.count > max_taps || taps.skips_zeros || taps.step > max_step)
    return std::nullopt;
  Splicer splicer(taps);
  std::vector<Id> sums(kernel.filter->channels);
  const int groups = ceil_div(taps.count, taps.step);
  for (Id& sum : sums) {
    for (int k = 0; k < groups * taps.step; ++k) {
      const Id value = splicer.input({});
      if (k < taps.count) splicer.add_tap(k, value, sum);
    }
  }
  const std::vector<Id> outputs = splicer.call(kernel.tail, sums);
  const std::vector ports(taps.step == 1 ? 0 : sums.size() * groups, plan::Port{.samples = taps.step});
  return assemble(std::move(splicer).finish(outputs), ports, kernel.outputs, kernel.gathered);
}

}  // namespace pf::cpu
