// Borders, written in the IR.
#include "ops/sampling.hpp"

#include <array>

#include "base/arithmetic.hpp"

namespace pf::ops {
namespace {

using ir::Border;

/// In [0, period). The IR has no integer division: f32 finds the quotient to within one.
Value modulo(Value index, const Scalar& period) {
  const Value n = whole(period);
  const Value rest = index - round_to_int(floor(index * Value(1 / period))) * n;
  const Value raised = select(rest < 0, rest + n, rest);
  return select(raised < n, raised, raised - n);
}

}  // namespace

Parameter border_parameter(std::string_view fallback) {
  return {.name = "border",
          .type = Parameter::Type::word,
          .doc = "what lies beyond the edge",
          .fallback = fallback,
          .words = {ir::border_names.begin(), ir::border_names.end()}};
}

Parameter optional_border(std::string_view doc) {
  Parameter border = if_given(border_parameter({}));
  border.doc = doc;
  return border;
}

Parameter fill_parameter() {
  return {.name = "fill",
          .type = Parameter::Type::numbers,
          .doc = "the constant border: one value, one a colour or one a channel; all 0 by default",
          .optional = true};
}

void check_fill(const Args& args) {
  if (args.has("fill") && (!args.has("border") || args.word("border") != "constant")) {
    args.where("fill").fail("fill goes with border=constant");
  }
}

std::vector<Scalar> fill_of(const Picture& in, const Args& args) {
  std::vector<Scalar> fill(in.channels(), 0);
  if (!args.has("fill")) return fill;
  const bool names_alpha = count(args.numbers("fill")) == in.channels();
  fill = args.samples("fill", in, names_alpha ? in.channels() : in.colors());
  fill.resize(in.channels(), 1);
  return fill;
}

Outside outside_of(const Picture& in, const Args& args) {
  check_fill(args);
  return {static_cast<Border>(args.choice("border")), fill_of(in, args)};
}

Value fold(Border border, Value index, const Scalar& size, const Scalar& reach) {
  const Value wanted = index;
  const Value last = whole(size - 1);
  if (border == Border::wrap) {
    const Value n = whole(size);
    index = (reach < size).holds() ? select(index < 0, index + n, select(index > last, index - n, index))
                                   : modulo(index, size);
  } else if (border == Border::reflect || border == Border::reflect101) {
    const int repeats_edge = border == Border::reflect ? 1 : 0;
    if (!(reach < size).holds()) index = modulo(index, ir::max(2 * (size - 1 + repeats_edge), 1));
    const Value mirrored = select(index > last, last - (index - last - repeats_edge), index);
    index = max(mirrored, Value(-repeats_edge) - index);
  }
  const std::array operands{wanted, min(max(index, 0), last), whole(size)};
  return Value::emit(ir::Op::bordered, ir::Kind::i32, operands, static_cast<std::uint32_t>(border));
}

Pixel pixel_at(const Pixel& channels, Value x, Value y, const Scalar& width, const Scalar& height,
               const Outside& outside, const Scalar& reach) {
  const Value column = fold(outside.border, x, width, reach);
  const Value row = fold(outside.border, y, height, reach);
  Pixel pixel = load(channels, column, row);
  if (outside.border != Border::constant) return pixel;
  const Value same_column = equal(column, x);
  const Value inside = same_column & equal(row, y);
  for (int c = 0; c < count(pixel); ++c)
    pixel[c] = select(inside, pixel[c], Value(outside.fill[c], pixel[c].kind()));
  return pixel;
}

}  // namespace pf::ops
