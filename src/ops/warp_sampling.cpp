// Maps output pixels into the source, and interpolates there.
#include <cmath>
#include <span>

#include "base/arithmetic.hpp"
#include "ops/filtering.hpp"
#include "ops/warp.hpp"

namespace pf::ops {
namespace {

using Row = std::array<Scalar, 3>;

Scalar dot(const Row& a, const Row& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// The output's pixel nearest the image of `center`.
Row pivot_of(const Transform& to_source, const Row& center, const Extent& output) {
  const Transform to_output = adjugate(to_source);
  const Scalar depth = dot(to_output[2], center);
  const Scalar divisor = depth + 1 - (abs(depth) > 0);
  const auto nearest = [&](const Row& row, const Scalar& side) {
    return floor(ir::min(ir::max(dot(row, center) / divisor, 0), side - 1));
  };
  return {nearest(to_output[0], output.width), nearest(to_output[1], output.height), 1};
}

Position position_of(const Coordinate& coordinate, Filter filter) {
  auto [index, fraction] = position_at(coordinate.offset);
  if (coordinate.origin) index = index + whole(*coordinate.origin);
  return {filter == Filter::nearest ? select(fraction < 0.5F, index, index + 1) : index, fraction};
}

/// The lines that the filter reads around a position, the one before it first.
std::vector<Line> lines_at(const Position& position, const Sampler& sampler, const Scalar& size) {
  std::vector<Line> lines;
  for (const int step : {0, 1, -1, 2}) {
    const Value wanted = step == 0 ? position.index : position.index + step;
    lines.push_back({wanted, fold(sampler.outside.border, wanted, size, INFINITY)});
    if (sampler.filter == Filter::nearest || (sampler.filter == Filter::linear && step == 1)) break;
  }
  return lines;
}

/// Along one axis, from the samples on those lines.
Value interpolate(std::span<const Value> samples, const Position& position, const Pixel& cubic_weights,
                  const Format& format) {
  if (samples.size() == 1) return samples[0];
  if (samples.size() == 2) return lerp({samples[0]}, {samples[1]}, position.fraction, format)[0];
  const Value before = fma(samples[2], cubic_weights[0], samples[0] * cubic_weights[1]);
  const Value sum = fma(samples[3], cubic_weights[3], fma(samples[1], cubic_weights[2], before));
  return holds_floats(format) ? select(equal(position.fraction, 0.0F), samples[0], sum) : sum;
}

/// Keys' weights for the pixels at -1, 0, 1 and 2. Other filters leave them as dead code.
Pixel cubic_weights(Value fraction, const Scalar& a) {
  const Value rest = 1.0F - fraction;
  const Value product = fraction * rest;
  const Value outer = product * Value(a);
  const Value before = outer * rest;
  const Value after = outer * fraction;
  const Value smooth = fma(product, fraction - rest, fraction);
  return {before, 1.0F - smooth - after, smooth - before, after};
}

}  // namespace

Transform adjugate(const Transform& m) {
  Transform result;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto at = [&](int down, int across) { return m[(column + down) % 3][(row + across) % 3]; };
      result[row][column] = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    }
  }
  return result;
}

Scalar is_singular(const Transform& m) {
  Scalar determinant = 0;
  Scalar magnitude = 0;
  for (int column = 0; column < 3; ++column) {
    const Scalar falling = m[0][column] * m[1][(column + 1) % 3] * m[2][(column + 2) % 3];
    const Scalar rising = m[0][column] * m[1][(column + 2) % 3] * m[2][(column + 1) % 3];
    determinant = determinant + falling - rising;
    magnitude = magnitude + abs(falling) + abs(rising);
  }
  return 1 - (abs(determinant) > magnitude * 1e-14);
}

// Both images are measured from the source's centre, so for the pixels that matter no term is much over half
// of the source's side, wherever the matrix puts it.
Point source_point(const Transform& to_source, bool perspective, const Extent& source, const Extent& output,
                   int right, int down) {
  const Row center{floor(source.width / 2), floor(source.height / 2), 1};
  const Row pivot = pivot_of(to_source, center, output);
  Transform m = to_source;
  for (Row& row : m) row[2] = dot(row, pivot);
  for (int axis = 0; axis < 2; ++axis) {
    for (int column = 0; column < 3; ++column)
      m[axis][column] = m[axis][column] - center[axis] * m[2][column];
  }
  const Scalar unit = perspective ? abs(m[2][0]) + abs(m[2][1]) + abs(m[2][2]) : m[2][2];

  const Value dx = to_float(ir::pixel_x() - whole(right != 0 ? pivot[0] - right : pivot[0]));
  const Value dy = to_float(ir::pixel_y() - whole(down != 0 ? pivot[1] - down : pivot[1]));
  const auto apply = [&](const Row& row) {
    const Value for_row = fma(dy, row[1] / unit, row[2] / unit);
    return fma(dx, row[0] / unit, for_row);
  };
  const Value x = apply(m[0]);
  const Value y = apply(m[1]);
  if (!perspective) return {{x, center[0]}, {y, center[1]}};
  const Value reciprocal = 1.0F / apply(m[2]);
  return {{x * reciprocal, center[0]}, {y * reciprocal, center[1]}};
}

Picture warp(const Picture& in, const Extent& size, const Sampler& sampler, std::vector<ir::NodeId> guides,
             const std::function<Point(const Pixel&)>& where) {
  const Extent image = extent_of(in);
  const auto sample = [&](const Pixel& all, const Outside& outside) {
    const Pixel source(all.end() - in.channels(), all.end());
    const Point point = where(all);
    const Position x = position_of(point.x, sampler.filter);
    const Position y = position_of(point.y, sampler.filter);
    const Pixel across = cubic_weights(x.fraction, sampler.a);
    const Pixel down = cubic_weights(y.fraction, sampler.a);
    const std::vector<Line> columns = lines_at(x, sampler, image.width);
    Pixel pixel;
    for (const Pixel& grid : load_grid(source, columns, lines_at(y, sampler, image.height), outside)) {
      Pixel rows;
      for (std::size_t at = 0; at < grid.size(); at += columns.size())
        rows.push_back(interpolate(std::span(grid).subspan(at, columns.size()), x, across, in.format));
      pixel.push_back(interpolate(rows, y, down, in.format));
    }
    return pixel;
  };
  const auto warped = [&](const Picture& source, const Outside& outside) {
    guides.push_back(source.node);
    const auto function = [&](const Pixel& all) { return sample(all, outside); };
    return in.with_node(in.graph->map(guides, size.width, size.height, function));
  };
  return sampler.filter == Filter::nearest ? warped(in, sampler.outside)
                                           : average(in, sampler.outside, warped);
}

}  // namespace pf::ops
