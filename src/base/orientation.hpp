// The eight ways in which EXIF says that a picture is stored.
#pragma once

#include <utility>

#include "pixfuse/options.hpp"

namespace pf {

/// Where an upright picture's pixels lie in the stored one.
struct Orientation {
  bool transposes = false;
  bool reverses_x = false, reverses_y = false;  ///< Of the stored picture.

  /// From 1 to 8.
  static constexpr Orientation numbered(int n) {
    return {n >= 5, n == 2 || n == 3 || n >= 7, n == 3 || n == 4 || n == 6 || n == 7};
  }

  [[nodiscard]] constexpr Shape upright(Shape stored) const {
    if (transposes) std::swap(stored.width, stored.height);
    return stored;
  }

  [[nodiscard]] constexpr Box in_stored(Box box, const Shape& stored) const {
    if (transposes) box = {box.y, box.x, box.height, box.width};
    if (reverses_x) box.x = stored.width - box.x - box.width;
    if (reverses_y) box.y = stored.height - box.y - box.height;
    return box;
  }
};

}  // namespace pf
