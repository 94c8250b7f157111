// The ops that draw a box, a flip or a matrix for each image, with torchvision's distributions.
#include <array>
#include <numbers>

#include "base/arithmetic.hpp"
#include "ir/flow.hpp"
#include "ir/random.hpp"
#include "ir/scalar_math.hpp"
#include "ops/device_numbers.hpp"
#include "ops/draws.hpp"
#include "ops/pillow.hpp"
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

constexpr int max_erased_boxes = 8;

Parameter range_parameter(std::string_view name, std::string_view doc, std::string_view fallback,
                          Domain domain) {
  return {.name = name, .type = Type::numbers, .doc = doc, .fallback = fallback, .domain = domain};
}

void check_box_ranges(const Args& args) {
  pair_of(args, "ratio");
  if ((pair_of(args, "scale").low < 0).surely_holds())
    args.where("scale").fail("scale is a share of the area, from 0 up");
}

Extent size_of(const Args& args) { return {args.number("w"), args.number(args.has("h") ? "h" : "w")}; }

struct Attempt {
  Extent size;
  Scalar fits;
};

/// The first of ten random sizes that lies between the limits. `ratio` is of the width to the height.
Attempt draw_size(ir::HostProgram& host, const Scalar& area, const Interval& widths, const Interval& heights,
                  const Args& args) {
  const Interval scale = pair_of(args, "scale");
  const Interval ratio = pair_of(args, "ratio");
  const Interval half_logarithm{logarithm(ratio.low) / 2, logarithm(ratio.high) / 2};
  const auto is_within = [](const Scalar& side, const Interval& limits) {
    return (side > limits.low - 1) * (side < limits.high + 1);
  };
  Attempt first{{0, 0}, 0};
  for (int attempt = 0; attempt < 10; ++attempt) {
    const Scalar side = sqrt(area * scale.draw(host));
    const Scalar stretch = Scalar::apply(ir::HostOp::exp, half_logarithm.draw(host));
    const Extent size{round(side * stretch), round(side / stretch)};
    const Scalar is_taken =
        (1 - first.fits) * is_within(size.width, widths) * is_within(size.height, heights);
    first = {{first.size.width + keep(is_taken, size.width), first.size.height + keep(is_taken, size.height)},
             first.fits + is_taken};
  }
  return first;
}

Rectangle draw_corner(ir::HostProgram& host, const Extent& size, const Extent& image) {
  const Scalar x = draw_whole(host, 0, image.width - size.width + 1);
  return {x, draw_whole(host, 0, image.height - size.height + 1), size.width, size.height};
}

/// Where no size fits, it is the middle of the image, cut to the nearest ratio.
Rectangle draw_crop(ir::HostProgram& host, const Extent& image, const Args& args) {
  const auto [size, fits] =
      draw_size(host, image.width * image.height, {1, image.width}, {1, image.height}, args);
  const Rectangle box = draw_corner(host, size, image);
  const Interval ratio = pair_of(args, "ratio");
  const Scalar width = ir::min(image.width, round(image.height * ratio.high));
  const Scalar height = ir::min(image.height, round(image.width / ratio.low));
  return {select(fits, box.x, floor((image.width - width) / 2)),
          select(fits, box.y, floor((image.height - height) / 2)), select(fits, box.width, width),
          select(fits, box.height, height)};
}

bool is_told_nearest(const Picture& /*in*/, const Args& args) {
  return args.has("filter") && args.word("filter") == "nearest";
}

Op random_resized_crop() {
  return {.name = "random_resized_crop",
          .doc =
              "Resizes a random box of each image to one size. On u8 it equals torchvision's "
              "RandomResizedCrop on a Pillow image.",
          .args = {side_parameter("w", "the output's width"),
                   if_given(side_parameter("h", "the output's height; w by default")),
                   range_parameter("scale", "the range of the box's share of the area", "[0.08, 1]",
                                   Domain::finite),
                   range_parameter("ratio", "the range of its width over its height", "[3/4, 4/3]",
                                   Domain::positive),
                   filter_parameter("linear by default, or for labels nearest; random is linear or cubic")},
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = is_told_nearest,
          .check = check_box_ranges,
          .build = [](const Picture& in, const Args& args) {
            const Extent image = extent_of(in);
            check_sampled_extent(image, args);
            check_sampled_extent(size_of(args), args);
            const Spans spans = spans_of_part(image, draw_crop(in.graph->host(), image, args), size_of(args));
            return with_filter(in, Filter::linear, args, [&](Filter filter) {
              return resample(in, spans, {.filter = filter, .like = Peer::pillow});
            });
          }};
}

