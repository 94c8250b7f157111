// Resizes by tables that are worked out in double, where a peer's result depends on how its doubles round.
#include <algorithm>
#include <numbers>

#include "base/arithmetic.hpp"
#include "ir/tap_table.hpp"
#include "ops/filtering.hpp"
#include "ops/pillow.hpp"
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

using ir::Axis;
using ir::Kind;

/// Pillow's integer taps have this many bits after the point.
constexpr int tap_bits = 22;

/// OpenCV divides the other way, and inverts.
Scalar step_of(const Span& span, Peer like) {
  return like == Peer::opencv && !span.given_step ? 1 / (span.scaled / span.source) : span.step();
}

ir::NodeId nearest_indices(ir::Graph& graph, const Span& span, Peer like) {
  const auto build = [like](std::span<const double> values) {
    const double step = values[2];
    std::vector<std::uint32_t> indices(static_cast<std::size_t>(values[1]));
    double running = step / 2;
    for (int i = 0; i < count(indices); ++i) {
      indices[i] = static_cast<int>(std::min(like == Peer::pillow ? running : i * step, values[0] - 1));
      running += step;
    }
    return indices;
  };
  return graph.table({{span.source, span.scaled, step_of(span, like)}, build}, {{Kind::i32}}, span.scaled, 1);
}

Picture nearest(const Picture& in, const Spans& spans, Peer like) {
  const ir::NodeId columns = nearest_indices(*in.graph, spans.x, like);
  const ir::NodeId rows = nearest_indices(*in.graph, spans.y, like);
  const auto pick = [&](const Pixel& all) {
    const Value top = 0;
    const Value x = load(all[0], spans.x.scaled_index(ir::pixel_x()), top);
    const Value y = load(all[1], spans.y.scaled_index(ir::pixel_y()), top);
    return load(Pixel(all.begin() + 2, all.end()), x, y);
  };
  return in.with_node(in.graph->map({columns, rows, in.node}, spans.x.size, spans.y.size, pick));
}

using Taps = ir::TapTable::Taps;

/// What a formula of taps is given.
struct Ruler {
  Scalar size, step;  ///< Of the source.
  Scalar option;
  Scalar output, source;
};

struct Tabulation {
  Taps (*taps)(const Ruler& ruler, Filter filter);
  Scalar option;  ///< Passed to `taps`.
  Scalar reach;
  Kind kind;  ///< Of the stored weights.
  std::optional<ir::WeightBounds> bounds{};
};

ir::NodeId tabulated(ir::Graph& graph, ir::NodeId node, Axis axis, const Span& span, const Method& method,
                     const Tabulation& how) {
  constexpr int header = ir::TapTable::header_columns;
  // Rows of whole 16-byte vectors have one alignment at any size, so a new size compiles nothing.
  const Scalar columns = 4 * ceil((how.reach + header) / 4);
  const std::vector arguments{columns, span.scaled, span.source, step_of(span, method.like), how.option};
  const auto formula = [&](std::span<const Scalar> given, const Scalar& output, const Scalar& source) {
    return how.taps({given[0], given[1], given[2], output, source}, method.filter);
  };
  const auto taps =
      std::make_shared<const ir::TapTable>(count(arguments) - ir::TapTable::size_arguments, formula,
                                           how.kind == Kind::i32 ? std::optional(tap_bits) : std::nullopt);
  const ir::NodeId table = graph.table({arguments, std::bind_front(&ir::TapTable::build, taps), taps},
                                       {{Kind::i32}}, columns, span.scaled);
  const ir::Window window{
      .program = {}, .size = span.size, .stride = span.most_step(), .reach = how.reach, .bounds = how.bounds};
  return graph.resample(node, axis, window, {table}, [&](const Pixel& tables) {
    const Value row = span.scaled_index(ir::pixel_x());
    const auto entry = [&](Value column) { return load(tables[0], column, row); };
    const Value number = entry(1);
    const Value column = ir::pixel_y() + header;
    const Value weight = entry(min(column, whole(how.reach + (header - 1))));
    return Pixel{span.in_image(entry(0)), span.taps_at(ir::pixel_x(), number),
                 how.kind == Kind::f32 ? as_float(weight) : weight};
  });
}

Picture tabulated_floats(const Picture& in, const Spans& spans, const Method& method,
                         const std::function<Tabulation(const Span&)>& how) {
  const ir::NodeId rows = tabulated(*in.graph, in.node, Axis::y, spans.y, method, how(spans.y));
  return in.with_node(tabulated(*in.graph, rows, Axis::x, spans.x, method, how(spans.x)));
}

/// Exact for finite numbers.
Scalar choose(const Scalar& condition, const Scalar& if_so, const Scalar& if_not) {
  return condition * if_so + (1 - condition) * if_not;
}

/// Unless both axes shrink, OpenCV gives the first pixel its share, and the second all the rest.
Taps opencv_area_taps(const Ruler& ruler, Filter /*filter*/) {
  const auto& [size, step, enlarges, output, source] = ruler;
  const Scalar begin = output * step;
  const Scalar first = min(floor(begin), size - 1);
  const Scalar rest = rounded_to_f32(max(output + 1 - (first + 1) / step, 0));
  const Scalar second = rest - floor(rest);
  const Scalar end = min(begin + step, size);
  return {first, choose(enlarges, first + 2, max(ceil(end), first)),
          choose(enlarges, choose(first < source, second, 1 - second),
                 min(source + 1, end) - max(source, begin))};
}

