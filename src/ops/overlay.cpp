// The op that lays a small image, such as a watermark, over a part of a large one.
#include "base/arithmetic.hpp"
#include "ir/elementary.hpp"
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

/// Premultiplied, with an alpha, and at the width that was asked for.
Picture sized_layer(const Picture& given, const Extent& canvas, const Args& args) {
  const Picture image = assuming_alpha(given);
  Picture layer = map(image, [&](Pixel pixel) {
    if (has_alpha(image.format)) return image.format.alpha == Alpha::straight ? premultiply(pixel) : pixel;
    pixel.emplace_back(1.0F);
    return pixel;
  });
  layer.format.alpha = Alpha::premultiplied;
  if (!args.has("width")) return layer;
  const Extent own = extent_of(layer);
  const Scalar asked = args.number("width");
  const Scalar width = rounded_side(select(asked > 1, asked, asked * canvas.width), Rounding::nearest);
  const Scalar height = rounded_side(own.height * width / own.width, Rounding::nearest);
  check_sampled_extent(own, args);
  check_sampled_extent({width, height}, args);
  return resample(layer, {{own.width, width, width}, {own.height, height, height}}, {});
}

/// `side` is 0, 1 or 2 for the start, the middle or the end.
Scalar place(int side, const Scalar& room, const Scalar& margin) {
  return floor(side * room / 2) + (side == 2 ? -margin : margin) * (side == 1 ? 0 : 1);
}

Picture overlaid(const Picture& given, const Args& args) {
  const Picture in = assuming_alpha(given);
  const Picture& image = args.image("image");
  check_has_floats(image, args.text("image"), args.where("image"));
  if (image.layers() > 1 || assuming_alpha(image).colors() % 2 == 0 || in.colors() % 2 == 0)
    args.where("image").fail("overlay takes grey or RGB, with or without alpha, and not channels of data");
  const Extent canvas = extent_of(in);
  const Picture layer = sized_layer(image, canvas, args);
  const Extent size = extent_of(layer);

  std::vector<Scalar> margins = args.broadcast("margin", 2);
  for (Scalar& margin : margins)
    margin = round(select(abs(margin) < 1, margin * ir::min(canvas.width, canvas.height),
                          clamp(margin, -max_sampled_side, max_sampled_side)));
  const int anchor = args.choice("anchor");
  const Scalar left = place(anchor % 3, canvas.width - size.width, margins[0]);
  const Scalar top = place(anchor / 3, canvas.height - size.height, margins[1]);

  const int colors = std::max(in.colors(), layer.colors());
  const bool is_straight = has_alpha(in.format) && in.format.alpha == Alpha::straight;
  const ir::NodeId node =
      in.graph->map({in.node, layer.node}, canvas.width, canvas.height, [&](const Pixel& all) {
        const Value x = ir::pixel_x() - whole(left), y = ir::pixel_y() - whole(top);
        const Value column = ir::clamp(x, 0, whole(size.width - 1)),
                    row = ir::clamp(y, 0, whole(size.height - 1));
        const Pixel above = load({all.begin() + in.channels(), all.end()}, column, row);
        const Value is_level = equal(y, row);
        const Value opacity =
            select(equal(x, column) & is_level, Value(clamp(args.number("opacity"), 0, 1)), 0.0F);
        const Value cover = saturate(above.back()) * opacity;

        Pixel below(all.begin(), all.begin() + in.channels());
        below.insert(below.begin(), colors - in.colors(), Value(below[0]));
        Pixel result = is_straight ? premultiply(below) : below;
        for (int c = 0; c < count(result); ++c)
          result[c] = fma(result[c], 1.0F - cover, c < colors ? above[c % layer.colors()] * opacity : cover);
        if (is_straight) result = unpremultiply(result);
        // What it does not touch stays to the bit, even under an alpha of 0.
        for (int c = 0; c < count(result); ++c) result[c] = select(cover > 0.0F, result[c], below[c]);
        return result;
      });
  return in.with_node(node, with_channels(in.format, in.channels() + colors - in.colors()));
}

}  // namespace

Op overlay_op() {
  return {
      .name = "overlay",
      .doc =
          "Lays another image, such as a watermark, over a part of this one. That image may have any size, "
          "and "
          "what lies past the edge is cut off. Grey spreads to colour if either has colours.",
      .args =
          {{.name = "image", .type = Parameter::Type::image, .doc = "what goes on top"},
           {.name = "anchor",
            .type = Parameter::Type::word,
            .doc = "where it goes",
            .fallback = "bottom_right",
            .words = {"top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom",
                      "bottom_right"}},
           {.name = "margin",
            .type = Parameter::Type::numbers,
            .doc = "from the edges that it is anchored to: one number or [x, y]; in pixels or, under 1, as a "
                   "share of the shorter side",
            .fallback = "0"},
           {.name = "width",
            .doc = "what it is resized to: in pixels or, up to 1, as a share of this image's width",
            .optional = true,
            .domain = Domain::positive},
           {.name = "opacity", .doc = "from 0 to 1", .fallback = "1"}},
      .needs_colors = true,
      .check =
          [](const Args& args) {
            if ((abs(args.number("opacity") - 0.5) > 0.5).surely_holds())
              args.where("opacity").fail("opacity is from 0 to 1, not {}", args.number("opacity").pin());
          },
      .build = overlaid};
}

}  // namespace pf::ops
