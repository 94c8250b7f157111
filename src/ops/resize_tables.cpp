// Resizes by taps that the host computes, where a peer's result depends on how its doubles round.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

using ir::Axis;
using ir::Kind;

/// Pillow's integer taps have this many bits after the point.
constexpr int tap_bits = 22;

/// A Span's numbers in one run.
struct Ruler {
  int source, scaled;
  double step;

  explicit Ruler(std::span<const double> values)
      : source(static_cast<int>(values[0])), scaled(static_cast<int>(values[1])), step(values[2]) {}
};

/// OpenCV divides the other way, and inverts.
Scalar step_of(const Span& span, Peer like) {
  return like == Peer::opencv && !span.given_step ? 1 / (span.scaled / span.source) : span.step();
}

ir::NodeId nearest_indices(ir::Graph& graph, const Span& span, Peer like) {
  const auto build = [like](std::span<const double> values) {
    const Ruler ruler(values);
    std::vector<std::uint32_t> indices(ruler.scaled);
    double running = ruler.step / 2;
    for (int i = 0; i < ruler.scaled; ++i) {
      const double place = like == Peer::pillow ? running : i * ruler.step;
      indices[i] = std::min(static_cast<int>(place), ruler.source - 1);
      running += ruler.step;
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

/// Those of one output. The weights may have any sum.
struct Taps {
  int first;
  std::vector<double> weights;
};

struct Tabulation {
  Taps (*taps)(const Ruler& ruler, Filter filter, double option, int i);
  Scalar option;  ///< Passed to `taps`.
  Scalar reach;
  Kind kind;  ///< Of the stored weights.
  std::optional<ir::WeightBounds> bounds{};
};

std::uint32_t bits_of(double weight, Kind kind) {
  if (kind == Kind::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(weight));
  return static_cast<std::uint32_t>(
      static_cast<int>(std::ldexp(weight, tap_bits) + (weight < 0 ? -0.5 : 0.5)));
}

/// The table has a row for each output: the first index, the number of taps, and the weights.
ir::NodeId tabulated(ir::Graph& graph, ir::NodeId node, Axis axis, const Span& span, const Method& method,
                     const Tabulation& how) {
  constexpr int header = 2;
  // Rows of whole 16-byte vectors have one alignment at any size, so a new size compiles nothing.
  const Scalar columns = 4 * ceil((how.reach + header) / 4);
  const auto build = [taps = how.taps, kind = how.kind,
                      filter = method.filter](std::span<const double> values) {
    const Ruler ruler(values);
    const auto width = static_cast<std::size_t>(values[4]);
    std::vector<std::uint32_t> table;
    for (int i = 0; i < ruler.scaled; ++i) {
      const auto [first, weights] = taps(ruler, filter, values[3], i);
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      table.push_back(first);
      table.push_back(count(weights));
      for (const double weight : weights) table.push_back(bits_of(total == 0 ? 0 : weight / total, kind));
      table.resize(width * (i + 1));
    }
    return table;
  };
  const std::vector arguments{span.source, span.scaled, step_of(span, method.like), how.option, columns};
  const ir::NodeId table = graph.table({arguments, build}, {{Kind::i32}}, columns, span.scaled);
  const ir::Window window{
      .program = {}, .size = span.size, .stride = span.step(), .reach = how.reach, .bounds = how.bounds};
  return graph.resample(node, axis, window, {table}, [&](const Pixel& tables) {
    const Value row = span.scaled_index(ir::pixel_x());
    const auto entry = [&](Value column) { return load(tables[0], column, row); };
    const Value taps = entry(1);
    const Value column = ir::pixel_y() + header;
    const Value weight = entry(min(column, whole(how.reach + (header - 1))));
    return Pixel{entry(0), span.taps_at(ir::pixel_x(), taps),
                 how.kind == Kind::f32 ? as_float(weight) : weight};
  });
}

Picture tabulated_floats(const Picture& in, const Spans& spans, const Method& method,
                         const std::function<Tabulation(const Span&)>& how) {
  const ir::NodeId rows = tabulated(*in.graph, in.node, Axis::y, spans.y, method, how(spans.y));
  return in.with_node(tabulated(*in.graph, rows, Axis::x, spans.x, method, how(spans.x)));
}

/// Unless both axes shrink, OpenCV gives the first pixel its share, and the second all the rest.
Taps opencv_area_taps(const Ruler& ruler, Filter /*filter*/, double enlarges, int i) {
  const double begin = i * ruler.step;
  const int first = std::min(static_cast<int>(begin), ruler.source - 1);
  if (enlarges != 0) {
    const double rest = std::max(i + 1 - (first + 1) / ruler.step, 0.0);
    const double second = static_cast<float>(rest) - std::floor(static_cast<float>(rest));
    return {first, {1 - second, second}};
  }
  const double end = std::min<double>(begin + ruler.step, ruler.source);
  Taps taps{first, {}};
  for (int k = first; k < end; ++k)
    taps.weights.push_back(std::min(k + 1.0, end) - std::max<double>(k, begin));
  return taps;
}

double pillow_radius(Filter filter) {
  if (filter == Filter::area) return 0.5;
  if (filter == Filter::linear) return 1;
  return filter == Filter::cubic ? 2 : 3;
}

double sinc(double t) { return t == 0 ? 1 : std::sin(t * std::numbers::pi) / (t * std::numbers::pi); }

double pillow_weight(Filter filter, double a, double t) {
  if (filter == Filter::area) return t > -0.5 && t <= 0.5 ? 1 : 0;
  const double d = std::abs(t);
  if (d >= pillow_radius(filter)) return 0;
  if (filter == Filter::linear) return 1 - d;
  if (filter == Filter::lanczos) return sinc(t) * sinc(t / 3);
  return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a;
}

Taps pillow_taps(const Ruler& ruler, Filter filter, double a, int i) {
  const double widening = std::max(ruler.step, 1.0);
  const double radius = pillow_radius(filter) * widening;
  const double center = (i + 0.5) * ruler.step;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): Pillow rounds so.
  const auto edge = [&](double place) { return std::clamp(static_cast<int>(place + 0.5), 0, ruler.source); };
  Taps taps{edge(center - radius), {}};
  for (int k = taps.first; k < edge(center + radius); ++k) {
    taps.weights.push_back(pillow_weight(filter, a, (k - center + 0.5) * (1 / widening)));
  }
  return taps;
}

Tabulation pillow_tabulation(const Span& span, const Method& method, Kind kind) {
  const Scalar width = 2 * pillow_radius(method.filter) * ir::max(span.step(), 1);
  return {pillow_taps, method.a, ir::min(ceil(width) + 1, span.source), kind};
}

Pixel premultiply_codes(Pixel codes) {
  for (int c = 0; c + 1 < count(codes); ++c) {
    const Value product = codes[c] * codes.back() + 128;
    codes[c] = ((product >> 8) + product) >> 8;
  }
  return codes;
}

Pixel unpremultiply_codes(Pixel codes) {
  const Value alpha = select(equal(codes.back(), 0), 255, codes.back());
  for (int c = 0; c + 1 < count(codes); ++c) codes[c] = min(round_to_int(floor(codes[c] * 255 / alpha)), 255);
  return codes;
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
  const bool rows_first = ((y.source > 100 * x.source) * (y.scaled < y.source)).holds();
  // Pillow copies an image whose size stays, which spares it the rounding of premultiplied codes.
  const bool premultiplies = has_straight_alpha(in) && differ({x.scaled, y.scaled}, {x.source, y.source});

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
  if (method.filter == Filter::nearest) return nearest(in, spans, method.like);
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
