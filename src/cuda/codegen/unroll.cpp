// Copies a program for each pixel, and numbers equal values alike.
#include "cuda/codegen/unroll.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "base/arithmetic.hpp"

namespace pf::cuda {
namespace {

using ir::Id;
using ir::Op;

constexpr int not_steady = 2;

/// For each value, how much it changes from one pixel to the next in a row: -1, 0, 1 or `not_steady`.
std::vector<int> slopes_in(const ir::Program& program) {
  std::vector<int> slopes;
  for (const auto& [op, kind, operands, imm] : program.code) {
    int slope = op == Op::x ? 1 : 0;
    if (op == Op::input || std::ranges::any_of(operands, [&](Id id) { return slopes[id] != 0; }))
      slope = not_steady;
    if ((op == Op::add || op == Op::sub) && kind == ir::Kind::i32) {
      const int a = slopes[operands[0]];
      const int b = slopes[operands[1]];
      if (std::abs(a) + std::abs(b) == 1) slope = op == Op::add ? a + b : a - b;
    }
    slopes.push_back(slope);
  }
  return slopes;
}

class Unroller {
 public:
  explicit Unroller(const ir::Program& program) : program_(program), patch_{program.inputs, {}, {}} {}

  void add_pixel(std::uint32_t column, std::uint32_t row) {
    std::vector<Id> ids;
    for (ir::Instruction instruction : program_.code) {
      auto& [op, kind, operands, imm] = instruction;
      const Id place = op == Op::load ? operands[0] : 0;
      for (Id& operand : operands) operand = ids[operand];
      if (op == Op::load && std::abs(slopes_[place]) == 1)
        operands[0] = moved((column == 0 ? ids : first_ids_)[place], column * slopes_[place]);
      if (op == Op::x || op == Op::y) imm = op == Op::x ? column : row;
      if (op == Op::neighbor) operands = {moved(operands[0], column), moved(operands[1], row)};
      if ((op == Op::min || op == Op::max) && kind == ir::Kind::i32) std::ranges::sort(operands);
      ids.push_back(add(instruction));
    }
    for (const Id output : program_.outputs) patch_.outputs.push_back(ids[output]);
    if (column == 0) first_ids_ = ids;
  }

  /// Only what the outputs need, for one of them after another in that order.
  [[nodiscard]] ir::Program patch(std::span<const int> order) const {
    ir::Program sorted{patch_.inputs, {}, patch_.outputs};
    std::vector<Id> places(patch_.code.size(), -1);
    for (const int output : order) {
      for (std::vector<Id> wanted{patch_.outputs[output]}; !wanted.empty();) {
        const Id id = wanted.back();
        ir::Instruction instruction = patch_.code[id];
        const auto missing =
            std::ranges::find(instruction.operands, -1, [&](Id operand) { return places[operand]; });
        if (missing != instruction.operands.end()) {
          wanted.push_back(*missing);
          continue;
        }
        wanted.pop_back();
        if (places[id] >= 0) continue;
        for (Id& operand : instruction.operands) operand = places[operand];
        places[id] = count(sorted.code);
        sorted.code.push_back(std::move(instruction));
      }
      sorted.outputs[output] = places[patch_.outputs[output]];
    }
    return sorted;
  }

  [[nodiscard]] ir::Program patch() const { return without_dead_code(patch_); }

 private:
  Id add(const ir::Instruction& instruction) {
    const auto [entry, is_new] = known_.try_emplace(instruction, count(patch_.code));
    if (is_new) patch_.code.push_back(instruction);
    return entry->second;
  }

  Id moved(Id offset, std::uint32_t by) {
    if (patch_.code[offset].op == Op::constant)
      return add({Op::constant, ir::Kind::i32, {}, patch_.code[offset].imm + by});
    return add({Op::add, ir::Kind::i32, {offset, add({Op::constant, ir::Kind::i32, {}, by})}});
  }

  const ir::Program& program_;
  std::vector<int> slopes_ = slopes_in(program_);
  std::vector<Id> first_ids_;  // Of the first pixel in the row.
  ir::Program patch_;
  std::map<ir::Instruction, Id> known_;
};

}  // namespace

ir::Program unrolled(const ir::Program& program, int columns, int rows) {
  if (columns * rows == 1) return program;
  Unroller unroller(program);
  for (int i = 0; i < columns * rows; ++i) unroller.add_pixel(i % columns, i / columns);
  if (!only_ranks_codes(program)) return unroller.patch();

  // Channels share no work, nor do columns if the program reads only its own. One at a time, they need fewer
  // registers.
  const int channels = count(program.outputs);
  const bool reads_own_column = std::ranges::all_of(program.code, [&](const ir::Instruction& instruction) {
    return instruction.op != Op::neighbor || program.code[instruction.operands[0]].imm == 0;
  });
  std::vector<int> order(static_cast<std::size_t>(channels) * columns * rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](int output) { return output % (reads_own_column ? channels * columns : channels); });
  return unroller.patch(order);
}

bool loads_along_rows(const ir::Program& program) {
  const std::vector<int> slopes = slopes_in(program);
  return std::ranges::all_of(program.code, [&](const ir::Instruction& instruction) {
    const auto& [op, kind, operands, imm] = instruction;
    return op == Op::load ? std::abs(slopes[operands[0]]) == 1 && slopes[operands[1]] == 0 : !is_control(op);
  });
}

bool only_ranks_codes(const ir::Program& program) {
  const auto is_constant = [&](Id id) { return program.code[id].op == Op::constant; };
  const auto ranks = [&](const ir::Instruction& instruction) {
    const auto& [op, kind, operands, imm] = instruction;
    if (op == Op::neighbor)
      return program.inputs[imm].bits == program.inputs[0].bits && std::ranges::all_of(operands, is_constant);
    return op == Op::constant ||
           ((op == Op::min || op == Op::max) && std::ranges::none_of(operands, is_constant));
  };
  return contains(program, Op::neighbor) && program.inputs[0].bits < 32 &&
         std::ranges::all_of(program.code, ranks);
}

}  // namespace pf::cuda
