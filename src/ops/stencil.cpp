// Ops that weigh a pixel's neighbours in two dimensions at once.
#include <array>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "ops/filtering.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;
using Samples = std::vector<Value>;

/// Each tap is a load and an fma for each channel, in straight-line code.
constexpr int max_correlate_taps = 225;

/// The samples of a 3x3 neighbourhood.
enum Compass : std::uint8_t { nw, north, ne, west, center, east, sw, south, se };

/// With `skips_zeros`, a NaN under a weight of 0 does not spread.
Value weighted_sum(Samples samples, const Samples& weights, bool skips_zeros) {
  for (int i = 0; skips_zeros && i < count(samples); ++i)
    samples[i] = select(equal(weights[i], 0.0F), 0.0F, samples[i]);
  Value sum = samples[0] * weights[0];
  for (int i = 1; i < count(samples); ++i) sum = fma(samples[i], weights[i], sum);
  return sum;
}

Neighbourhood kernel_of(const Args& args) {
  const int taps = count(args.numbers("taps"));
  if (taps > max_correlate_taps) {
    args.where("taps").fail("{} taps are too many; correlate takes up to {}, and separable far more",
                            with_commas(taps), max_correlate_taps);
  }
  const auto width = static_cast<int>(args.has("width") ? args.number("width").pin() : std::sqrt(taps));
  if (!args.has("width") && width * width != taps) {
    args.where("taps").fail("{} taps make no square; say how many are in a row with width=", taps);
  }
  if (taps % width != 0) args.where("width").fail("{} taps make no whole rows of {}", taps, width);
  return {width, taps / width};
}

Op correlate() {
  return {.name = "correlate",
          .doc =
              "Correlates with a rectangle of taps. With w by h taps, output (x, y) is the sum of "
              "taps[j * w + i] * in(x + i - w / 2, y + j - h / 2). Taps with a gain within 5% of 1 average, "
              "so they weigh colour by alpha; others pass alpha through.",
          .args = {{.name = "taps", .type = Type::gathered, .doc = "by rows; up to 225"},
                   {.name = "width",
                    .doc = "the taps in a row; by default they make a square",
                    .optional = true,
                    .domain = Domain::counting},
                   border_parameter(),
                   fill_parameter()},
          .check =
              [](const Args& args) {
                kernel_of(args);
                check_fill(args);
              },
          .build =
              [](const Picture& in, const Args& args) {
                const std::vector<Scalar>& taps = args.numbers("taps");
                const bool skips_zeros = holds_floats(in.format) && has_zero(taps);
                const auto filter = [&](const Picture& source, const Outside& outside, int channels) {
                  Samples weights;  // Shared by the channels.
                  return stencil(source, kernel_of(args), outside, channels, [&](const Samples& samples) {
                    if (weights.empty()) weights.assign(taps.begin(), taps.end());
                    return weighted_sum(samples, weights, skips_zeros);
                  });
                };
                if (in.colors() == in.channels() || !averages(sum(taps))) {
                  return filter(in, outside_of(in, args), in.colors());
                }
                return average(in, outside_of(in, args), [&](const Picture& source, const Outside& outside) {
                  return filter(source, outside, in.channels());
                });
              }};
}

Value gradient_length(const Samples& s) {
  const Value falling = s[se] - s[nw];
  const Value rising = s[ne] - s[sw];
  const Value x = fma(s[east] - s[west], 2.0F, falling + rising);
  const Value y = fma(s[south] - s[north], 2.0F, falling - rising);
  return sqrt(fma(x, x, y * y));
}

Op sobel() {
  return {
      .name = "sobel",
      .doc =
          "Finds edges with Sobel's taps. x is [-1, 0, 1] along rows and [1, 2, 1] down columns, unscaled; "
          "y is the other way round; magnitude is sqrt(x^2 + y^2). An integer result clamps, so add to(f32) "
          "to keep the sign. Alpha passes through.",
      .args = {{.name = "gradient",
                .type = Type::word,
                .doc = "which to give",
                .fallback = "magnitude",
                .words = {"x", "y", "magnitude"}},
               border_parameter(),
               fill_parameter()},
      .check = check_fill,
      .build = [](const Picture& in, const Args& args) {
        const Outside outside = outside_of(in, args);
        const AxisTaps difference{{-1, 0, 1}};
        const AxisTaps smooth{{1, 2, 1}};
        if (args.word("gradient") == "x") return filter_axes(in, difference, smooth, outside);
        if (args.word("gradient") == "y") return filter_axes(in, smooth, difference, outside);
        return stencil(in, {3, 3}, outside, in.colors(), gradient_length);
      }};
}

Op sharpen() {
  return {
      .name = "sharpen",
      .doc =
          "Sharpens edges. Each colour v becomes v + amount * (4 v - the four neighbours beside, above and "
          "below it). Alpha passes through.",
      .args = {{.name = "amount", .doc = "0 changes nothing", .fallback = "1"},
               border_parameter(),
               fill_parameter()},
      .check = check_fill,
      .build = [](const Picture& in, const Args& args) {
        const Outside outside = outside_of(in, args);
        if (holds_floats(in.format) && has_zero(args.numbers("amount"))) return in;
        return stencil(in, {3, 3}, outside, in.colors(), [&](const Samples& s) {
          const Value across = s[west] + s[east];
          const Value neighbours = across + (s[north] + s[south]);
          return fma(fma(s[center], -4.0F, neighbours), -args.number("amount"), s[center]);
        });
      }};
}

/// The three source samples that make one sample of a side twice as long.
struct Doubling {
  std::vector<Line> lines;
  Samples weights;
};

