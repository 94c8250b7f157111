// Tells the caller where letterbox puts an image, by the op's own arithmetic.
#include "pixfuse/geometry.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "ops/resize.hpp"

namespace pf {

Placement letterbox_placement(int source_width, int source_height, int w, int h, bool enlarge) {
  if (std::min({source_width, source_height, w, h}) < 1) {
    fail(Error::Kind::pipeline, "cannot letterbox {}x{} into {}x{}: every side must be at least 1",
         source_width, source_height, w, h);
  }
  const auto [x, y] = ops::letterbox_spans({source_width, source_height}, {w, h}, enlarge);
  const auto whole = [](const ir::Scalar& number) { return static_cast<int>(number.pin()); };
  return {.x = whole(x.offset.value_or(0)),
          .y = whole(y.offset.value_or(0)),
          .width = whole(x.scaled),
          .height = whole(y.scaled),
          .scale_x = x.scaled.pin() / source_width,
          .scale_y = y.scaled.pin() / source_height};
}

}  // namespace pf
