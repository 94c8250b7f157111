// Runs the start of a program on the host, for two pixels.
#include "cuda/launch/slant.hpp"

#include <cstdlib>
#include <optional>

#include "base/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace pf::cuda {
namespace {

/// Nothing if more than arithmetic leads to it.
std::optional<int> first_row_loaded(const ir::Program& program, const device::Job& job, int x, int y) {
  std::vector<std::uint32_t> values;
  values.reserve(program.code.size());
  for (const auto& [op, kind, operands, imm] : program.code) {
    std::array<std::uint32_t, 3> given{};
    for (int i = 0; i < std::min(count(operands), count(given)); ++i) given.at(i) = values[operands[i]];
    switch (op) {
      case ir::Op::load: return static_cast<int>(given[1]);
      case ir::Op::constant: values.push_back(imm); break;
      case ir::Op::uniform: values.push_back(job.uniforms[imm]); break;
      case ir::Op::x: values.push_back(x); break;
      case ir::Op::y: values.push_back(y); break;
      default:
        if (!is_arithmetic(op)) return std::nullopt;
        values.push_back(ir::evaluate(op, program.code[operands[0]].kind, given, imm));
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_slanted(const plan::Kernel& kernel, const device::Job& job, const device::Box& box) {
  constexpr std::int64_t columns_a_row = 32;
  if (kernel.prologue) return true;
  const int y = box.top + box.height() / 2;
  const int quarter = box.width() / 4;
  const std::optional<int> left = first_row_loaded(kernel.head, job, box.left + quarter, y);
  const std::optional<int> right = first_row_loaded(kernel.head, job, box.right - 1 - quarter, y);
  return !left || !right || columns_a_row * std::abs(*right - *left) > box.width() / 2;
}

}  // namespace pf::cuda
