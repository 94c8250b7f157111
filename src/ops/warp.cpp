// The ops that read each output pixel from anywhere in the source.
#include "ops/warp.hpp"

#include <numbers>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

Filter filter_of(const Args& args) {
  return args.has("filter") ? static_cast<Filter>(args.choice("filter")) : Filter::linear;
}

bool samples_nearest(const Picture& /*in*/, const Args& args) { return filter_of(args) == Filter::nearest; }

void check_sampler(const Args& args) {
  cubic_constant(args, filter_of(args));
  check_fill(args);
  if (filter_of(args) == Filter::nearest && args.flag("antialias"))
    args.where("antialias").fail("antialias averages, so it goes with the filters linear and cubic");
}

Sampler sampler_of(const Picture& in, const Args& args, Filter filter) {
  check_sampled_extent(extent_of(in), args);
  return {filter_for(in, filter, args), cubic_constant(args, filter_of(args)), outside_of(in, args)};
}

std::vector<Parameter> with_sampler(std::vector<Parameter> own) {
  own.insert(own.end(),
             {{.name = "filter",
               .type = Type::word,
               .doc = "linear by default, or for labels nearest",
               .optional = true,
               .words = {"nearest", "linear", "cubic"}},
              cubic_parameter(),
              border_parameter("constant"),
              fill_parameter(),
              {.name = "antialias",
               .type = Type::flag,
               .doc = "widens the filter where the image shrinks, so that fine lines make no false patterns",
               .fallback = "false"}});
  return own;
}

Picture sampled(const Picture& in, const Extent& size, const Sampler& sampler,
                const std::vector<ir::NodeId>& guides, const NearbyPoint& where, const Args& args) {
  if (holds_labels(in.format) && args.flag("antialias"))
    args.where("antialias").fail("antialias would blend labels");
  if (sampler.filter != Filter::nearest && args.flag("antialias"))
    return antialiased_warp(in, size, sampler, guides, where);
  return warp(in, size, sampler, guides, [&](const Pixel& pixel) { return where(pixel, 0, 0); });
}

Picture transformed(const Picture& in, const Transform& to_source, bool perspective, const Extent& size,
                    Filter filter, const Args& args) {
  check_sampled_extent(size, args);
  const Sampler sampler = sampler_of(in, args, filter);
  const auto where = [&](const Pixel&, int right, int down) {
    return source_point(to_source, perspective, extent_of(in), size, right, down);
  };
  return sampled(in, size, sampler, {}, where, args)
      .read_through(to_source, sampler.outside.border, perspective);
}

Transform matrix_of(const Args& args, int rows) {
  const std::vector<Scalar>& numbers = args.numbers("m");
  if (count(numbers) != 3 * rows) {
    args.where("m").fail("m takes {} numbers, by rows, not {}", 3 * rows, numbers.size());
  }
  Transform m{{{}, {}, {0, 0, 1}}};
  for (int i = 0; i < count(numbers); ++i) m[i / 3][i % 3] = numbers[i];
  const Scalar flattens = is_singular(m);
  if (flattens.surely_holds())
    args.where("m").fail("m is singular: it flattens the image to a line or a point; check its rows");
  for (int i = 0; flattens.is_on_device() && i < count(numbers); ++i)
    m[i / 3][i % 3] = select(flattens, identity_matrix[i / 3][i % 3], numbers[i]);
  return m;
}

/// An affine warp has a matrix of two rows, and a perspective warp one of three.
template <int Rows>
Op warp_by_matrix(std::string_view name, std::string_view doc) {
  return {.name = name,
          .doc = doc,
          .args = with_sampler(
              {{.name = "m",
                .type = Type::numbers,
                .doc = Rows == 2 ? "a list of 6 numbers, by rows" : "a list of 9 numbers, by rows"},
               if_given(side_parameter("w", "the output's width; the input's by default")),
               if_given(side_parameter("h", "the output's height; the input's by default")),
               {.name = "inverse",
                .type = Type::flag,
                .doc = "true if m maps the output to the source",
                .fallback = "false"}}),
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = samples_nearest,
          .check =
              [](const Args& args) {
                matrix_of(args, Rows);
                check_sampler(args);
              },
          .build =
              [](const Picture& in, const Args& args) {
                const Transform m = matrix_of(args, Rows);
                Extent size = extent_of(in);
                if (args.has("w")) size.width = args.number("w");
                if (args.has("h")) size.height = args.number("h");
                return transformed(in, args.flag("inverse") ? m : adjugate(m), Rows == 3, size,
                                   filter_of(args), args);
              }};
}

struct Turn {
  Scalar cos, sin;
  Scalar is_square;  ///< Whether it is a multiple of 90 degrees. The other two are then exact.
};

Turn turn_of(const Scalar& degrees) {
  const Scalar quarters = degrees / 90 - 4 * floor(degrees / 360);
  const Scalar is_square = 1 - (floor(quarters) < quarters);
  const auto of_angle = [&](ir::HostOp function) {
    const Scalar value = Scalar::apply(function, quarters * (std::numbers::pi / 2));
    return is_square * round(value) + (1 - is_square) * value;
  };
  return {of_angle(ir::HostOp::cos), of_angle(ir::HostOp::sin), is_square};
}

/// For a square turn that leaves no pixel outside. Each coordinate then follows from one of the output's.
Picture turned_whole(const Picture& in, const Turn& turn, const Scalar& shift_x, const Scalar& shift_y,
                     const Extent& size) {
  if (!(abs(turn.sin) > 0).holds()) return moved(in, size, {{shift_x, turn.cos}, {shift_y, turn.cos}});
  return moved(in, size, {{shift_x, -turn.sin}, {shift_y, turn.sin}, true});
}

