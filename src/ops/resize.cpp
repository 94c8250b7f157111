// The ops resize and letterbox: their arguments, and the sizes that those ask for.
#include "ops/resize.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/arithmetic.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

Peer peer_of(const Args& args) {
  return args.has("like") ? static_cast<Peer>(args.choice("like")) : Peer::none;
}

Filter default_filter(Peer like) {
  if (like == Peer::opencv) return Filter::linear;
  return like == Peer::torch ? Filter::nearest : Filter::cubic;
}

Method method_of(const Args& args) {
  const Peer like = peer_of(args);
  const Filter filter =
      args.has("filter") ? static_cast<Filter>(args.choice("filter")) : default_filter(like);
  const bool usually = like == Peer::none || like == Peer::pillow;
  const bool antialias = args.has("antialias") ? args.flag("antialias") : usually;
  if (filter != Filter::nearest && filter != Filter::area && antialias != usually) {
    const Location& where = args.where("antialias");
    if (like == Peer::pillow) where.fail("Pillow always antialiases; leave out antialias or like");
    if (like == Peer::opencv) where.fail("OpenCV never antialiases; use filter=area, or leave out like");
  }
  if (like == Peer::torch && filter == Filter::lanczos) {
    args.where("filter").fail("like=torch takes the filters nearest, linear, cubic and area");
  }
  const bool sharper = like == Peer::opencv || (like == Peer::torch && !antialias);
  return {filter, antialias, cubic_constant(args, filter, sharper ? -0.75 : -0.5), like};
}

Method method_for(const Picture& in, const Args& args) {
  Method method = method_of(args);
  method.filter = filter_for(in, method.filter, args);
  return method;
}

bool takes_nearest(const Picture& /*in*/, const Args& args) {
  return method_of(args).filter == Filter::nearest;
}

Picture checked_resample(const Picture& in, const Spans& spans, const Args& args) {
  const Method method = method_for(in, args);
  check_sampled_extent(extent_of(in), args);
  check_sampled_extent({spans.x.scaled, spans.y.scaled}, args);
  return resample(in, spans, method);
}

/// `w` and `h` are the positional spellings of `width` and `height`.
std::optional<Scalar> side_of(const Args& args, std::string_view letter, std::string_view name) {
  if (args.has(letter) && args.has(name)) args.where(name).fail("{} is given twice", name);
  if (!args.has(letter) && !args.has(name)) return std::nullopt;
  return args.number(args.has(letter) ? letter : name);
}

void check_resize(const Args& args) {
  const bool has_width = side_of(args, "w", "width").has_value();
  const bool has_height = side_of(args, "h", "height").has_value();
  if ((args.has("w") && !has_height) || (args.has("h") && !has_width)) {
    args.where(args.has("w") ? "w" : "h")
        .fail(
            "one number could mean several sizes; give two, or name it width=, height=, shorter= or scale=");
  }
  const std::array ways{has_width || has_height, args.has("shorter"), args.has("scale")};
  if (std::ranges::count(ways, true) != 1) {
    args.where().fail("resize takes its size in one way: (w, h), width=, height=, shorter= or scale=");
  }
  if (args.word("fit") != "stretch" && !(has_width && has_height)) {
    args.where("fit").fail("fit needs both a width and a height");
  }
  if (args.has("box") && args.numbers("box").size() != 4)
    args.where("box").fail("box takes x, y, width and height");
  method_of(args);
}

Rounding rounding_of(const Args& args) {
  if (args.has("round")) return static_cast<Rounding>(args.choice("round"));
  return peer_of(args) == Peer::torch ? Rounding::down : Rounding::nearest;
}

/// Whether a peer finds this axis's positions from the sizes after all, where it was given a factor.
Scalar ignores_factor(const Span& span, const Spans& spans, const Method& method) {
  const auto grows_by = [](const Span& axis, int ratio) { return abs(axis.size - ratio * axis.source) < 1; };
  if (method.like == Peer::opencv) return grows_by(spans.x, 1) * grows_by(spans.y, 1);
  if (method.filter == Filter::nearest) {
    constexpr int small = 128;  // Up to this sum of sides, torch has a loop with shortcuts.
    return (spans.x.size + spans.y.size < small + 1) * (grows_by(span, 1) + grows_by(span, 2));
  }
  return method.filter == Filter::cubic && !method.antialias ? 0 : grows_by(span, 1);
}

