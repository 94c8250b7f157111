// A rearrangement of whole pixels: a crop, a flip, a transposition, or any chain of those.
#pragma once

#include "ir/value.hpp"
#include "ops/trail.hpp"

namespace pf::ops {

struct Move {
  /// One coordinate in the source: `start + direction * i`, for the result's own coordinate i.
  struct Line {
    ir::Scalar start = 0, direction = 1;
  };

  Line x{}, y{};
  bool transposes = false;  ///< Whether the source's x follows the result's y, and the other way round.

  /// Whether it leaves every pixel where it is, in every run.
  [[nodiscard]] bool is_none() const;
  /// This move, and then `next` on its result.
  [[nodiscard]] Move then(const Move& next) const;
  [[nodiscard]] Transform matrix() const;
  /// Inside a trace: the source's pixel for the traced one.
  [[nodiscard]] ir::Pixel load(const ir::Pixel& source) const;
};

}  // namespace pf::ops
