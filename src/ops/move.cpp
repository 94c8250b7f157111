// Composes moves, and writes them as loads.
#include "ops/move.hpp"

#include <utility>

namespace pf::ops {
namespace {

using ir::Value;

Value along(const Move::Line& line, Value position) {
  const auto whole = [](const ir::Scalar& number) { return Value(number, ir::Kind::i32); };
  if (line.direction.is(-1)) return whole(line.start) - position;
  const Value offset = line.direction.is(1) ? position : position * whole(line.direction);
  return line.start.is(0) ? offset : offset + whole(line.start);
}

}  // namespace

bool Move::is_none() const {
  return !transposes && x.start.is(0) && y.start.is(0) && x.direction.is(1) && y.direction.is(1);
}

Move Move::then(const Move& next) const {
  const auto chain = [](const Line& outer, const Line& inner) {
    return Line{outer.start + outer.direction * inner.start, outer.direction * inner.direction};
  };
  return {chain(x, transposes ? next.y : next.x), chain(y, transposes ? next.x : next.y),
          transposes != next.transposes};
}

Transform Move::matrix() const {
  Transform matrix = scaled_by(x.direction, y.direction, x.start, y.start);
  if (transposes) {
    for (auto& row : matrix) std::swap(row[0], row[1]);
  }
  return matrix;
}

ir::Pixel Move::load(const ir::Pixel& source) const {
  const Value column = along(x, transposes ? ir::pixel_y() : ir::pixel_x());
  return ir::load(source, column, along(y, transposes ? ir::pixel_x() : ir::pixel_y()));
}

}  // namespace pf::ops
