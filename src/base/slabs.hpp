// Copying between resolved views, as rows of bytes.
#pragma once

#include <cstddef>
#include <functional>

#include "pixfuse/view.hpp"

namespace pf {

/// Rows of bytes to copy.
struct Slab {
  const std::byte* from;
  std::byte* to;
  std::ptrdiff_t from_pitch, to_pitch, row_bytes, rows;
};

/// Visits what it takes to copy between views of one shape: one row if both are dense, else each plane.
void for_each_slab(const ConstView& from, const View& to, const std::function<void(const Slab&)>& visit);

/// As one row, if there are no gaps on either side.
Slab joined(const Slab& slab);

/// Cuts a slab into whole rows or parts of one, with at most `bytes` in each.
void for_each_piece(const Slab& slab, std::ptrdiff_t bytes, const std::function<void(const Slab&)>& visit);

void copy_on_host(const Slab& slab);

}  // namespace pf