Spans scaled_by(const Extent& source, const Method& method, const Args& args) {
  std::vector<Scalar> factors = args.broadcast("scale", 2);
  if (!args.flag("enlarge")) factors = {ir::min(factors[0], 1), ir::min(factors[1], 1)};
  const Scalar width = rounded_side(source.width * factors[0], rounding_of(args));
  const Scalar height = rounded_side(source.height * factors[1], rounding_of(args));
  const Spans spans{{source.width, width, width}, {source.height, height, height}};
  if (method.like != Peer::opencv && method.like != Peer::torch) return spans;

  const auto with_step = [&](Span span, const Scalar& factor) {
    const Scalar step = ir::min(1 / factor, 2 * span.source);  // A lone pixel's centre stays in the image.
    const Scalar ignored = ignores_factor(span, spans, method);
    span.given_step = ignored * span.step() + (1 - ignored) * step;
    return span;
  };
  return {with_step(spans.x, factors[0]), with_step(spans.y, factors[1])};
}

Extent scaled_extent(const Extent& source, const Args& args) {
  const Rounding rounding = rounding_of(args);
  if (args.has("shorter")) {
    return covering(source, {args.number("shorter"), args.number("shorter")}, rounding);
  }
  const Extent box{side_of(args, "w", "width").value_or(INFINITY),
                   side_of(args, "h", "height").value_or(INFINITY)};
  const bool has_both = (args.has("w") || args.has("width")) && (args.has("h") || args.has("height"));
  if (!has_both || args.word("fit") == "inside") return inside(source, box, rounding);
  return args.word("fit") == "cover" ? covering(source, box, rounding) : box;
}

/// At most `size` pixels from the middle.
Span trimmed(const Span& span, const Scalar& size) {
  const Scalar kept = ir::min(span.scaled, size);
  return {span.source, span.scaled, kept, -floor((span.scaled - kept) / 2)};
}

Spans spans_of(const Picture& in, const Args& args) {
  const Extent source = extent_of(in);
  if (args.has("scale")) return scaled_by(source, method_for(in, args), args);
  Extent scaled = scaled_extent(source, args);
  if (!args.flag("enlarge")) scaled = smaller(scaled, source);
  const Spans spans{{source.width, scaled.width, scaled.width},
                    {source.height, scaled.height, scaled.height}};
  if (args.word("fit") != "cover") return spans;
  return {trimmed(spans.x, args.number(args.has("w") ? "w" : "width")),
          trimmed(spans.y, args.number(args.has("h") ? "h" : "height"))};
}

/// A box of device numbers is rounded down, and moved and cut to lie inside the image.
Picture resize_box(const Picture& in, const Args& args) {
  const std::vector<Scalar>& box = args.numbers("box");
  const Method method = method_for(in, args);
  const std::optional<Scalar> width = side_of(args, "w", "width"), height = side_of(args, "h", "height");
  const bool stretches = width && height && args.word("fit") == "stretch" && args.flag("enlarge");
  const bool stays_inside = method.antialias || method.filter == Filter::nearest ||
                            method.filter == Filter::linear || method.filter == Filter::area;
  if (std::ranges::none_of(box, &Scalar::is_on_device) || !stretches || !stays_inside ||
      method.like != Peer::none) {
    for (int i = 0; i < 4; ++i) {
      if (((floor(box[i]) < box[i]) + (box[i] < (i < 2 ? 0 : 1))).holds())
        args.where("box").fail(
            "box takes whole numbers, from 0 for the corner and from 1 for the size, not {}", box[i].pin());
    }
    const Picture part = cut_inside(in, {box[0], box[1], box[2], box[3]}, args.where("box"));
    return checked_resample(part, spans_of(part, args), args);
  }
  const auto span = [&](int axis, const Scalar& image, const Scalar& size) {
    const Scalar source = clamp(floor(box[2 + axis]), 1, image);
    return Span{.source = source,
                .scaled = size,
                .size = size,
                .part = {{clamp(floor(box[axis]), 0, image - source), image}}};
  };
  return checked_resample(in, {span(0, extent_of(in).width, *width), span(1, extent_of(in).height, *height)},
                          args);
}

