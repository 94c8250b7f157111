// The sizes and offsets of a resize.
#include "ops/resize.hpp"

namespace pf::ops {
namespace {

/// The width that keeps the source's shape at the box's height, and the height for the box's width.
Extent matching_sides(const Extent& source, const Extent& box, Rounding rounding) {
  return {rounded_side(source.width * box.height / source.height, rounding),
          rounded_side(source.height * box.width / source.width, rounding)};
}

}  // namespace

Value Span::scaled_index(Value i) const {
  if (!offset) return i;
  const Value from_start = max(i - whole(*offset), 0);
  return min(from_start, whole(last));
}

Value Span::covers(Value i) const {
  const Value nearest = scaled_index(i);
  return equal(nearest, offset ? i - whole(*offset) : i);
}

Value Span::taps_at(Value i, Value taps) const { return offset ? select(covers(i), taps, 0) : taps; }

Scalar rounded_side(const Scalar& side, Rounding rounding) {
  return ir::max(rounding == Rounding::down ? floor(side) : round(side), 1);
}

Extent smaller(const Extent& a, const Extent& b) {
  return {ir::min(a.width, b.width), ir::min(a.height, b.height)};
}

Extent inside(const Extent& source, const Extent& box, Rounding rounding) {
  return smaller(matching_sides(source, box, rounding), box);
}

Extent covering(const Extent& source, const Extent& box, Rounding rounding) {
  const auto [width, height] = matching_sides(source, box, rounding);
  return {ir::max(width, box.width), ir::max(height, box.height)};
}

Spans letterbox_spans(const Extent& source, const Extent& box, bool enlarge) {
  Extent scaled = inside(source, box, Rounding::nearest);
  if (!enlarge) scaled = smaller(scaled, source);
  return centered_spans(source, scaled, box);
}

Spans centered_spans(const Extent& source, const Extent& scaled, const Extent& size) {
  return {{source.width, scaled.width, size.width, floor((size.width - scaled.width) / 2)},
          {source.height, scaled.height, size.height, floor((size.height - scaled.height) / 2)}};
}

Spans spans_of_part(const Extent& image, const Rectangle& box, const Extent& size) {
  const auto span = [](const Scalar& start, const Scalar& length, const Scalar& whole, const Scalar& side) {
    const Scalar source = clamp(floor(length), 1, whole);
    return Span{.source = source,
                .scaled = side,
                .size = side,
                .part = {{clamp(floor(start), 0, whole - source), whole}}};
  };
  return {span(box.x, box.width, image.width, size.width),
          span(box.y, box.height, image.height, size.height)};
}

}  // namespace pf::ops
