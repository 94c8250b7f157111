// Borders, written in the IR.
#include "ir/fold.hpp"

#include <array>

namespace pf::ir {
namespace {

Value as_index(const Scalar& number) { return {number, Kind::i32}; }

/// In [0, period). The IR has no integer division: f32 finds the quotient to within one.
Value modulo(Value index, const Scalar& period) {
  const Value n = as_index(period);
  const Value rest = index - round_to_int(floor(index * Value(1 / period))) * n;
  const Value raised = select(rest < 0, rest + n, rest);
  return select(raised < n, raised, raised - n);
}

}  // namespace

Value fold(Border border, Value index, const Scalar& size, const Scalar& reach) {
  const Value wanted = index;
  const Value last = as_index(size - 1);
  if (border == Border::wrap) {
    const Value n = as_index(size);
    index = (reach < size).holds() ? select(index < 0, index + n, select(index > last, index - n, index))
                                   : modulo(index, size);
  } else if (border == Border::reflect || border == Border::reflect101) {
    const int repeats_edge = border == Border::reflect ? 1 : 0;
    if (!(reach < size).holds()) index = modulo(index, max(2 * (size - 1 + repeats_edge), 1));
    const Value mirrored = select(index > last, last - (index - last - repeats_edge), index);
    index = max(mirrored, Value(-repeats_edge) - index);
  }
  const std::array operands{wanted, min(max(index, 0), last), as_index(size)};
  return Value::emit(Op::bordered, Kind::i32, operands, static_cast<std::uint32_t>(border));
}

}  // namespace pf::ir
