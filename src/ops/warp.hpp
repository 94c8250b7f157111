// The parts of the warps: where an output pixel lies in the source, and reading the source there.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "ops/geometry.hpp"

namespace pf::ops {

/// The inverse times the determinant, which to homogeneous coordinates is the inverse.
Transform adjugate(const Transform& m);
/// Whether the determinant is lost in the rounding of its own terms.
Scalar is_singular(const Transform& m);

/// A place in the source as an f32 offset from a whole pixel, since small offsets have more bits to spare.
/// The offset may be anything, NaN too.
struct Coordinate {
  Value offset;
  std::optional<Scalar> origin{};
};

struct Point {
  Coordinate x, y;
};

/// Where the traced pixel of the output lies, or the one so far from it. Without `perspective`, the last row
/// must start with 0, 0.
Point source_point(const Transform& to_source, bool perspective, const Extent& source, const Extent& output,
                   int right = 0, int down = 0);

struct Sampler {
  Filter filter;  ///< Nearest, linear or cubic.
  Scalar a;
  Outside outside;
};

/// An image of that size. `where` is given the channels of `guides`, and finds each pixel in `in`.
Picture warp(const Picture& in, const Extent& size, const Sampler& sampler, std::vector<ir::NodeId> guides,
             const std::function<Point(const Pixel&)>& where);

/// Finds the pixel that lies up to one step from the traced one.
using NearbyPoint = std::function<Point(const Pixel& guides, int right, int down)>;

/// As `warp`, for a filter that averages.
Picture antialiased_warp(const Picture& in, const Extent& size, const Sampler& sampler,
                         std::vector<ir::NodeId> guides, const NearbyPoint& where);

}  // namespace pf::ops
