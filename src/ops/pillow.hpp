// Pillow's arithmetic, which augmentations are defined by. On 8-bit pictures these give its codes, and on
// others the same formulas without their rounding.
#pragma once

#include <array>

#include "ops/geometry.hpp"

namespace pf::ops {

inline bool is_of_bytes(const Picture& picture) {
  return holds_codes(picture.format) && bit_depth(picture.format) == 8;
}

/// Throws unless 1 is white.
void check_has_white(const Picture& in, const Args& args);

/// The same picture, rounded if it is of bytes.
Picture in_whole_codes(const Picture& in);

Pixel premultiply_codes(Pixel codes);
Pixel unpremultiply_codes(Pixel codes);

/// Inside a trace, for a pixel of that picture.
Value pillow_gray(const Picture& in, const Pixel& pixel);
/// Of `pillow_gray`.
Scalar mean_gray(const Picture& in, const Args& args);

/// What `enhance` moves colours away from: the sum of this level, and of a pixel's own grey if `has_gray`
/// is 1.
struct Base {
  Scalar level = 0, has_gray = 0;
};
/// Turns each colour v into base + factor * (v - base), and clamps.
Picture enhance(const Picture& in, const Base& base, const Scalar& factor);
/// The same from a smoothed copy. The outermost pixels stay.
Picture enhance_sharpness(const Picture& in, const Scalar& factor);

Picture posterize(const Picture& in, const Scalar& bits);
Picture solarize(const Picture& in, const Scalar& threshold);
/// Adds to each colour that is under a half.
Picture add_to_dark(const Picture& in, const Scalar& amount);
Picture turn_hsv_hue(const Picture& in, const Scalar& turns);

/// By rows, it takes a point of the result to the source. Pixel (i, j) reaches from (i, j) to (i + 1, j + 1).
using Affine = std::array<Scalar, 6>;
/// The result has the size of `in`. The filter is nearest, linear or cubic.
Picture pillow_affine(const Picture& in, const Affine& to_source, Filter filter, const Args& args);

}  // namespace pf::ops
