// Builds separable filters from Resamples, and stencils from Maps that load.
#include "ops/filtering.hpp"

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"

namespace pf::ops {
namespace {

/// Taps whose gain is this near 1 are taken for an average, even if typed as 0.33, 0.33, 0.33.
constexpr double gain_tolerance = 0.05;

struct Separable {
  AxisTaps x, y;
  ir::Border border;
  bool of_floats = false;
};

/// Down the columns and then along the rows. `fill` surrounds the input under a constant border.
ir::NodeId resample(ir::Graph& graph, ir::NodeId node, const Separable& filter, std::vector<Scalar> fill) {
  if (filter.border != ir::Border::constant) fill.clear();
  for (const ir::Axis axis : {ir::Axis::y, ir::Axis::x}) {
    const AxisTaps& along = axis == ir::Axis::x ? filter.x : filter.y;
    if (along.taps.empty() && along.step == 1) continue;
    const std::vector<Scalar> taps = along.taps.empty() ? std::vector<Scalar>{1} : along.taps;
    const bool skips_zeros = filter.of_floats && has_zero(taps);
    node = graph.resample(node, {axis, taps, along.step, filter.border, fill, skips_zeros});
    for (Scalar& value : fill) value = value * along.gain();
  }
  return node;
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
  return in.with_node(graph.map({color, alpha}, graph[color].width, graph[color].height, std::identity()));
}

std::vector<Line> lines_around(Value center, int number, const Scalar& size, ir::Border border) {
  std::vector<Line> lines;
  for (int offset = -number / 2; count(lines) < number; ++offset) {
    const Value index = offset == 0 ? center : center + offset;
    const int reach = number / 2;
    lines.push_back({index, offset == 0 ? index : fold(border, index, size, reach)});
  }
  return lines;
}

}  // namespace

bool averages(const Scalar& gain) { return (abs(gain - 1) < gain_tolerance).holds(); }

bool has_zero(std::span<const Scalar> taps) {
  constexpr double least_f32 = 0x1p-149;
  Scalar least = 1;
  for (const Scalar& tap : taps) least = ir::min(least, abs(tap));
  return (least < least_f32).may_hold();
}

bool has_straight_alpha(const Picture& picture) {
  return has_alpha(picture.format) && picture.format.alpha == Alpha::straight;
}

Picture average(const Picture& in, const std::function<Picture(const Picture&)>& filter) {
  return has_straight_alpha(in) ? map(filter(map(in, premultiply)), unpremultiply) : filter(in);
}

Picture average(const Picture& in, Outside outside,
                const std::function<Picture(const Picture&, const Outside&)>& filter) {
  if (has_straight_alpha(in)) {
    for (int c = 0; c < in.colors(); ++c) outside.fill[c] = outside.fill[c] * outside.fill.back();
  }
  return average(in, [&](const Picture& source) { return filter(source, outside); });
}

Picture filter_axes(const Picture& in, const AxisTaps& x, const AxisTaps& y, const Outside& outside) {
  const Separable filter{x, y, outside.border, holds_floats(in.format)};
  const auto filter_all = [&](const Picture& source, const Outside& beyond) {
    return source.with_node(resample(*source.graph, source.node, filter, beyond.fill));
  };
  const bool keeps_alpha = has_alpha(in.format) && !averages(x.gain() * y.gain());
  const Picture out = keeps_alpha ? filter_color(in, filter, outside.fill) : average(in, outside, filter_all);
  return out.read_through(scaled_by(x.step, y.step));
}

std::vector<Pixel> load_grid(const Pixel& channels, const std::vector<Line>& columns,
                             const std::vector<Line>& rows, const Outside& outside) {
  Pixel fill;
  for (int c = 0; c < count(outside.fill); ++c) fill.emplace_back(outside.fill[c], channels[c].kind());
  std::vector<Pixel> samples(channels.size());
  for (const Line& row : rows) {
    for (const Line& column : columns) {
      const Value same_row = equal(row.wanted, row.folded);
      const Value inside = same_row & equal(column.wanted, column.folded);
      for (int c = 0; c < count(channels); ++c) {
        const Value v = load(channels[c], column.folded, row.folded);
        samples[c].push_back(outside.border == ir::Border::constant ? select(inside, v, fill[c]) : v);
      }
    }
  }
  return samples;
}

Picture map_neighbours(const Picture& in, Neighbourhood around, const Outside& outside,
                       const std::function<Pixel(const std::vector<Pixel>&)>& function) {
  const Scalar width = (*in.graph)[in.node].width;
  const Scalar height = (*in.graph)[in.node].height;
  return map(in, [&](const Pixel& channels) {
    const std::vector<Line> columns = lines_around(ir::pixel_x(), around.width, width, outside.border);
    const std::vector<Line> rows = lines_around(ir::pixel_y(), around.height, height, outside.border);
    return function(load_grid(channels, columns, rows, outside));
  });
}

Picture stencil(const Picture& in, Neighbourhood around, const Outside& outside, int channels,
                const std::function<Value(const std::vector<Value>&)>& function) {
  const int anchor = around.height / 2 * around.width + around.width / 2;
  return map_neighbours(in, around, outside, [&](const std::vector<Pixel>& samples) {
    Pixel out;
    for (int c = 0; c < count(samples); ++c)
      out.push_back(c < channels ? function(samples[c]) : samples[c][anchor]);
    return out;
  });
}

Neighbourhood neighbourhood_of(const Args& args, std::string_view name, int most) {
  const std::vector<Scalar> sides = args.broadcast(name, 2);
  const Neighbourhood around{static_cast<int>(sides[0].pin()), static_cast<int>(sides[1].pin())};
  if (const int longer = std::max(around.width, around.height); longer > most) {
    args.where(name).fail("a {} of {} is too large; the limit is {}", name, with_commas(longer),
                          with_commas(most));
  }
  return around;
}

}  // namespace pf::ops
