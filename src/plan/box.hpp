// A rectangle of pixels, by its edges.
#pragma once

#include <algorithm>

namespace pf::plan {

struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;  ///< The last two are just outside.

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return bottom - top; }
  [[nodiscard]] bool empty() const { return width() <= 0 || height() <= 0; }

  friend bool operator==(const Box&, const Box&) = default;
};

/// The smallest box that holds both.
inline Box hull(const Box& a, const Box& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

}  // namespace pf::plan
