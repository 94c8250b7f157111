// Widens a warp's filter to the patch of the source that each output pixel stands for. Where nothing shrinks,
// that is the plain filter, and under a scaling it is that of resize.
#include "base/arithmetic.hpp"
#include "ir/elementary.hpp"
#include "ir/flow.hpp"
#include "ops/filtering.hpp"
#include "ops/warp.hpp"

namespace pf::ops {
namespace {

/// A filter that reaches further, in pixels, passes over some.
constexpr float max_reach = 128;
constexpr float max_stretch = 4096;

struct Vector {
  Value x, y;

  [[nodiscard]] Value square() const { return fma(x, x, y * y); }
};

struct Symmetric {
  Value xx, xy, yy;

  [[nodiscard]] Vector times(const Vector& v) const {
    return {fma(xx, v.x, xy * v.y), fma(xy, v.x, yy * v.y)};
  }
};

/// How far the source's point moves for a step along an axis of the output. It takes the shorter of the steps
/// to either side, as the other may cross a seam or a horizon.
Vector step_along(const Point& center, const Point& before, const Point& after) {
  const Vector back{center.x.offset - before.x.offset, center.y.offset - before.y.offset};
  const Vector on{after.x.offset - center.x.offset, after.y.offset - center.y.offset};
  const Value is_shorter = back.square() < on.square();
  return {select(is_shorter, back.x, on.x), select(is_shorter, back.y, on.y)};
}

struct Footprint {
  Symmetric stretch, inverse;
};

/// The stretch that takes a circle to the ellipse which both steps span, but shrinks it in no direction.
Footprint footprint_of(const Vector& across, const Vector& down) {
  const Value xx = Vector{across.x, down.x}.square(), yy = Vector{across.y, down.y}.square();
  const Value mean = 0.5F * (xx + yy);
  const Vector skew{0.5F * (xx - yy), fma(across.x, across.y, down.x * down.y)};
  const Value spread = sqrt(skew.square());
  const Value is_skewed = (spread > 1e-6F) & (spread < 1e18F);
  const Value cos = select(is_skewed, skew.x / spread, 0.0F), sin = select(is_skewed, skew.y / spread, 0.0F);
  const auto axis = [](Value square) { return sqrt(min(max(square, 1.0F), max_stretch * max_stretch)); };
  const auto with_axes = [&](Value major, Value minor) {
    const Value middle = 0.5F * (major + minor), half = 0.5F * (major - minor);
    return Symmetric{fma(half, cos, middle), half * sin, middle - half * cos};
  };
  const Value major = axis(mean + spread), minor = axis(mean - spread);
  return {with_axes(major, minor), with_axes(1.0F / major, 1.0F / minor)};
}

/// The source's lines that the filter reaches, along one axis.
struct Taps {
  Value first, stride, count;  // i32.
  Value distance;              ///< From the point to the first.
};

Taps taps_around(const Coordinate& coordinate, Value reach) {
  const auto [index, fraction] = position_at(coordinate.offset);
  const Value stride = ir::ceil(reach * (1 / max_reach));
  const Value first = floor(fraction - reach) + 1.0F;
  const Value taps = ir::ceil((fraction + reach - first) / stride);
  return {index + whole(coordinate.origin.value_or(0)) + round_to_int(first), round_to_int(stride),
          round_to_int(min(max(taps, 1.0F), 2 * max_reach + 1)), first - fraction};
}

Pixel filtered(const Pixel& source, const Extent& image, const Point& point, const Footprint& footprint,
               const Sampler& sampler, const Outside& outside) {
  const float radius = sampler.filter == Filter::linear ? 1 : 2;
  const auto weight_at = [&](Value offset) {
    const Value distance = min(abs(offset), radius);
    return sampler.filter == Filter::linear ? 1.0F - distance : cubic_weight(distance, sampler.a);
  };
  const auto& [xx, xy, yy] = footprint.stretch;
  const Taps x = taps_around(point.x, radius * (xx + abs(xy)));
  Taps y = taps_around(point.y, radius * (yy + abs(xy)));

  const ir::Variable total(0.0F);
  std::vector<ir::Variable> sums;
  for (int c = 0; c < count(source); ++c) sums.emplace_back(0.0F);
  const bool fills = outside.border == ir::Border::constant;
  if (fills) {  // Near a horizon, the widest filters lie wholly outside.
    const auto touches = [](const Taps& taps, const Scalar& side) {
      const Value starts_before_end = taps.first < whole(side);
      return starts_before_end & (taps.first + taps.count * taps.stride > 0);
    };
    const Value touches_columns = touches(x, image.width);
    y.count = select(touches_columns & touches(y, image.height), y.count, 0);
  }
  ir::loop(y.count, [&](const ir::Block& rows) {
    const Value down = rows.round() * y.stride;
    ir::loop(x.count, [&](const ir::Block& columns) {
      const Value across = columns.round() * x.stride;
      const Vector offset =
          footprint.inverse.times({x.distance + to_float(across), y.distance + to_float(down)});
      const Value of_column = weight_at(offset.x);
      const Value weight = of_column * weight_at(offset.y);
      const Value column = x.first + across, row = y.first + down;
      const Pixel pixel = pixel_at(source, column, row, image.width, image.height, outside, INFINITY);
      total.set(total.get() + weight);
      // A NaN without weight must not spread.
      for (int c = 0; c < count(source); ++c)
        sums[c].set(fma(select(equal(weight, 0.0F), 0.0F, pixel[c]), weight, sums[c].get()));
    });
  });
  Pixel result;
  for (int c = 0; c < count(source); ++c) {
    const Value mean = sums[c].get() / total.get();
    result.push_back(fills ? select(y.count > 0, mean, Value(outside.fill[c])) : mean);
  }
  return result;
}

}  // namespace

Picture antialiased_warp(const Picture& in, const Extent& size, const Sampler& sampler,
                         std::vector<ir::NodeId> guides, const NearbyPoint& where) {
  return average(in, sampler.outside, [&](const Picture& source, const Outside& outside) {
    guides.push_back(source.node);
    return in.with_node(in.graph->map(guides, size.width, size.height, [&](const Pixel& all) {
      const Point center = where(all, 0, 0);
      const auto step = [&](int right, int down) {
        const Point before = where(all, -right, -down);
        return step_along(center, before, where(all, right, down));
      };
      const Vector across = step(1, 0);
      const Footprint footprint = footprint_of(across, step(0, 1));
      return filtered({all.end() - in.channels(), all.end()}, extent_of(in), center, footprint, sampler,
                      outside);
    }));
  });
}

}  // namespace pf::ops
