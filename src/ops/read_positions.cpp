// What comes from pixels or from variables counts as a mere offset, as do rounding and clamping: a blur or a
// displacement leaves the picture where it is.
#include "ops/read_positions.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "ir/evaluate.hpp"

namespace pf::ops {
namespace {

using Row = std::array<double, 3>;

/// Enough for the sine of an angle, which is a long polynomial.
constexpr int max_depth = 200;

bool is_constant(const Row& row) { return row[0] == 0 && row[1] == 0; }
bool have_one_slope(const Row& a, const Row& b) { return a[0] == b[0] && a[1] == b[1]; }
Row scaled(const Row& row, double factor) { return {row[0] * factor, row[1] * factor, row[2] * factor}; }
Row added(const Row& a, const Row& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

std::optional<Row> multiplied(const Row& a, const Row& b) {
  if (!is_constant(a) && !is_constant(b)) return std::nullopt;
  return is_constant(a) ? scaled(b, a[2]) : scaled(a, b[2]);
}

std::optional<Row> either(const Row& a, const Row& b) {
  if (is_constant(a) || is_constant(b)) return is_constant(a) ? b : a;
  return have_one_slope(a, b) ? std::optional(a) : std::nullopt;
}

/// For operands of which some depend on the position.
std::optional<Row> apply(ir::Op op, std::uint32_t imm, std::span<const Row> operands) {
  const Row& a = operands.front();
  const Row& last = operands.back();
  switch (op) {
    case ir::Op::to_float:
    case ir::Op::floor:
    case ir::Op::truncate:
    case ir::Op::round_to_int:
    case ir::Op::saturate: return a;
    case ir::Op::add: return added(a, last);
    case ir::Op::sub: return added(a, scaled(last, -1));
    case ir::Op::mul: return multiplied(a, last);
    case ir::Op::div:
    case ir::Op::quotient: return is_constant(last) ? std::optional(scaled(a, 1 / last[2])) : std::nullopt;
    case ir::Op::shift_left: return scaled(a, std::exp2(imm));
    case ir::Op::shift_right: return scaled(a, 1 / std::exp2(imm));
    case ir::Op::shift_left_by:
      return is_constant(last) ? std::optional(scaled(a, std::exp2(last[2]))) : std::nullopt;
    case ir::Op::shift_right_by:
      return is_constant(last) ? std::optional(scaled(a, std::exp2(-last[2]))) : std::nullopt;
    case ir::Op::min:
    case ir::Op::max: return either(a, last);
    case ir::Op::fma: {
      const std::optional<Row> product = multiplied(a, operands[1]);
      return product ? std::optional(added(*product, last)) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

}  // namespace

void ReadPositions::add(const Picture& image, Value x, Value y, bool are_offsets) {
  if (!image.trail) return;
  const bool is_fixed = are_offsets && x.op() == ir::Op::constant && y.op() == ir::Op::constant;
  shared_ = is_fixed && shared_.value_or(image.trail) == image.trail ? image.trail : nullptr;
  for (int axis = 0; is_fixed && axis < 2; ++axis) {
    const Value offset = axis == 0 ? x : y;
    least_offset_[axis] = std::min(least_offset_[axis], as_number(offset.kind(), offset.imm()));
    greatest_offset_[axis] = std::max(greatest_offset_[axis], as_number(offset.kind(), offset.imm()));
  }

  const std::optional<Matrix> to_input = traced_matrix(image.trail);
  agree_ = agree_ && to_input;
  if (!agree_) return;
  const Linear across = linear(x);
  const Linear down = linear(y);
  agree_ = across && down;
  if (!agree_) return;
  const double own = are_offsets ? 1 : 0;
  const Matrix read = product(*to_input, {added(*across, {own, 0, 0}), added(*down, {0, own, 0}), {0, 0, 1}});
  if (!first_) {
    first_ = read;
    lowest_ = highest_ = {read[0][2], read[1][2]};
  }
  for (int axis = 0; axis < 2; ++axis) {
    agree_ = agree_ && have_one_slope(read[axis], (*first_)[axis]);
    lowest_[axis] = std::min(lowest_[axis], read[axis][2]);
    highest_[axis] = std::max(highest_[axis], read[axis][2]);
  }
}

Trail ReadPositions::trail(const Extent& size) const {
  const bool is_centered =
      least_offset_[0] == -greatest_offset_[0] && least_offset_[1] == -greatest_offset_[1];
  if (const Trail own = shared_.value_or(nullptr);
      own && is_centered && own->size.width.is(size.width) && own->size.height.is(size.height))
    return own;
  if (!agree_ || !first_) return nullptr;
  Matrix middle = *first_;
  for (int axis = 0; axis < 2; ++axis) middle[axis][2] = (lowest_[axis] + highest_[axis]) / 2;
  const double area = middle[0][0] * middle[1][1] - middle[0][1] * middle[1][0];
  if (!std::isnormal(area) || !std::isfinite(middle[0][2] + middle[1][2])) return nullptr;
  Step step{.size = size, .is_estimate = true};
  for (int i = 0; i < 9; ++i) step.to_before[i / 3][i % 3] = middle[i / 3][i % 3];
  return std::make_shared<Step>(step);
}

ReadPositions::Linear ReadPositions::linear(Value value, int depth) {
  if (const auto found = known_.find(value.id()); found != known_.end()) return found->second;
  return known_[value.id()] = depth < max_depth ? work_out(value, depth) : std::nullopt;
}

ReadPositions::Linear ReadPositions::work_out(Value value, int depth) {
  switch (value.op()) {
    case ir::Op::x: return Row{1, 0, 0};
    case ir::Op::y: return Row{0, 1, 0};
    case ir::Op::constant: return Row{0, 0, as_number(value.kind(), value.imm())};
    case ir::Op::uniform: return Row{0, 0, value.scalar().peek()};
    default: break;
  }
  if (!is_arithmetic(value.op())) return Row{};

  const std::vector<Value> operands = value.operands();
  std::vector<Row> rows;
  for (const Value& operand : operands) {
    const Linear row = linear(operand, depth + 1);
    if (row) rows.push_back(*row);
  }
  const bool is_whole = rows.size() == operands.size();
  if (is_whole && std::ranges::all_of(rows, is_constant)) {
    std::array<std::uint32_t, 3> bits{};
    for (int i = 0; i < count(rows); ++i) {
      const ir::Kind kind = operands[i].kind();
      bits.at(i) =
          kind == ir::Kind::f32 || std::abs(rows[i][2] + 0.5) < 0x1p31 ? as_bits(kind, rows[i][2]) : 0;
    }
    return Row{0, 0,
               as_number(value.kind(), ir::evaluate(value.op(), operands[0].kind(), bits, value.imm()))};
  }
  if (value.op() != ir::Op::select) return is_whole ? apply(value.op(), value.imm(), rows) : std::nullopt;
  const Linear condition = linear(operands[0]);
  const Linear if_true = linear(operands[1]);
  const Linear if_false = linear(operands[2]);
  if (condition && is_constant(*condition)) return (*condition)[2] != 0 ? if_true : if_false;
  return if_true && if_false ? either(*if_true, *if_false) : std::nullopt;
}

}  // namespace pf::ops
