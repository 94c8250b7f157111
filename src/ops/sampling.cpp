// Reads the arguments that choose a border, and pixels under it.
#include "ops/sampling.hpp"

#include "base/arithmetic.hpp"
#include "ops/color_names.hpp"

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
          .or_word = Parameter::OrWord::color,
          .doc = "the constant border: one value, one a colour or one a channel; all 0 by default",
          .optional = true,
          .domain = Domain::finite_or_nan};
}

void check_fill(const Args& args) {
  if (args.has("fill") && (!args.has("border") || args.word("border") != "constant")) {
    args.where("fill").fail("fill goes with border=constant");
  }
}

std::vector<Scalar> color_of(const Args& args, std::string_view name, const Format& format) {
  const Location& where = args.where(name);
  const Format colored = assuming_alpha(format);
  if (!has_full_scale(format) || format.channel_count != 0 || (has_channel_a(format) && !has_alpha(colored)))
    where.fail("{} has no colours, so give {} as numbers", format.name(), name);
  auto [red, green, blue, alpha] = color_named(args.word(name), where);
  if (alpha < 1 && !has_alpha(colored))
    where.fail("the image has no alpha to be transparent; put to(rgba) first");
  const auto& luma = luma_weights[0];
  std::vector<Scalar> color{red, green, blue};
  if (format.channels() < 3) color = {green + luma[0] * (red - green) + luma[2] * (blue - green)};
  if (!has_alpha(colored)) return color;
  for (Scalar& value : color) value = value * (format.alpha == Alpha::premultiplied ? alpha : 1);
  color.emplace_back(alpha);
  return color;
}

std::vector<Scalar> fill_of(const Picture& in, const Args& args) {
  std::vector<Scalar> fill(in.channels(), 0);
  if (!args.has("fill")) return fill;
  if (args.is_word("fill")) {
    fill = color_of(args, "fill", in.format);
  } else {
    const bool names_alpha = count(args.numbers("fill")) == in.channels();
    fill = args.samples("fill", in, names_alpha ? in.channels() : in.colors());
    fill.resize(in.channels(), 1);
  }
  for (Scalar& value : fill) value = in.sample(value);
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
