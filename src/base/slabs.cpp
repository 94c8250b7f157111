// Cuts copies into as few runs of bytes as their strides allow.
#include "base/slabs.hpp"

#include <algorithm>

#include "base/views.hpp"

namespace pf {

void for_each_slab(const ConstView& from, const View& to, const std::function<void(const Slab&)>& visit) {
  const auto is_dense = [](const ConstView& view) {
    return same_pixels(
        view, ConstView{view.data, view.width, view.height, {}, view.format, {}, view.batch}.resolved());
  };
  if (is_dense(from) && is_dense(to)) {
    const auto bytes = static_cast<std::ptrdiff_t>(dense_bytes(from.shape()));
    visit(
        {static_cast<const std::byte*>(from.data), static_cast<std::byte*>(to.data), bytes, bytes, bytes, 1});
    return;
  }
  for (int image = 0; image < from.batch; ++image) {
    for (int plane = 0; plane < from.format.planes(); ++plane) {
      const PlaneRows source = plane_of(from, plane);
      const PlaneRows target = plane_of(to, plane);
      visit({source.data + image * source.batch_stride, target.data + image * target.batch_stride,
             source.pitch, target.pitch, source.row_bytes, source.rows});
    }
  }
}

Slab joined(const Slab& slab) {
  if (slab.from_pitch != slab.row_bytes || slab.to_pitch != slab.row_bytes) return slab;
  const std::ptrdiff_t bytes = slab.row_bytes * slab.rows;
  return {slab.from, slab.to, bytes, bytes, bytes, 1};
}

void for_each_piece(const Slab& slab, std::ptrdiff_t bytes, const std::function<void(const Slab&)>& visit) {
  const auto [from, to, from_pitch, to_pitch, row_bytes, rows] = joined(slab);
  const std::ptrdiff_t most_rows = std::max<std::ptrdiff_t>(bytes / row_bytes, 1);
  for (std::ptrdiff_t y = 0; y < rows; y += most_rows) {
    for (std::ptrdiff_t x = 0; x < row_bytes; x += bytes) {
      visit({from + y * from_pitch + x, to + y * to_pitch + x, from_pitch, to_pitch,
             std::min(bytes, row_bytes - x), std::min(most_rows, rows - y)});
    }
  }
}

void copy_on_host(const Slab& slab) {
  const auto [from, to, from_pitch, to_pitch, row_bytes, rows] = joined(slab);
  for (std::ptrdiff_t y = 0; y < rows; ++y) std::copy_n(from + y * from_pitch, row_bytes, to + y * to_pitch);
}

}  // namespace pf