struct Rotation {
  Turn turn;
  Extent size;
  Scalar shift_x, shift_y;
  bool copies;  ///< Whether every pixel lands on one of the source's.
};

Rotation rotation_of(const Picture& in, const Args& args) {
  const Turn turn = turn_of(args.number("degrees"));
  const auto& [cos, sin, is_square] = turn;
  const auto [width, height] = extent_of(in);
  constexpr double slack = 1e-6;  // Of a pixel: a side that is whole but for rounding does not grow.
  const Extent size = args.flag("expand") ? Extent{ceil(width * abs(cos) + height * abs(sin) - slack),
                                                   ceil(width * abs(sin) + height * abs(cos) - slack)}
                                          : Extent{width, height};
  const Scalar middle_x = (size.width - 1) / 2;
  const Scalar middle_y = (size.height - 1) / 2;
  const Scalar shift_x = (width - 1) / 2 - cos * middle_x + sin * middle_y;
  const Scalar shift_y = (height - 1) / 2 - sin * middle_x - cos * middle_y;
  // If one shift is whole, so is the other.
  return {turn, size, shift_x, shift_y, (is_square > (floor(shift_x) < shift_x)).surely_holds()};
}

Picture rotated(const Picture& in, const Args& args) {
  const auto [turn, size, shift_x, shift_y, copies] = rotation_of(in, args);
  const auto& [cos, sin, is_square] = turn;
  if (copies && (args.flag("expand") || !(abs(sin) > 0).holds())) {
    outside_of(in, args);  // A wrong fill is wrong at any angle.
    return turned_whole(in, turn, shift_x, shift_y, size);
  }
  return transformed(in, {{{cos, -sin, shift_x}, {sin, cos, shift_y}, {0, 0, 1}}}, false, size,
                     copies ? Filter::nearest : filter_of(args), args);
}

Op rotate() {
  return {
      .name = "rotate",
      .doc =
          "Turns the image anticlockwise about its centre. A multiple of 90 degrees copies samples exactly, "
          "unless it lands between pixels: a quarter turn without expand, with one side odd and one even.",
      .args = with_sampler({{.name = "degrees", .doc = "the angle"},
                            {.name = "expand",
                             .type = Type::flag,
                             .doc = "true makes the output just large enough for the whole image",
                             .fallback = "false"}}),
      .takes = Takes::anything,
      .keeps_colors = true,
      .only_moves =
          [](const Picture& in, const Args& args) {
            return samples_nearest(in, args) || rotation_of(in, args).copies;
          },
      .check = check_sampler,
      .build = rotated};
}

const Picture& coordinates_of(const Args& args, std::string_view name) {
  const Picture& image = args.image(name);
  if (holds_codes(image.format)) {
    args.where(name).fail("u8 and u16 samples are fractions, not places; convert with to(f32, scale=false)");
  }
  if (image.format.channels() != (args.has("y") ? 1 : 2)) {
    args.where(name).fail("remap takes one image of two channels or two of one, but this has {}",
                          image.format.channels());
  }
  return image;
}

Picture remapped(const Picture& in, const Args& args) {
  const Extent size = extent_of(coordinates_of(args, "x"));
  std::vector<ir::NodeId> guides{args.image("x").node};
  if (args.has("y")) {
    const Extent other = extent_of(coordinates_of(args, "y"));
    if (differ(other, size)) {
      args.where("y").fail("y is {:.0f}x{:.0f}, but x is {:.0f}x{:.0f}; give both the output's size",
                           other.width.pin(), other.height.pin(), size.width.pin(), size.height.pin());
    }
    guides.push_back(args.image("y").node);
  }
  const auto where = [&](const Pixel& all, int right, int down) {
    Pixel place{all[0], all[1]};
    if (right != 0 || down != 0) {
      const Value x = fold(ir::Border::reflect101, ir::pixel_x() + right, size.width, 1);
      place = load(place, x, fold(ir::Border::reflect101, ir::pixel_y() + down, size.height, 1));
    }
    return Point{{to_float(place[0])}, {to_float(place[1])}};
  };
  return sampled(in, size, sampler_of(in, args, filter_of(args)), guides, where, args).without_trail();
}

Op remap() {
  return {.name = "remap",
          .doc =
              "Reads each pixel from the place that another image gives. The output has that image's size. "
              "Whole coordinates are pixel centres, and NaN lies outside.",
          .args = with_sampler(
              {{.name = "x", .type = Type::image, .doc = "the source's x, or x and y as two channels"},
               {.name = "y", .type = Type::image, .doc = "the source's y", .optional = true}}),
          .takes = Takes::anything,
          .keeps_colors = true,
          .only_moves = samples_nearest,
          .check = check_sampler,
          .build = remapped};
}

}  // namespace

std::vector<Op> warp_ops() {
  return {warp_by_matrix<2>(
              "warp_affine",
              "Moves each point by a 2x3 matrix. The source's (x, y) goes to (m0 x + m1 y + m2, m3 x + "
              "m4 y + m5), where whole coordinates are pixel centres."),
          warp_by_matrix<3>("warp_perspective",
                            "Moves each point by a 3x3 matrix. It is warp_affine, with both coordinates then "
                            "divided by m6 x + m7 y + m8."),
          rotate(), remap()};
}

}  // namespace pf::ops
