// Ops that weigh a pixel's neighbours.
#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

constexpr int max_taps = 65'535;

/// Taps whose gain is this near 1 are taken for an average, even if typed as 0.33, 0.33, 0.33.
constexpr double gain_tolerance = 0.05;

struct AxisTaps {
  std::vector<Scalar> taps{};  ///< With none, the axis is only decimated.
  int step = 1;

  [[nodiscard]] Scalar gain() const { return taps.empty() ? 1 : sum(taps); }
};

struct Separable {
  AxisTaps x, y;
  ir::Border border;
};

/// Down the columns and then along the rows. `fill` surrounds the input under a constant border.
ir::NodeId resample(ir::Graph& graph, ir::NodeId node, const Separable& filter, std::vector<Scalar> fill) {
  if (filter.border != ir::Border::constant) fill.clear();
  for (const ir::Axis axis : {ir::Axis::y, ir::Axis::x}) {
    const AxisTaps& along = axis == ir::Axis::x ? filter.x : filter.y;
    if (along.taps.empty() && along.step == 1) continue;
    const std::vector<Scalar> taps = along.taps.empty() ? std::vector<Scalar>{1} : along.taps;
    node = graph.resample(node, {axis, taps, along.step, filter.border, fill});
    for (Scalar& value : fill) value = value * along.gain();
  }
  return node;
}

/// A value for each channel. A colour given without an alpha is opaque.
std::vector<Scalar> fill_of(const Picture& in, const Args& args) {
  std::vector<Scalar> fill(in.channels(), 0);
  if (!args.has("fill")) return fill;
  const bool names_alpha = count(args.numbers("fill")) == in.channels();
  fill = args.samples("fill", in, names_alpha ? in.channels() : in.colors());
  fill.resize(in.channels(), 1);
  return fill;
}

/// Filters colour, and keeps the alpha of the pixel under the anchor.
Picture filter_color(const Picture& in, const Separable& filter, std::vector<Scalar> fill) {
  ir::Graph& graph = *in.graph;
  fill.pop_back();
  const auto color_of = [](const Pixel& p) { return Pixel(p.begin(), p.end() - 1); };
  const auto alpha_of = [](const Pixel& p) { return Pixel{p.back()}; };
  const Separable decimation{{.step = filter.x.step}, {.step = filter.y.step}, ir::Border::replicate};
  const ir::NodeId color = resample(graph, graph.map(in.node, color_of), filter, fill);
  const ir::NodeId alpha = resample(graph, graph.map(in.node, alpha_of), decimation, {});
  return {&graph, graph.map({color, alpha}, graph[color].width, graph[color].height, std::identity()),
          in.format};
}

Picture apply(const Picture& in, const Args& args, const AxisTaps& x, const AxisTaps& y) {
  const Separable filter{x, y, static_cast<ir::Border>(args.choice("border"))};
  const auto filtered = [&](const Picture& source, const std::vector<Scalar>& fill) {
    return Picture{in.graph, resample(*in.graph, source.node, filter, fill), in.format};
  };
  std::vector<Scalar> fill = fill_of(in, args);
  if (!has_alpha(in.format)) return filtered(in, fill);
  if (!(abs(x.gain() * y.gain() - 1) < gain_tolerance).holds()) return filter_color(in, filter, fill);
  if (in.format.alpha == Alpha::premultiplied) return filtered(in, fill);
  for (int c = 0; c < in.colors(); ++c) fill[c] = fill[c] * fill.back();
  return map(filtered(map(in, premultiply), fill), unpremultiply);
}

std::vector<Scalar> taps_of(const Args& args, std::string_view name) {
  return args.has(name) ? args.numbers(name) : std::vector<Scalar>{};
}

void check_taps(const Args& args, std::string_view name) {
  if (const std::size_t size = taps_of(args, name).size(); size > max_taps) {
    args.where(name).fail("{} taps are too many; the limit is {}", with_commas(size), with_commas(max_taps));
  }
}

void check_filter(const Args& args) {
  check_taps(args, "taps");
  if (args.has("fill") && args.word("border") != "constant") {
    args.where("fill").fail("fill goes with border=constant");
  }
}

void check_separable(const Args& args) {
  if (!args.has("taps") && !args.has("x") && !args.has("y"))
    args.where().fail("separable needs taps, x or y");
  if (args.has("taps") && args.has("x") && args.has("y"))
    args.where("taps").fail("x and y leave no axis for taps");
  check_taps(args, "x");
  check_taps(args, "y");
  check_filter(args);
}

Parameter border() {
  return {.name = "border",
          .type = Type::word,
          .doc = "what lies beyond the edge",
          .fallback = "reflect101",
          .words = {ir::border_names.begin(), ir::border_names.end()}};
}

Parameter fill() {
  return {.name = "fill",
          .type = Type::numbers,
          .doc = "the constant border: one value, one a colour or one a channel; all 0 by default",
          .optional = true};
}

Op separable() {
  const auto taps = [](std::string_view name, std::string_view doc) {
    return Parameter{.name = name, .type = Type::numbers, .doc = doc, .optional = true};
  };
  return {.name = "separable",
          .doc =
              "Correlates columns and rows with a list of taps. With n taps, output i is the sum of "
              "taps[k] * in[i * step + k - n / 2], and a side of s pixels becomes ceil(s / step). Taps "
              "with a gain within 5% of 1 average, so they weigh colour by alpha; others pass alpha through.",
          .args = {taps("taps", "for both axes"),
                   taps("x", "along rows, in place of taps"),
                   taps("y", "down columns, in place of taps"),
                   {.name = "step",
                    .type = Type::numbers,
                    .doc = "keeps every step-th sample: one number or [x, y]",
                    .fallback = "1",
                    .domain = Domain::counting},
                   border(),
                   fill()},
          .check = check_separable,
          .build = [](const Picture& in, const Args& args) {
            const std::vector<Scalar> step = args.broadcast("step", 2);
            return apply(in, args,
                         {taps_of(args, args.has("x") ? "x" : "taps"), static_cast<int>(step[0].pin())},
                         {taps_of(args, args.has("y") ? "y" : "taps"), static_cast<int>(step[1].pin())});
          }};
}

Op pyrdown() {
  return {.name = "pyrdown",
          .doc =
              "Blurs, and halves each side. It is separable(taps, step=2): the even samples are kept, and a "
              "side of s pixels becomes (s + 1) / 2.",
          .args = {{.name = "taps",
                    .type = Type::numbers,
                    .doc = "for both axes",
                    .fallback = "[1, 4, 6, 4, 1] / 16"},
                   border(),
                   fill()},
          .check = check_filter,
          .build = [](const Picture& in, const Args& args) {
            const AxisTaps halve{taps_of(args, "taps"), 2};
            return apply(in, args, halve, halve);
          }};
}

}  // namespace

std::vector<Op> filter_ops() { return {separable(), pyrdown()}; }

}  // namespace pf::ops
