// Reads the arguments that choose a border, and pixels under it.
#include "ops/sampling.hpp"

#include "base/arithmetic.hpp"

namespace pf::ops {

using ir::Border;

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
