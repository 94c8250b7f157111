// Planes follow each other, and each holds all its images.
#include "runtime/box_buffer.hpp"

#include "base/fail.hpp"
#include "base/formats.hpp"

namespace pf::runtime {
namespace {

constexpr std::ptrdiff_t plane_alignment = 256;
constexpr int temporary_row_alignment = 64;
/// So many pixels are whole vectors in every plane, so all narrow boxes share one compiled kernel.
constexpr int column_group = 64;
/// More than any memory, and far from overflowing.
constexpr double max_bytes = 0x1p50;

}  // namespace

PlaneLayout layout_of(const Format& format, int plane) {
  if (!format.is_yuv() || (plane == 0 && format.planes() > 1)) return {format.pixel_bytes()};
  const int samples = format.layout == Layout::interleaved ? 4 : format.layout == Layout::semiplanar ? 2 : 1;
  return {std::ptrdiff_t{samples} * sample_bytes(format), chroma_step_x(format), chroma_step_y(format)};
}

BoxBuffer::BoxBuffer(const Operand& like, const Extent& extent, bool for_filter) {
  const Format& format = like.shape.format;
  const int apart = format.is_yuv() ? format.planes() : 1;
  for (int p = 0; p < apart; ++p) {
    planes_.places.at(p) = add(layout_of(format, p), format.planes() / apart, extent,
                               {like.shape.width, 1, like.planes[p].pitch < 0, for_filter});
    if (like.shape.batch == 1) planes_.places.at(p).batch_stride = 0;
  }
}

BoxBuffer::BoxBuffer(const ir::Storage& storage, int width, const Extent& extent, bool for_filter) {
  const int samples = storage.samples * storage.layers;
  const int planes = storage.planar ? samples : 1;
  planes_.places[0] = add({std::ptrdiff_t{storage.sample_bytes} * samples / planes}, planes, extent,
                          {width, temporary_row_alignment, false, for_filter});
}

Planes BoxBuffer::at(Base base, std::size_t offset) const {
  Planes planes = planes_;
  for (Place& place : planes.places) {
    place.base = base;
    place.offset += static_cast<std::ptrdiff_t>(offset);
  }
  return planes;
}

Place BoxBuffer::add(const PlaneLayout& layout, int planes, const Extent& extent, const Rows& rows) {
  const plan::Box& box = extent.box;
  const int top = layout.rows_before(box.top);
  const int height = layout.rows_before(box.bottom) - top;
  const std::ptrdiff_t whole = round_up(layout.bytes_before(rows.width), rows.alignment);
  std::ptrdiff_t left = layout.bytes_before(box.left / column_group * column_group);
  std::ptrdiff_t pitch = layout.bytes_before(round_up(box.right, column_group)) - left;
  std::ptrdiff_t margin = rows.for_filter ? round_up(whole, plane_alignment) : 0;
  if (1.0 * static_cast<double>(whole - pitch) * height * extent.images * planes <=
      2.0 * static_cast<double>(margin)) {
    pitch = whole;
    left = margin = 0;
  }
  if (static_cast<double>(pitch) * height * extent.images * planes > max_bytes)
    fail(Error::Kind::memory, "a temporary of {}x{} pixels is larger than any memory", rows.width,
         box.height());

  const std::ptrdiff_t image = pitch * height;
  const std::ptrdiff_t plane = round_up(image * extent.images, plane_alignment);
  const Place first{.offset = static_cast<std::ptrdiff_t>(bytes_) + margin + (rows.go_up ? image - pitch : 0),
                    .pitch = rows.go_up ? -pitch : pitch,
                    .batch_stride = image};
  if (planes > 1) planes_.stride = plane;
  bytes_ += plane * planes + 2 * margin;
  return first.at(-extent.first_image, -top, -left);
}

}  // namespace pf::runtime
