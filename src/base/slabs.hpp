// Copying between resolved views, as rows of bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "pixfuse/view.hpp"

namespace pf {

/// Rows of bytes to copy.
struct Slab {
  const std::byte* from;
  std::byte* to;
  std::ptrdiff_t from_pitch, to_pitch, row_bytes, rows;
};

/// Visits as few slabs as it takes to copy `count` like `first`, each so many bytes after the last.
void for_each_slab(const Slab& first, int count, std::ptrdiff_t from_stride, std::ptrdiff_t to_stride,
                   const std::function<void(const Slab&)>& visit);

/// Likewise between views of one shape.
void for_each_slab(const ConstView& from, const View& to, const std::function<void(const Slab&)>& visit);

/// As one row, if there are no gaps on either side, and from the bottom if both sides go upwards.
Slab joined(Slab slab);

/// Cuts a slab into whole rows or parts of one, with at most `bytes` in each.
void for_each_piece(const Slab& slab, std::ptrdiff_t bytes, const std::function<void(const Slab&)>& visit);

/// On at most that many threads, of which 0 is all.
void copy_on_host(const Slab& slab, int threads = 1);

/// For bytes that a device reads next. It is a third quicker, as it does not first fetch what it overwrites.
void copy_past_caches(std::span<const std::byte> from, std::byte* to);

}  // namespace pf
