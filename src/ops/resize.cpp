// The ops resize, letterbox and fit_tiles, and their arguments.
#include "ops/resize.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "ops/op.hpp"
#include "ops/resize_sizes.hpp"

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

Picture padded_resample(const Picture& in, const Spans& spans, const Args& args) {
  const std::vector<Scalar> fill = fill_of(in, args);
  return map(checked_resample(in, spans, args), [&](Pixel pixel) {
    const Value in_columns = spans.x.covers(ir::pixel_x());
    const Value is_content = in_columns & spans.y.covers(ir::pixel_y());
    for (int c = 0; c < count(pixel); ++c)
      pixel[c] = select(is_content, pixel[c], Value(fill[c], pixel[c].kind()));
    return pixel;
  });
}

void check_resize(const Args& args) {
  check_size(args);
  if (args.has("box") && args.numbers("box").size() != 4)
    args.where("box").fail("box takes x, y, width and height");
  method_of(args);
}

Spans spans_of(const Picture& in, const Args& args) {
  return spans_for(extent_of(in), method_for(in, args), args);
}

Picture resize_box(const Picture& in, const Args& args) {
  const std::vector<Scalar>& box = args.numbers("box");
  const Method method = method_for(in, args);
  const std::optional<Scalar> width = side_of(args, "w", "width"), height = side_of(args, "h", "height");
  const bool stretches = width && height && args.word("fit") == "stretch" && args.flag("enlarge");
  const bool stays_inside = method.antialias || method.filter == Filter::nearest ||
                            method.filter == Filter::linear || method.filter == Filter::area;
  const bool has_way =
      method.like == Peer::none || (method.like == Peer::pillow && method.filter != Filter::nearest &&
                                    (method.filter != Filter::area || in.format.type == SampleType::u8));
  const bool is_plain =
      !args.has("multiple_of") && !args.has("max_size") && !args.has("min_pixels") && !args.has("max_pixels");
  if (std::ranges::none_of(box, &Scalar::is_on_device) || !stretches || !stays_inside || !has_way ||
      !is_plain) {
    for (int i = 0; i < 4; ++i) {
      if (((floor(box[i]) < box[i]) + (box[i] < (i < 2 ? 0 : 1))).holds())
        args.where("box").fail(
            "box takes whole numbers, from 0 for the corner and from 1 for the size, not {}", box[i].pin());
    }
    const Picture part = cut_inside(in, {box[0], box[1], box[2], box[3]}, args.where("box"));
    return checked_resample(part, spans_of(part, args), args);
  }
  return checked_resample(
      in, spans_of_part(extent_of(in), {box[0], box[1], box[2], box[3]}, {*width, *height}), args);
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
          false,
          {if_given(side_parameter("width", "alone, the height keeps the shape")),
           if_given(side_parameter("height", "alone, the width keeps the shape")),
           if_given(side_parameter("shorter", "the shorter side; the longer keeps the shape")),
           {.name = "scale",
            .type = Type::numbers,
            .doc = "a factor: one number or [x, y]",
            .optional = true,
            .domain = Domain::positive},
           {.name = "fit",
            .type = Type::word,
            .doc = "inside keeps the shape within w by h; outside keeps it around them, and cover then crops "
                   "to the middle",
            .fallback = "stretch",
            .words = {"stretch", "inside", "cover", "outside"}},
           {.name = "round",
            .type = Type::word,
            .doc = "how a computed side becomes whole; by default to nearest, with halves to even, "
                   "but down under like=torch; the last two follow that library to the pixel",
            .optional = true,
            .words = {"nearest", "down", "transformers", "timm"}},
           {.name = "box",
            .type = Type::numbers,
            .doc = "[x, y, width, height] of a part to crop first",
            .optional = true},
           if_given(
               side_parameter("max_size", "the most that the longer side may be; alone, what it becomes")),
           if_given(side_parameter("multiple_of", "each side goes to the nearest multiple of this")),
           {.name = "min_pixels",
            .doc = "a result with fewer grows, in the same shape",
            .optional = true,
            .domain = Domain::positive},
           {.name = "max_pixels",
            .doc = "a result with more shrinks, in the same shape",
            .optional = true,
            .domain = Domain::positive},
           if_given(side_parameter(
               "patches", "the size is the largest that has at most so many squares of multiple_of"))}),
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
            return padded_resample(in, letterbox_spans(extent_of(in), box, args.flag("enlarge")), args);
          }};
}

void check_tiles(const Args& args) {
  if (args.numbers("grids").size() % 2 != 0)
    args.where("grids").fail("grids takes pairs of columns and rows");
  method_of(args);
}

Op fit_tiles() {
  return {.name = "fit_tiles",
          .doc =
              "Resizes to the grid of tiles that suits the image best, for patchify to cut apart. stretch "
              "takes the grid that is "
              "nearest in shape, as InternVL does. pad takes the one that keeps the most pixels, and then "
              "wastes the fewest, as LLaVA-NeXT does.",
          .args =
              [] {
                std::vector<Parameter> all =
                    parameters(true, {{.name = "grids",
                                       .type = Type::numbers,
                                       .doc = "columns and rows, for each grid in turn",
                                       .domain = Domain::counting},
                                      {.name = "fit",
                                       .type = Type::word,
                                       .doc = "pad keeps the shape",
                                       .fallback = "stretch",
                                       .words = {"stretch", "pad"}},
                                      fill_parameter()});
                all[0].doc = "a tile's width";
                all[1].doc = "a tile's height";
                std::ranges::rotate(all.begin() + 2, all.end() - 3, all.end() - 2);  // The grids go third.
                std::erase_if(all, [](const Parameter& it) { return it.name == "enlarge"; });
                return all;
              }(),
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = takes_nearest,
          .check = check_tiles,
          .build =
              [](const Picture& in, const Args& args) {
                const Spans spans = tile_spans(extent_of(in), args);
                return spans.x.offset ? padded_resample(in, spans, args) : checked_resample(in, spans, args);
              }};
}

}  // namespace

std::vector<Op> resize_ops() { return {resize(), letterbox(), fit_tiles()}; }

}  // namespace pf::ops
