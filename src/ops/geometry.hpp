// What the ops that move pixels share: sizes, filters and interpolation weights.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/op.hpp"
#include "ops/sampling.hpp"

namespace pf::ops {

/// Up to here, f32 finds a position to within half a pixel.
inline constexpr int max_sampled_side = 1 << 22;

enum class Filter : std::uint8_t { nearest, linear, cubic, lanczos, area };

/// A place along an axis on which whole numbers are pixel centres.
struct Position {
  Value index;     ///< Of the pixel at or before it.
  Value fraction;  ///< From 0 to 1.
};

/// Any coordinate, NaN too, as one that lies inside the same images and is far from overflowing an index.
Value bounded(Value coordinate);
Position position_at(Value coordinate);

/// Throws if a side is over `max_sampled_side`.
void check_sampled_extent(const Extent& extent, const Args& args);
/// The filter for that picture: `usual`, unless it holds labels. Throws if one would have to average
/// integers, or if labels have been given one that blends.
Filter filter_for(const Picture& in, Filter usual, const Args& args);

/// The argument `a`, and its value.
Parameter cubic_parameter();
Scalar cubic_constant(const Args& args, Filter filter, double fallback = -0.5);

/// The way from `a` to `b`, for each channel of a picture of that format. Among floats, an infinity stays
/// one, and a `b` of no weight does no harm.
Pixel lerp(Pixel a, const Pixel& b, Value fraction, const Format& format);

/// Keys' cubic, for a distance from 0 to 2. It is exactly 0 at 1 and at 2.
Value cubic_weight(Value distance, const Scalar& a);
/// sinc(t) * sinc(t / lobes), for 3 or 4 lobes and a t within them. It is exactly 0 at other pixels' centres.
Value lanczos_weight(Value t, int lobes);

struct Rectangle {
  Scalar x, y, width, height;
};

Picture cut_anywhere(const Picture& in, Rectangle held, const Outside& outside, const Args& args);
/// Throws unless that part lies inside the image.
Picture cut_inside(const Picture& in, Rectangle held, const Location& where);

}  // namespace pf::ops
