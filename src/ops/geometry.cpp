// Ops that move whole pixels, and so copy samples exactly.
#include "ops/geometry.hpp"

#include <array>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using ir::Border;
using Type = Parameter::Type;

/// How far outside an image a reflected or wrapped border stays exact: see `fold`.
constexpr int max_folded_reach = 1 << 22;

/// How far the box sticks out of the image; 0 or less if it lies inside.
Scalar overhang(const Rectangle& box, const Extent& image) {
  return ir::max(ir::max(-box.x, box.x + box.width - image.width),
                 ir::max(-box.y, box.y + box.height - image.height));
}

/// A corner that is a device number cannot be refused, so it is held to a range. This is the box that then
/// sticks out furthest.
Rectangle holding_corner(Rectangle& box, const Extent& least, const Extent& most) {
  Rectangle worst = box;
  if (box.x.is_on_device()) box.x = clamp(floor(box.x), least.width, most.width), worst.x = most.width;
  if (box.y.is_on_device()) box.y = clamp(floor(box.y), least.height, most.height), worst.y = most.height;
  return worst;
}

Picture cut(const Picture& in, const Rectangle& box, const Args& args) {
  return args.has("border") ? cut_anywhere(in, box, outside_of(in, args), args)
                            : cut_inside(in, box, args.where());
}

void check_whole(const Args& args, std::string_view name, int least) {
  if (!args.has(name)) return;
  for (const Scalar& n : args.numbers(name)) {
    if (((floor(n) < n) + (n < least) + (n > max_side)).surely_holds()) {
      args.where(name).fail("{} must be a whole number from {} to {}, not {}", name, least, max_side,
                            n.pin());
    }
  }
}

Parameter box_border() {
  return optional_border("what lies beyond the edge; without one, the box must lie inside");
}

Op crop() {
  return {.name = "crop",
          .doc = "Keeps a box of the image.",
          .args = {{.name = "x", .doc = "the box's first column"},
                   {.name = "y", .doc = "the box's first row"},
                   side_parameter("w", "the box's width"),
                   side_parameter("h", "the box's height"),
                   box_border(),
                   fill_parameter()},
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = always,
          .check =
              [](const Args& args) {
                check_whole(args, "x", -max_side);
                check_whole(args, "y", -max_side);
                check_fill(args);
              },
          .build =
              [](const Picture& in, const Args& args) {
                return cut(in, {args.number("x"), args.number("y"), args.number("w"), args.number("h")},
                           args);
              }};
}

/// Where `size` pixels start in the middle of `side`.
Scalar middle(const Scalar& side, const Scalar& size, std::string_view rounding) {
  if (rounding == "transformers") return floor((side - size) / 2);
  const Scalar half = ir::max(side - size, 0) / 2;
  const Scalar padding = floor(ir::max(size - side, 0) / 2);
  return (rounding == "even" ? round(half) : floor(half)) - padding;
}

Op center_crop() {
  return {.name = "center_crop",
          .doc = "Keeps a box in the middle of the image. It starts at half of the spare pixels.",
          .args = {side_parameter("w", "the box's width"),
                   if_given(side_parameter("h", "the box's height; w by default")),
                   {.name = "round",
                    .type = Type::word,
                    .doc = "where half of an odd number goes; torchvision's goes to even. An odd pixel of "
                           "padding goes last, or for transformers first",
                    .fallback = "down",
                    .words = {"down", "even", "transformers"}},
                   box_border(),
                   fill_parameter()},
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = always,
          .check = check_fill,
          .build = [](const Picture& in, const Args& args) {
            const Extent image = extent_of(in);
            const Scalar width = args.number("w");
            const Scalar height = args.number(args.has("h") ? "h" : "w");
            const std::string& rounding = args.word("round");
            const Rectangle box{middle(image.width, width, rounding), middle(image.height, height, rounding),
                                width, height};
            return cut(in, box, args);
          }};
}

constexpr std::array<std::string_view, 4> sides{"left", "top", "right", "bottom"};

void check_pad(const Args& args) {
  bool has_any = args.has("sides");
  for (const std::string_view side : sides) {
    check_whole(args, side, 0);
    has_any = has_any || args.has(side);
  }
  if (!has_any) args.where().fail("pad needs a number of pixels, as in pad(4) or pad(left=4)");
  check_whole(args, "sides", 0);
  if (const int given = args.has("sides") ? count(args.numbers("sides")) : 1; 4 % given != 0) {
    args.where("sides").fail("pad takes 1, 2 or 4 numbers, not {}", given);
  }
  check_fill(args);
}

