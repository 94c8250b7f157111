// Ops that pick one sample from each neighbourhood by its rank.
#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/median_network.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Samples = std::vector<Value>;

constexpr int max_rectangle_side = 255;
/// A larger rectangle is cheaper as a column and then a row.
constexpr int max_area_at_once = 9;

/// Along a longer side, further passes each combine a few results of the pass before.
constexpr int max_side_at_once = 32, first_pass = 16, later_pass = 4;

/// From samples that are given by rows.
std::vector<Samples> columns_of(const Samples& grid, int width) {
  std::vector<Samples> columns(width);
  for (int i = 0; i < count(grid); ++i) columns[i % width].push_back(grid[i]);
  return columns;
}

void check_median(const Args& args) {
  if (const double size = args.number("size").pin(); size != 3 && size != 5 && size != 7) {
    args.where("size").fail("median takes a size of 3, 5 or 7, not {}", size);
  }
  check_fill(args);
}

using Pick = Value (*)(Value, Value);

/// In runs whose lengths are powers of two, which neighbouring pixels have in common.
Value extreme_of(std::span<const Value> samples, Pick pick) {
  if (samples.size() == 1) return samples[0];
  const std::size_t run = std::bit_floor(samples.size() - 1);
  const Value first = extreme_of(samples.first(run), pick);
  return pick(first, extreme_of(samples.subspan(run), pick));
}

/// Each pixel becomes the extreme of a rectangle that starts `before` it, in an image that has grown by
/// `more`.
Picture extreme_around(const Picture& in, Neighbourhood size, Neighbourhood before, Neighbourhood more,
                       const Outside& outside, Pick pick) {
  const Extent image = extent_of(in);
  const auto lines = [&](Value position, int number, int ahead, int growth, const Scalar& side) {
    std::vector<Line> all;
    for (int offset = -ahead; count(all) < number; ++offset) {
      const Value index = offset == 0 ? position : position + offset;
      all.push_back(
          {index, offset == 0 && growth == 0 ? index : fold(outside.border, index, side, number + growth)});
    }
    return all;
  };
  const auto grown = [](const Scalar& side, int growth) { return growth == 0 ? side : side + growth; };
  return in.with_node(in.graph->map(
      {in.node}, grown(image.width, more.width), grown(image.height, more.height),
      [&](const Pixel& channels) {
        const std::vector<Line> columns =
            lines(ir::pixel_x(), size.width, before.width, more.width, image.width);
        Pixel out;
        for (const Samples& grid : load_grid(
                 channels, columns,
                 lines(ir::pixel_y(), size.height, before.height, more.height, image.height), outside)) {
          Samples of_columns;
          for (const Samples& column : columns_of(grid, size.width))
            of_columns.push_back(extreme_of(column, pick));
          out.push_back(extreme_of(of_columns, pick));
        }
        return out;
      }));
}

/// Its cost grows with the logarithm of the length.
Picture extreme_along(const Picture& in, ir::Axis axis, int length, const Outside& outside, Pick pick) {
  const auto along = [&](int pixels, int otherwise) {
    return axis == ir::Axis::x ? Neighbourhood{pixels, otherwise} : Neighbourhood{otherwise, pixels};
  };
  int covered = length <= max_side_at_once ? length : first_pass;
  Picture out =
      extreme_around(in, along(covered, 1), along(length / 2, 0), along(length - covered, 0), outside, pick);
  while (covered < length) {
    const int run = std::exchange(covered, std::min(covered * later_pass, length));
    const auto [wider, taller] = along(length - covered, 0);
    out.node = in.graph->map(
        {out.node}, extent_of(in).width + wider, extent_of(in).height + taller, [&](const Pixel& runs) {
          Pixel best = load(runs, ir::pixel_x(), ir::pixel_y());
          for (int start = run; start < covered; start += run) {
            const auto [dx, dy] = along(std::min(start, covered - run), 0);
            const Value x = ir::pixel_x() + dx;
            std::ranges::transform(best, load(runs, x, ir::pixel_y() + dy), best.begin(), pick);
          }
          return best;
        });
  }
  return out;
}

Picture extreme(const Picture& in, const Args& args, Pick pick) {
  const Outside outside = outside_of(in, args);
  const auto [width, height] = neighbourhood_of(args, "size", max_rectangle_side);
  if (width * height <= max_area_at_once)
    return extreme_around(in, {width, height}, {width / 2, height / 2}, {0, 0}, outside, pick);
  // A side of one pass goes first, where it cannot be inlined into the later passes of the other.
  std::array sides{std::pair(ir::Axis::y, height), std::pair(ir::Axis::x, width)};
  if (width <= max_side_at_once && height > max_side_at_once) std::ranges::reverse(sides);
  Picture out = in;
  for (const auto& [axis, length] : sides) {
    if (length > 1) out = extreme_along(out, axis, length, outside, pick);
  }
  return out;
}

std::vector<Parameter> rectangle_parameters() {
  return {{.name = "size",
           .type = Parameter::Type::numbers,
           .doc = "one number or [x, y], up to 255; a side of n starts n / 2 pixels before the pixel",
           .fallback = "3",
           .domain = Domain::counting},
          border_parameter(),
          fill_parameter()};
}

void check_rectangle(const Args& args) {
  neighbourhood_of(args, "size", max_rectangle_side);
  check_fill(args);
}

Op median() {
  return {
      .name = "median",
      .doc =
          "Takes the median of a square around each pixel. Each channel, alpha too, is ranked alone. "
          "OpenCV's medianBlur is border=replicate.",
      .args = {{.name = "size", .doc = "3, 5 or 7", .fallback = "3"}, border_parameter(), fill_parameter()},
      .takes = Takes::numbers,
      .check = check_median,
      .build = [](const Picture& in, const Args& args) {
        const auto size = static_cast<int>(args.number("size").pin());
        return stencil(in, {size, size}, outside_of(in, args), in.channels(),
                       [&](const Samples& grid) { return median_of(columns_of(grid, size)); });
      }};
}

Op erode() {
  return {
      .name = "erode",
      .doc = "Takes the minimum of a rectangle around each pixel. Each channel, alpha too, is ranked alone.",
      .args = rectangle_parameters(),
      .takes = Takes::numbers,
      .check = check_rectangle,
      .build = [](const Picture& in, const Args& args) { return extreme(in, args, ir::min); }};
}

Op dilate() {
  return {
      .name = "dilate",
      .doc = "Takes the maximum of a rectangle around each pixel. Each channel, alpha too, is ranked alone.",
      .args = rectangle_parameters(),
      .takes = Takes::numbers,
      .check = check_rectangle,
      .build = [](const Picture& in, const Args& args) { return extreme(in, args, ir::max); }};
}

}  // namespace

std::vector<Op> rank_ops() { return {median(), erode(), dilate()}; }

}  // namespace pf::ops
