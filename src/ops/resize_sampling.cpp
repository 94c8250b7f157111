// Resizes by programs that find their own positions and weights, so that one plan serves all sizes.
#include "ops/filtering.hpp"
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

using ir::Axis;

struct Division {
  Value quotient, remainder;
};

/// (slope * i + start) / divisor, rounded down, for a quotient of up to 2^22 and a numerator of any size.
///
/// The f32 estimate is off by under a half, so with one taken off it rounds to the quotient or to one less.
/// The remainder is small, so it comes out right however the products wrap.
Division divide(Value i, const Scalar& slope, const Scalar& start, const Scalar& divisor) {
  const Value estimate = round_to_int(fma(i, slope / divisor, start / divisor - 1));
  const Value numerator = i * whole(slope) + whole(start);
  const Value rest = estimate * whole(-divisor) + numerator;
  const Value excess = rest - whole(divisor);
  const Value is_right = excess < 0;
  return {select(is_right, estimate, estimate + 1), select(is_right, rest, excess)};
}

/// Where the centre of scaled pixel i lies in the source.
Position locate(const Span& span, const Method& method, Value i) {
  if (method.like != Peer::torch && !span.given_step) {
    const Scalar divisor = 2 * span.scaled;
    const auto [index, remainder] = divide(i, 2 * span.source, span.source - span.scaled, divisor);
    const Value fraction = remainder * Value(1 / divisor);  // Which may miss a half by its last place.
    return {index, select(equal(remainder, whole(span.scaled)), 0.5F, fraction)};
  }
  // These round as torch's do, which at 4K is by more than its results may differ.
  const Value center = i + 0.5F;
  const Value step = span.step();
  const Value place = method.antialias ? center * step - 0.5F : fma(center, step, -0.5F);
  return {round_to_int(floor(place)), place - floor(place)};
}

Value nearest_index(const Span& span, const Method& method, Value output) {
  const Value i = span.scaled_index(output);
  if (method.like != Peer::torch) return divide(i, 2 * span.source, span.source, 2 * span.scaled).quotient;
  const Value index = round_to_int(floor(i * Value(span.step())));
  return min(index, whole(span.source - 1));
}

Picture nearest(const Picture& in, const Spans& spans, const Method& method) {
  const auto pick = [&](const Pixel& source) {
    const Value x = nearest_index(spans.x, method, ir::pixel_x());
    const Value y = nearest_index(spans.y, method, ir::pixel_y());
    return load(source, spans.x.in_image(x), spans.y.in_image(y));
  };
  return in.with_node(in.graph->map({in.node}, spans.x.size, spans.y.size, pick));
}

struct Neighbors {
  Value before, after, fraction;
};

Neighbors neighbors(const Span& span, const Method& method, Value output) {
  const auto [index, fraction] = locate(span, method, span.scaled_index(output));
  const Value last = whole(span.source - 1);
  return {span.in_image(max(index, 0)), span.in_image(min(index + 1, last)), fraction};
}

Picture bilinear(const Picture& in, const Spans& spans, const Method& method) {
  const auto blend = [&](const Pixel& source) {
    const Neighbors x = neighbors(spans.x, method, ir::pixel_x());
    const Neighbors y = neighbors(spans.y, method, ir::pixel_y());
    const auto across = [&](Value row) {
      const Pixel left = load(source, x.before, row);
      return lerp(left, load(source, x.after, row), x.fraction, in.format);
    };
    const Pixel above = across(y.before);
    return lerp(above, across(y.after), y.fraction, in.format);
  };
  constexpr int loads = 4;
  return in.with_node(in.graph->map({in.node}, spans.x.size, spans.y.size, blend, loads));
}

/// In pixels, before antialiasing widens it.
int radius_of(const Method& method) {
  if (method.filter == Filter::lanczos) return method.like == Peer::opencv ? 4 : 3;
  return method.filter == Filter::cubic ? 2 : 1;
}

/// Nothing for the filters that ring so much that weights of 16 bits would leave them too far from their
/// formulas.
std::optional<ir::WeightBounds> bounds_of(const Method& method, const Scalar& largest) {
  if (radius_of(method) > 3 || (method.filter == Filter::cubic && (method.a < -0.75).may_hold()))
    return std::nullopt;
  if (method.filter == Filter::lanczos) return {{largest, 1.8}};
  return {{largest, method.filter == Filter::cubic ? 1.05 - 0.6 * method.a : 1}};
}

Value weight_at(Value t, const Method& method) {
  if (method.filter == Filter::lanczos) return lanczos_weight(t, radius_of(method));
  return method.filter == Filter::cubic ? cubic_weight(abs(t), method.a) : 1.0F - abs(t);
}

/// The filter at its own width. Indices past the edge are clamped, which replicates it.
ir::NodeId interpolate(ir::Graph& graph, ir::NodeId node, Axis axis, const Span& span, const Method& method) {
  const int radius = radius_of(method);
  const ir::Window window{.program = {},
                          .normalize = method.filter == Filter::lanczos,
                          .size = span.size,
                          .stride = span.step(),
                          .reach = 2 * radius,
                          .bounds = bounds_of(method, 1.5)};
  return graph.resample(node, axis, window, {}, [&](const Pixel&) {
    const Value i = ir::pixel_x();
    const auto [index, fraction] = locate(span, method, span.scaled_index(i));
    const Value from_index = ir::pixel_y() + (1 - radius);
    return Pixel{index + (1 - radius), span.taps_at(i, 2 * radius), weight_at(from_index - fraction, method)};
  });
}