Op random_crop() {
  return {.name = "random_crop",
          .doc = "Keeps a box at a random place in each image.",
          .args = {side_parameter("w", "the box's width"),
                   if_given(side_parameter("h", "the box's height; w by default")),
                   optional_border("with one, a smaller image lies at a random place in the box"),
                   fill_parameter()},
          .takes = Takes::anything,
          .changes_size = true,
          .keeps_colors = true,
          .only_moves = always,
          .check = check_fill,
          .build = [](const Picture& in, const Args& args) {
            const auto [width, height] = extent_of(in);
            const Extent size = size_of(args);
            const auto start = [&](const Scalar& spare) {
              return draw_whole(in.graph->host(), ir::min(spare, 0), ir::max(spare, 0) + 1);
            };
            const Rectangle box{start(width - size.width), start(height - size.height), size.width,
                                size.height};
            return args.has("border") ? cut_anywhere(in, box, outside_of(in, args), args)
                                      : cut_inside(in, box, args.where());
          }};
}

Op random_flip() {
  return {.name = "random_flip",
          .doc = "Mirrors some of the images.",
          .args = {chance_parameter("the chance of it"),
                   {.name = "direction",
                    .type = Type::word,
                    .doc = "horizontal swaps left and right",
                    .fallback = "horizontal",
                    .words = {"horizontal", "vertical", "both"}}},
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = always,
          .check = check_chance,
          .build = [](const Picture& in, const Args& args) {
            return either(befalls(in, args), find_op("flip")->build(in, args), in);
          }};
}

void check_affine(const Args& args) {
  interval_of(args, "degrees", 0);
  pair_of(args, "scale");
  interval_of(args, "shear", 0);
  interval_of(args, "shear_y", 0);
  for (const Scalar& share : args.broadcast("translate", 2)) {
    if ((abs(share - 0.5) > 0.5).surely_holds())
      args.where("translate").fail("translate is a share of the side, from 0 to 1, not {}", share.pin());
  }
  if (args.has("center") && count(args.numbers("center")) != 2)
    args.where("center").fail("center takes [x, y]");
}

/// It undoes a shear along x, one along y, a turn, a scaling and a shift, in the reverse order.
Affine draw_matrix(ir::HostProgram& host, const Extent& size, const Args& args) {
  const auto angle = [&](std::string_view name) {
    return interval_of(args, name, 0).draw(host) * (std::numbers::pi / 180);
  };
  const auto sin = [](const Scalar& a) { return Scalar::apply(ir::HostOp::sin, a); };
  const auto cos = [](const Scalar& a) { return Scalar::apply(ir::HostOp::cos, a); };
  const auto shift = [&](const Scalar& most) { return round(draw_uniform(host, -most, most)); };
  const std::vector<Scalar> shares = args.broadcast("translate", 2);
  const std::vector center =
      args.has("center") ? args.numbers("center") : std::vector{size.width / 2, size.height / 2};

  const Scalar turn = angle("degrees");
  const Scalar x = center[0] + shift(shares[0] * size.width);
  const Scalar y = center[1] + shift(shares[1] * size.height);
  const Scalar scale = pair_of(args, "scale").draw(host);
  const Scalar shear_x = angle("shear");
  const Scalar shear_y = angle("shear_y");
  const Scalar slope = sin(shear_x) / cos(shear_x);
  const Scalar along = cos(turn - shear_y) / cos(shear_y);
  const Scalar across = sin(turn - shear_y) / cos(shear_y);
  const Scalar a = (cos(turn) - across * slope) / scale;
  const Scalar b = (sin(turn) + along * slope) / scale;
  const Scalar d = -across / scale;
  const Scalar e = along / scale;
  return {a, b, center[0] - a * x - b * y, d, e, center[1] - d * x - e * y};
}

Op random_affine() {
  return {.name = "random_affine",
          .doc =
              "Turns, shifts, scales and shears each image by random amounts. On u8 it is within one code of "
              "torchvision's "
              "RandomAffine on a Pillow image.",
          .args = {range_parameter("degrees", "clockwise: [low, high], or how far either way", "0",
                                   Domain::finite),
                   range_parameter("translate",
                                   "the furthest shift, as a share of the side: one number or [x, y]", "0",
                                   Domain::finite),
                   range_parameter("scale", "the range of the factor", "[1, 1]", Domain::positive),
                   range_parameter("shear", "degrees along x: [low, high], or how far either way", "0",
                                   Domain::finite),
                   range_parameter("shear_y", "likewise along y", "0", Domain::finite),
                   filter_parameter("nearest by default; random is linear or cubic"),
                   fill_parameter(),
                   {.name = "center",
                    .type = Type::numbers,
                    .doc = "[x, y] from the image's corner; its middle by default",
                    .optional = true}},
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = [](const Picture& in,
                           const Args& args) { return !args.has("filter") || is_told_nearest(in, args); },
          .check = check_affine,
          .build =
              [](const Picture& in, const Args& args) {
                const Affine matrix = draw_matrix(in.graph->host(), extent_of(in), args);
                return with_filter(in, Filter::nearest, args,
                                   [&](Filter filter) { return pillow_affine(in, matrix, filter, args); });
              }};
}

