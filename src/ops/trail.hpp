// Where a picture's pixels lie in the main input, op by op. Masks and boxes follow an image along it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "base/matrix.hpp"
#include "ir/border.hpp"
#include "ir/scalar.hpp"

namespace pf::ops {

struct Extent {
  ir::Scalar width, height;
};

/// On homogeneous coordinates (x, y, 1), by rows. Whole coordinates are pixel centres.
using Transform = std::array<std::array<ir::Scalar, 3>, 3>;

inline Transform scaled_by(const ir::Scalar& x, const ir::Scalar& y, const ir::Scalar& shift_x = 0,
                           const ir::Scalar& shift_y = 0) {
  return {{{x, 0, shift_x}, {0, y, shift_y}, {0, 0, 1}}};
}

struct Step;
/// Null if no matrices can tell.
using Trail = std::shared_ptr<const Step>;

/// What one op did to the geometry.
struct Step {
  Extent size;     ///< Of its result.
  Trail before{};  ///< Null for the input itself.
  Transform to_before = scaled_by(1, 1);
  ir::Border border = ir::Border::constant;
  bool has_perspective = false;
  /// Of pixel code. It leads straight to the input, holds for the numbers of one trace, and ignores small
  /// displacements.
  bool is_estimate = false;
};

/// From the input on.
std::vector<const Step*> steps_of(const Trail& trail);

/// All its steps as one, for the numbers of this trace. Nothing if it has a device number.
std::optional<Matrix> traced_matrix(const Trail& trail);

/// For a picture that is one of two. They may differ only in their last step.
Trail either(const ir::Scalar& condition, const Trail& if_so, const Trail& if_not);

}  // namespace pf::ops