/// Torch rounds the window's edge to f32, which far along a side drops a tap that weighs up to 1e-4.
Value torch_first_tap(const Span& span, const Scalar& radius, Value output) {
  const Value center = span.scaled_index(output) + 0.5F;
  const Value place = center * Value(span.step());
  return round_to_int(floor(place - Value(radius) + 0.5F));
}

/// The filter widened by the shrink factor, and cut off at the edges.
ir::NodeId antialias(ir::Graph& graph, ir::NodeId node, Axis axis, const Span& span, const Method& method) {
  const Scalar widening = ir::max(span.step(), 1);
  const Scalar radius = radius_of(method) * widening;
  const Scalar reach =
      ir::min(ceil(2 * (radius_of(method) * ir::max(span.most_step(), 1))), span.most_source());
  // Under a given step the largest weight has a looser bound, which costs a bit that only a linear filter can
  // spare.
  const bool is_loose = span.part || (span.given_step && method.filter != Filter::linear);
  const ir::Window window{.program = {},
                          .normalize = true,
                          .size = span.size,
                          .stride = span.most_step(),
                          .reach = reach,
                          .bounds = is_loose ? std::nullopt : bounds_of(method, span.largest_weight())};
  return graph.resample(node, axis, window, {}, [&](const Pixel&) {
    const Value i = ir::pixel_x();
    const Position center = locate(span, method, span.scaled_index(i));
    const auto index_at = [&](const Scalar& shift) {
      return round_to_int(floor(center.fraction + Value(shift))) + center.index;
    };
    const bool as_torch = method.like == Peer::torch;
    const Value first = max(as_torch ? torch_first_tap(span, radius, i) : index_at(1 - radius), 0);
    const Value past = index_at(1 + radius);
    const Value end = min(past, whole(span.source));
    const Value wanted = end - first;
    const Value taps = min(wanted, whole(reach));
    const Value unit = 1 / widening;
    const Value start = (first - center.index - center.fraction) * unit;
    return Pixel{span.in_image(first), span.taps_at(i, taps),
                 weight_at(fma(ir::pixel_y(), unit, start), method)};
  });
}

/// Each source pixel counts by how much of it the output pixel covers; for torch, in full.
ir::NodeId by_area(ir::Graph& graph, ir::NodeId node, Axis axis, const Span& span, const Method& method) {
  const bool evenly = method.like == Peer::torch;
  const Scalar stride = span.most_source() / span.scaled;
  const ir::Window window{
      .program = {},
      .normalize = evenly,
      .size = span.size,
      .stride = stride,
      .reach = ceil(stride) + 1,
      .bounds = span.part ? std::nullopt : std::optional(ir::WeightBounds{ir::min(1 / stride, 1), 1})};
  return graph.resample(node, axis, window, {}, [&](const Pixel&) {
    const Value i = span.scaled_index(ir::pixel_x());
    const auto [first, skipped] = divide(i, span.source, 0, span.scaled);
    const Value last = divide(i, span.source, span.source - 1, span.scaled).quotient;
    const Value taps = span.taps_at(ir::pixel_x(), last - first + 1);
    if (evenly) return Pixel{first, taps, 1.0F};
    // In units that make a source pixel `scaled` long, and an output pixel `source`.
    const Value begin = ir::pixel_y() * whole(span.scaled) - skipped;
    const Value past = begin + whole(span.scaled);
    const Value end = min(past, whole(span.source));
    const Value covered = end - max(begin, 0);
    return Pixel{span.in_image(first), taps, covered / Value(span.source)};
  });
}

Picture weigh(const Picture& in, const Spans& spans, const Method& method) {
  if (std::optional<Picture> tabulated = resample_by_tables(in, spans, method)) return *tabulated;
  if (method.filter == Filter::nearest) return nearest(in, spans, method);
  if (method.filter == Filter::linear && !method.antialias) return bilinear(in, spans, method);
  const auto filtered = method.antialias ? antialias : interpolate;
  const auto along = method.filter == Filter::area ? by_area : filtered;
  const ir::NodeId rows = along(*in.graph, in.node, Axis::y, spans.y, method);
  return in.with_node(along(*in.graph, rows, Axis::x, spans.x, method));
}

}  // namespace

Picture resample(const Picture& in, const Spans& spans, const Method& method) {
  const auto weighed = [&](const Picture& source) { return weigh(source, spans, method); };
  // On 8 bits, Pillow's own integer arithmetic premultiplies.
  const bool premultiplies =
      method.like == Peer::none || (method.like == Peer::pillow && in.format.type != SampleType::u8);
  const Picture out = premultiplies && method.filter != Filter::nearest ? average(in, weighed) : weighed(in);
  const auto first = [](const Span& span) {
    return (0.5 - span.offset.value_or(0)) * span.step() - 0.5 + (span.part ? span.part->start : 0);
  };
  return out.read_through(scaled_by(spans.x.step(), spans.y.step(), first(spans.x), first(spans.y)));
}

}  // namespace pf::ops