/// Inside a trace.
Value lies_in(const Rectangle& box) {
  const Value in_columns = ir::unsigned_less(ir::pixel_x() - whole(box.x), whole(box.width));
  return in_columns & ir::unsigned_less(ir::pixel_y() - whole(box.y), whole(box.height));
}

/// The noise is made only inside the box.
Picture with_noise_in(const Picture& in, const Rectangle& box) {
  return map(in, [&](Pixel pixel) {
    const std::vector<ir::Variable> colors(pixel.begin(), pixel.begin() + in.colors());
    ir::branch(lies_in(box), [&](const ir::Block&) {
      for (int c = 0; c < count(colors); c += 2) {
        const std::array<Value, 2> normals = ir::normals_from(draw_for_pixel(in.graph->host(), in.layers()));
        for (int own = c; own < std::min(c + 2, count(colors)); ++own) colors[own].set(normals.at(own - c));
      }
    });
    for (int c = 0; c < count(colors); ++c) pixel[c] = colors[c].get();
    return pixel;
  });
}

Picture with_box_erased(const Picture& in, const Rectangle& box, const Args& args) {
  ir::HostProgram& host = in.graph->host();
  if (args.word("noise") == "pixel") return with_noise_in(in, box);
  std::vector<Scalar> fill = fill_of(in, args);
  for (int c = 0; args.word("noise") == "box" && c < in.colors(); ++c) {
    std::vector<Scalar> layers(in.layers());
    for (Scalar& number : layers) number = draw_normal(host, 0, 1);
    fill[c] = host.layered(layers);
  }
  return map_color(in, [&](Value v, int c) { return select(lies_in(box), Value(fill[c]), v); });
}

/// The libraries give the ratio of the height to the width, so the box is drawn in the transposed image.
Picture erased(const Picture& in, const Args& args) {
  ir::HostProgram& host = in.graph->host();
  const auto [width, height] = extent_of(in);
  const Scalar is_erased = befalls(in, args);
  const Scalar boxes = draw_whole(host, 1, args.number("count") + 1);
  Picture out = in;
  for (int index = 0; index < args.number("count").pin(); ++index) {
    const Extent size = draw_size(host, width * height / boxes, {0, height - 1}, {0, width - 1}, args).size;
    const Scalar box_width = keep(index < boxes, size.height);
    out = with_box_erased(out, draw_corner(host, {box_width, size.width}, {width, height}), args);
  }
  return either(is_erased, out, in);
}

Op random_erase() {
  Parameter fill = fill_parameter();
  fill.doc = "one value, or one a colour; 0 by default";
  return {
      .name = "random_erase",
      .doc =
          "Overwrites the colours in a random box of some images, as torchvision's and timm's RandomErasing "
          "do.",
      .args =
          {chance_parameter("the chance of it"),
           range_parameter("scale", "the range of the boxes' share of the area", "[0.02, 0.33]",
                           Domain::finite),
           range_parameter("ratio", "the range of a box's height over its width", "[0.3, 3.3]",
                           Domain::positive),
           fill,
           {.name = "noise",
            .type = Type::word,
            .doc = "in place of the fill, normal numbers: one for each colour of a box, or of a pixel",
            .fallback = "none",
            .words = {"none", "box", "pixel"}},
           {.name = "count", .doc = "the most boxes, up to 8", .fallback = "1", .domain = Domain::counting}},
      .check =
          [](const Args& args) {
            check_chance(args);
            check_box_ranges(args);
            if (args.has("fill") && args.word("noise") != "none")
              args.where("fill").fail("give either a fill or noise");
            if ((args.number("count") > max_erased_boxes).holds())
              args.where("count").fail("count is at most {}", max_erased_boxes);
          },
      .build = erased};
}

}  // namespace

std::vector<Op> random_geometry_ops() {
  return {random_resized_crop(), random_crop(), random_flip(), random_affine(), random_erase()};
}

}  // namespace pf::ops