Scalar margin(const Args& args, int side) {
  if (args.has(sides.at(side))) return args.number(sides.at(side));
  return args.has("sides") ? args.numbers("sides")[side % count(args.numbers("sides"))] : 0;
}

Op pad() {
  const auto side = [](int index) {
    return Parameter{.name = sides.at(index), .doc = "that side alone", .optional = true};
  };
  return {.name = "pad",
          .doc = "Adds pixels around the image.",
          .args = {{.name = "sides",
                    .type = Type::gathered,
                    .doc = "how many: one number, [x, y] or [left, top, right, bottom]",
                    .optional = true},
                   side(0),
                   side(1),
                   side(2),
                   side(3),
                   border_parameter("constant"),
                   fill_parameter()},
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = always,
          .check = check_pad,
          .build = [](const Picture& in, const Args& args) {
            const auto [width, height] = extent_of(in);
            const Scalar left = margin(args, 0);
            const Scalar top = margin(args, 1);
            return cut(in, {-left, -top, left + width + margin(args, 2), top + height + margin(args, 3)},
                       args);
          }};
}

Op flip() {
  return {.name = "flip",
          .doc = "Mirrors the image.",
          .args = {{.name = "direction",
                    .type = Type::word,
                    .doc = "horizontal swaps left and right",
                    .fallback = "horizontal",
                    .words = {"horizontal", "vertical", "both"}}},
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = always,
          .build = [](const Picture& in, const Args& args) {
            const Extent size = extent_of(in);
            const std::string& direction = args.word("direction");
            Move move;
            if (direction != "vertical") move.x = {size.width - 1, -1};
            if (direction != "horizontal") move.y = {size.height - 1, -1};
            return moved(in, size, move);
          }};
}

Op transpose() {
  return {.name = "transpose",
          .doc = "Swaps rows and columns.",
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = always,
          .build = [](const Picture& in, const Args&) {
            const auto [width, height] = extent_of(in);
            return moved(in, {height, width}, {.transposes = true});
          }};
}

}  // namespace

Picture cut_anywhere(const Picture& in, Rectangle held, const Outside& outside, const Args& args) {
  const Extent image = extent_of(in);
  const Rectangle box = holding_corner(held, {-held.width, -held.height}, image);
  const Scalar reach = overhang(box, image);
  if ((ir::max(ir::max(box.width, box.x + box.width), ir::max(box.height, box.y + box.height)) > max_side)
          .holds()) {
    args.where().fail("the result would reach past {} pixels, which is the limit", with_commas(max_side));
  }
  const bool folds = outside.border != Border::constant && outside.border != Border::replicate;
  if (folds && (reach > max_folded_reach).holds()) {
    args.where("border").fail("border={} reaches at most {} pixels outside; use replicate or constant",
                              args.word("border"), with_commas(max_folded_reach));
  }
  const ir::NodeId node = in.graph->map({in.node}, box.width, box.height, [&](const Pixel& source) {
    const Value x = ir::pixel_x() + whole(held.x);
    return pixel_at(source, x, ir::pixel_y() + whole(held.y), image.width, image.height, outside, reach);
  });
  return in.with_node(node).read_through(scaled_by(1, 1, held.x, held.y), outside.border);
}

Picture cut_inside(const Picture& in, Rectangle held, const Location& where) {
  const Extent image = extent_of(in);
  const Rectangle box = holding_corner(
      held, {0, 0}, {ir::max(image.width - held.width, 0), ir::max(image.height - held.height, 0)});
  if ((overhang(box, image) > 0).holds()) {
    where.fail(
        "the {:.0f}x{:.0f} box at ({:.0f}, {:.0f}) reaches outside the {:.0f}x{:.0f} image; move it, or "
        "give a border",
        box.width.pin(), box.height.pin(), box.x.pin(), box.y.pin(), image.width.pin(), image.height.pin());
  }
  return moved(in, {box.width, box.height}, {{held.x}, {held.y}});
}

std::vector<Op> geometry_ops() { return {crop(), center_crop(), pad(), flip(), transpose()}; }

}  // namespace pf::ops