Doubling doubling(Value i, const Scalar& size, ir::Border border) {
  const Value odd = (i & 1) > 0;
  const Value before = (i - 1) >> 1;
  const Value nearest = i >> 1;
  const Value after = nearest + 1;
  return {
      {{before, fold(border, before, size, 1)}, {nearest, nearest}, {after, fold(border, after, size, 1)}},
      {0.125F, select(odd, 0.375F, 0.75F), select(odd, 0.5F, 0.125F)}};
}

/// For a border that a window can have, as it repeats the last sample and at most moves the weight before the
/// first.
ir::NodeId doubled_along(ir::Graph& graph, ir::NodeId node, ir::Axis axis, ir::Border border) {
  const Scalar size = axis == ir::Axis::x ? graph[node].width : graph[node].height;
  const ir::Window window{.program = {}, .size = 2 * size, .stride = 0.5, .reach = 3, .bounds = {{1, 1}}};
  return graph.resample(node, axis, window, {}, [&](const Pixel&) {
    const Value i = ir::pixel_x();
    const Value k = ir::pixel_y();
    Value before = 0.125F;
    if (border == ir::Border::reflect101) before = select(equal(i, 0), 0.0F, before);
    const Value if_even = select(equal(k, 0), before, select(equal(k, 1), 0.75F, 0.25F - before));
    return Pixel{(i >> 1) - 1, 3, select((i & 1) > 0, select(equal(k, 0), 0.0F, 0.5F), if_even)};
  });
}

Picture doubled(Picture in, const Outside& outside) {
  if (outside.border != ir::Border::wrap && outside.border != ir::Border::constant) {
    const ir::NodeId rows = doubled_along(*in.graph, in.node, ir::Axis::y, outside.border);
    return in.with_node(doubled_along(*in.graph, rows, ir::Axis::x, outside.border));
  }
  const Scalar width = (*in.graph)[in.node].width;
  const Scalar height = (*in.graph)[in.node].height;
  in.node = in.graph->map({in.node}, 2 * width, 2 * height, [&](const Pixel& channels) {
    const Doubling across = doubling(ir::pixel_x(), width, outside.border);
    const Doubling down = doubling(ir::pixel_y(), height, outside.border);
    Samples weights;
    for (const Value& v : down.weights) {
      for (const Value& u : across.weights) weights.push_back(u * v);
    }
    Pixel out;
    for (const Samples& samples : load_grid(channels, across.lines, down.lines, outside)) {
      out.push_back(weighted_sum(samples, weights, holds_floats(in.format)));
    }
    return out;
  });
  return in;
}

Op pyrup() {
  return {.name = "pyrup",
          .doc =
              "Doubles each side, and blurs. Along each axis, output 2i is (in[i - 1] + 6 in[i] + in[i + 1]) "
              "/ 8, and output 2i + 1 is (in[i] + in[i + 1]) / 2. As in OpenCV, reflect101 mirrors the "
              "result, so the last input sample repeats. Colour is weighed by alpha.",
          .args = {border_parameter(), fill_parameter()},
          .changes_size = true,
          .keeps_colors = true,
          .check = check_fill,
          .build = [](const Picture& in, const Args& args) {
            const ir::Node& node = (*in.graph)[in.node];
            if (const Scalar side = 2 * ir::max(node.width, node.height); (side > max_side).holds()) {
              args.where().fail("pyrup would make a side of {} pixels; the limit is {}",
                                with_commas(static_cast<std::uint64_t>(side.pin())), with_commas(max_side));
            }
            return average(in, outside_of(in, args), doubled)
                .read_through(scaled_by(0.5, 0.5), ir::Border::replicate);
          }};
}

/// `red` is the place of red among the top-left four pixels, by rows.
Pixel bilinear_colors(const Samples& s, int red) {
  const Value in_red_column = equal(ir::pixel_x() & 1, red % 2);
  const Value in_red_row = equal(ir::pixel_y() & 1, red / 2);
  const auto by_site = [&](Value at_red, Value beside_red, Value below_red, Value at_blue) {
    const Value red_row = select(in_red_column, at_red, beside_red);
    return select(in_red_row, red_row, select(in_red_column, below_red, at_blue));
  };
  const Value row = (s[west] + s[east]) * 0.5F;
  const Value column = (s[north] + s[south]) * 0.5F;
  const Value cross = (row + column) * 0.5F;
  const Value above = s[nw] + s[ne];
  const Value corners = (above + (s[sw] + s[se])) * 0.25F;
  return {by_site(s[center], row, column, corners), by_site(cross, s[center], s[center], cross),
          by_site(corners, column, row, s[center])};
}

Op demosaic() {
  return {.name = "demosaic",
          .doc =
              "Makes RGB from a Bayer mosaic, bilinearly. Each missing colour is the mean of the two or four "
              "nearest samples of it. The border is reflect101, which keeps the pattern.",
          .args = {{.name = "pattern",
                    .type = Type::word,
                    .doc = "the top-left four pixels, by rows; OpenCV's BayerBG is rggb",
                    .words = {"rggb", "grbg", "gbrg", "bggr"}}},
          .build = [](const Picture& in, const Args& args) {
            if (in.format.channels() != 1) {
              args.where().fail("a mosaic has one channel, but this image has {}; pick one with swizzle",
                                in.format.channels());
            }
            const auto red = static_cast<int>(args.word("pattern").find('r'));
            return map_neighbours(
                in, {3, 3}, {ir::Border::reflect101},
                [&](const std::vector<Samples>& samples) { return bilinear_colors(samples[0], red); });
          }};
}

}  // namespace

std::vector<Op> stencil_ops() { return {correlate(), sobel(), sharpen(), pyrup(), demosaic()}; }

}  // namespace pf::ops