double pillow_radius(Filter filter) {
  if (filter == Filter::area) return 0.5;
  if (filter == Filter::linear) return 1;
  return filter == Filter::cubic ? 2 : 3;
}

/// Within a few last places of the C library's, which no GPU has.
Scalar sinc(const Scalar& t) {
  constexpr int terms = 11;
  const Scalar turns = floor(t + 0.5);
  const Scalar angle = (t - turns) * std::numbers::pi;
  const Scalar squared = angle * angle;
  Scalar series = 1;
  for (int n = terms - 1; n > 0; --n) series = 1 - series * squared * (1.0 / (2 * n * (2 * n + 1)));
  const Scalar sign = 1 - 2 * (turns - 2 * floor(turns * 0.5));
  const Scalar is_zero = 1 - (abs(t) > 0);
  return (sign * angle * series + is_zero) / (t * std::numbers::pi + is_zero);
}

Scalar pillow_weight(Filter filter, const Scalar& a, const Scalar& t) {
  if (filter == Filter::area) return (t > -0.5) - (t > 0.5);
  const Scalar d = abs(t);
  if (filter == Filter::linear) return max(1 - d, 0);
  const Scalar is_near = d < pillow_radius(filter);
  if (filter == Filter::lanczos) return is_near * sinc(t) * sinc(t / 3);
  return choose(d < 1, ((a + 2) * d - (a + 3)) * d * d + 1, is_near * (((d - 5) * d + 8) * d - 4) * a);
}

Taps pillow_taps(const Ruler& ruler, Filter filter) {
  const Scalar widening = max(ruler.step, 1);
  const Scalar radius = pillow_radius(filter) * widening;
  const Scalar center = (ruler.output + 0.5) * ruler.step;
  const auto edge = [&](const Scalar& place) { return min(max(floor(place + 0.5), 0), ruler.size); };
  return {edge(center - radius), edge(center + radius),
          pillow_weight(filter, ruler.option, (ruler.source - center + 0.5) * (1 / widening))};
}

Tabulation pillow_tabulation(const Span& span, const Method& method, Kind kind) {
  const Scalar width = 2 * pillow_radius(method.filter) * ir::max(span.most_step(), 1);
  return {pillow_taps, method.a, ir::min(ceil(width) + 1, span.most_source()), kind};
}

ir::PixelFunction for_each_channel(Value (*function)(Value)) {
  return [function](Pixel pixel) {
    std::ranges::transform(pixel, pixel.begin(), function);
    return pixel;
  };
}

/// Pillow's 8-bit resize, which rounds after each axis.
Picture pillow_codes(const Picture& in, const Spans& spans, const Method& method) {
  ir::Graph& graph = *in.graph;
  const auto& [x, y] = spans;
  const bool rows_first = ((y.source > 100 * x.source) * (y.scaled < y.source)).surely_holds();
  // Pillow copies an image whose size stays, which spares it the rounding of premultiplied codes.
  const bool premultiplies =
      has_straight_alpha(in) && (x.part || differ({x.scaled, y.scaled}, {x.source, y.source}));

  ir::NodeId node = graph.map(in.node, for_each_channel([](Value v) { return quantize(v, 255); }));
  if (premultiplies) node = graph.map(node, premultiply_codes);
  const auto tabulation = [&](Axis axis) { return pillow_tabulation(spans.along(axis), method, Kind::i32); };
  const auto along = [&](Axis axis) {
    return tabulated(graph, node, axis, spans.along(axis), method, tabulation(axis));
  };
  const Scalar taps = ir::max(tabulation(Axis::x).reach, tabulation(Axis::y).reach);
  const bool is_one_filter = !rows_first && (taps * in.channels() < ir::max_rounded_window + 1).holds();
  const ir::Rounding to_code{.bias = 1 << (tap_bits - 1), .shift = tap_bits, .clamps = true};
  node = graph.round(along(rows_first ? Axis::y : Axis::x), to_code, is_one_filter);
  node = graph.round(along(rows_first ? Axis::x : Axis::y), to_code, false);
  if (premultiplies) node = graph.map(node, unpremultiply_codes);
  return in.with_node(graph.map(node, for_each_channel([](Value v) { return unorm(v, 255); })));
}

}  // namespace

std::optional<Picture> resample_by_tables(const Picture& in, const Spans& spans, const Method& method) {
  if (method.like != Peer::pillow && method.like != Peer::opencv) return std::nullopt;
  if (method.filter == Filter::nearest)
    return spans.x.part ? std::nullopt : std::optional(nearest(in, spans, method.like));
  if (method.like == Peer::pillow && in.format.type == SampleType::u8) return pillow_codes(in, spans, method);
  if (method.filter != Filter::area) return std::nullopt;
  const Scalar enlarges = ir::min(spans.x.step(), spans.y.step()) < 1;
  return tabulated_floats(in, spans, method, [&](const Span& span) {
    if (method.like == Peer::pillow) return pillow_tabulation(span, method, Kind::f32);
    return Tabulation{opencv_area_taps,
                      enlarges,
                      ceil(span.step()) + 2,
                      Kind::f32,
                      {{ir::max(span.largest_weight(), enlarges), 1}}};
  });
}

}  // namespace pf::ops
