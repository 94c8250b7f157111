// Matches the instructions of a head or a tail.
#include "cpu/byte_ports.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/arithmetic.hpp"
#include "cpu/term.hpp"

namespace pf::cpu {
namespace {

using ir::Op;

/// Walks back from a program's output through the first operand of each instruction.
class Chain {
 public:
  Chain(const ir::Program& program, ir::Id output) : program_(program), at_(&program.code[output]) {}

  /// Steps over that op, if it is next and any further operands are constants or uniforms.
  bool take(Op op) {
    if (at_->op != op) return false;
    imm = at_->imm;
    for (int i = 1; i < count(at_->operands); ++i) {
      const Op leaf = (numbers.at(i - 1) = program_.code[at_->operands[i]]).op;
      if (leaf != Op::constant && leaf != Op::uniform) return false;
    }
    if (!at_->operands.empty()) at_ = &program_.code[at_->operands[0]];
    return true;
  }

  bool take(Op op, std::uint32_t constant) {
    return take(op) && numbers[0].op == Op::constant && numbers[0].imm == constant;
  }

  // Of the last instruction that was taken.
  std::uint32_t imm = 0;
  std::array<ir::Instruction, 2> numbers;

 private:
  const ir::Program& program_;
  const ir::Instruction* at_;
};

std::optional<ByteTail::Sample> byte_of(Chain chain) {
  const bool is_scaled = chain.take(Op::round_code);
  if (is_scaled ? chain.imm != UINT8_MAX : !(chain.take(Op::min, UINT8_MAX) && chain.take(Op::max, 0)))
    return std::nullopt;
  if (!chain.take(is_scaled ? Op::fma : Op::shift_right_by)) return std::nullopt;
  const auto [factor, offset] = chain.numbers;
  if (!chain.take(is_scaled ? Op::to_float : Op::add) || !chain.take(Op::input)) return std::nullopt;
  return ByteTail::Sample{static_cast<int>(chain.imm),
                          is_scaled ? Finish::Kind::scaled : Finish::Kind::shifted,
                          is_scaled ? offset : chain.numbers[0], factor};
}

}  // namespace

std::optional<std::vector<Pick>> picks_of(const plan::Kernel& kernel) {
  std::vector<Pick> picks;
  for (const ir::Id output : kernel.head.outputs) {
    if (kernel.head.code[output].op != Op::input) return std::nullopt;
    Pick pick{0, static_cast<int>(kernel.head.code[output].imm)};
    while (pick.sample >= kernel.inputs[pick.port].samples) pick.sample -= kernel.inputs[pick.port++].samples;
    if (kernel.inputs[pick.port].sample_bytes != 1) return std::nullopt;
    picks.push_back(pick);
  }
  return picks;
}

Unpacking unpacking_of(int pixel_bytes, const std::vector<int>& samples, int layers) {
  const int pixel_pairs = 8 / std::max(pixel_bytes, count(samples));
  Unpacking how{.bytes = 2 * pixel_pairs * pixel_bytes,
                .pairs = pixel_pairs * count(samples),
                .pitch = layers / count(samples)};
  for (int p = 0; p < how.pairs; ++p) {
    const int first = p / count(samples) * 2 * pixel_bytes + samples[p % count(samples)];
    how.order.at(p / 2 * 4 + p % 2) = first;
    how.order.at(p / 2 * 4 + p % 2 + 2) = first + pixel_bytes;
  }
  return how;
}

std::optional<ByteTail> ByteTail::of(const plan::Kernel& kernel) {
  const int samples = count(kernel.tail.outputs);
  const auto holds_bytes = [](const plan::Port& port) { return port.sample_bytes == 1; };
  if (samples != count(kernel.tail.inputs) || !std::ranges::all_of(kernel.outputs, holds_bytes) ||
      (count(kernel.outputs) != 1 && count(kernel.outputs) != samples))
    return std::nullopt;
  ByteTail tail;
  for (const ir::Id output : kernel.tail.outputs) {
    const std::optional<Sample> sample = byte_of({kernel.tail, output});
    if (!sample) return std::nullopt;
    tail.samples_.push_back(*sample);
  }
  return tail;
}

std::vector<int> ByteTail::channels() const {
  std::vector<int> channels;
  for (const Sample& sample : samples_) channels.push_back(sample.channel);
  return channels;
}

std::optional<Finish> ByteTail::finish_for(const device::Job& job) const {
  const auto numbers = [&](const Sample& sample) {
    return std::tuple(sample.kind, bits_of(sample.addend, job.uniforms),
                      bits_of(sample.factor, job.uniforms));
  };
  const auto [kind, addend, factor] = numbers(samples_[0]);
  if (std::ranges::count(samples_, numbers(samples_[0]), numbers) != count(samples_)) return std::nullopt;
  if (kind == Finish::Kind::shifted)
    return Finish{.kind = kind, .bias = static_cast<int>(addend), .shift = static_cast<int>(factor % 32)};
  const Finish finish{kind, std::bit_cast<float>(addend), std::bit_cast<float>(factor)};
  const bool fits = 0x1p31 * std::abs(finish.scale) + std::abs(finish.offset) < 0x1p30;
  return fits ? std::optional(finish) : std::nullopt;
}

}  // namespace pf::cpu