/// The two sides, the arguments that choose a Method, and then `more`.
std::vector<Parameter> parameters(bool needs_sides, const std::vector<Parameter>& more) {
  std::vector<Parameter> all{
      side_parameter("w", "the output's width"),
      side_parameter("h", "the output's height"),
      {.name = "filter",
       .type = Type::word,
       .doc = "cubic by default, or for labels nearest; bilinear and bicubic are other names for linear and "
              "cubic",
       .optional = true,
       .words = {"nearest", "linear", "cubic", "lanczos", "area"}},
      {.name = "antialias",
       .type = Type::flag,
       .doc = "widens linear, cubic and lanczos by the shrink factor; true by default",
       .optional = true},
      cubic_parameter(),
      {.name = "like",
       .type = Type::word,
       .doc = "gives that library's result, and takes its defaults",
       .optional = true,
       .words = {"pillow", "opencv", "torch"}},
      {.name = "enlarge", .type = Type::flag, .doc = "false lets no side grow", .fallback = "true"}};
  all[0].optional = all[1].optional = !needs_sides;
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Op resize() {
  return {
      .name = "resize",
      .doc =
          "Scales the image to a new size. The centre of output pixel i lies at (i + 0.5) * in / out, "
          "where source pixel k reaches from k to k + 1, and nearest takes the pixel there. With antialias "
          "the weights inside the image are scaled to a sum of 1; without, the edge repeats. lanczos has "
          "three lobes, and area weighs each pixel by how much of it is covered. Colour is weighed by "
          "alpha, except under like=opencv and like=torch.",
      .args = parameters(
          false, {if_given(side_parameter("width", "alone, the height keeps the shape")),
                  if_given(side_parameter("height", "alone, the width keeps the shape")),
                  if_given(side_parameter("shorter", "the shorter side; the longer keeps the shape")),
                  {.name = "scale",
                   .type = Type::numbers,
                   .doc = "a factor: one number or [x, y]",
                   .optional = true,
                   .domain = Domain::positive},
                  {.name = "fit",
                   .type = Type::word,
                   .doc = "inside keeps the shape within w by h; cover keeps it and crops to the middle",
                   .fallback = "stretch",
                   .words = {"stretch", "inside", "cover"}},
                  {.name = "round",
                   .type = Type::word,
                   .doc = "how a computed side becomes whole; by default to nearest, with halves to even, "
                          "but down under like=torch",
                   .optional = true,
                   .words = {"nearest", "down"}},
                  {.name = "box",
                   .type = Type::numbers,
                   .doc = "[x, y, width, height] of a part to crop first",
                   .optional = true}}),
      .takes = Takes::anything,
      .changes_size = true,
      .keeps_colors = true,
      .only_moves = takes_nearest,
      .check = check_resize,
      .build = [](const Picture& in, const Args& args) {
        return args.has("box") ? resize_box(in, args) : checked_resample(in, spans_of(in, args), args);
      }};
}

Op letterbox() {
  Parameter padding = fill_parameter();
  padding.doc = "the padding: one value, one a colour or one a channel; all 0 by default";
  return {
      .name = "letterbox",
      .doc =
          "Resizes to fit inside w by h with the same shape, and pads to that size. The inner size rounds "
          "to nearest, with halves to even, and an odd spare pixel goes right or below.",
      .args = parameters(true, {padding}),
      .takes = Takes::anything,
      .changes_size = true,
      .keeps_colors = true,
      .only_moves = takes_nearest,
      .check = [](const Args& args) { method_of(args); },
      .build =
          [](const Picture& in, const Args& args) {
            const Extent box{args.number("w"), args.number("h")};
            const Spans spans = letterbox_spans(extent_of(in), box, args.flag("enlarge"));
            const std::vector<Scalar> fill = fill_of(in, args);
            return map(checked_resample(in, spans, args), [&](Pixel pixel) {
              const Value in_columns = spans.x.covers(ir::pixel_x());
              const Value is_content = in_columns & spans.y.covers(ir::pixel_y());
              for (int c = 0; c < count(pixel); ++c) {
                pixel[c] = select(is_content, pixel[c], Value(fill[c], pixel[c].kind()));
              }
              return pixel;
            });
          }};
}

}  // namespace

std::vector<Op> resize_ops() { return {resize(), letterbox()}; }

}  // namespace pf::ops
