// The geometry and the validity of views.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <type_traits>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {
namespace {

/// No address space is larger, and sums of a few such spans cannot overflow.
constexpr double max_span = 0x1p56;

std::ptrdiff_t row_bytes(const Shape& shape, int plane) {
  const Format& format = shape.format;
  const int step = chroma_step_x(format);
  const std::ptrdiff_t chromas = step == 1 ? shape.width : ceil_div(shape.width, step);
  if (format.layout == Layout::interleaved) return chromas * step * format.pixel_bytes();
  if (plane == 0) return std::ptrdiff_t{shape.width} * format.pixel_bytes();
  return chromas * format.pixel_bytes() * (format.layout == Layout::semiplanar ? 2 : 1);
}

int rows(const Shape& shape, int plane) {
  return plane == 0 ? shape.height : ceil_div(shape.height, chroma_step_y(shape.format));
}

int chroma_planes(const Format& format) { return format.is_yuv() ? format.planes() - 1 : 0; }

auto& chroma_plane(auto& view, int index) { return index == 1 ? view.plane1 : view.plane2; }

/// From the start of a chroma plane without an address of its own to whatever follows it. Rows of padding
/// under the luma, as decoders leave them, are under the chroma too.
std::ptrdiff_t chroma_span(const ConstView& view, int index) {
  const std::ptrdiff_t luma_rows = view.plane_stride / std::abs(view.pitch);
  const std::ptrdiff_t span =
      chroma_plane(view, index).pitch * ceil_div(luma_rows, chroma_step_y(view.format));
  return view.format.subsampling == Subsampling::s444 ? std::max<std::ptrdiff_t>(span, view.plane_stride)
                                                      : span;
}

/// Spells out a stride, and returns the bytes that `size` of them span.
std::ptrdiff_t settle(Stride& stride, std::ptrdiff_t dense, std::ptrdiff_t size, const char* name) {
  if (stride == 0) stride = dense;
  if (std::abs(static_cast<double>(stride)) * static_cast<double>(size) > max_span) {
    fail(Error::Kind::view, "a {} of {} bytes reaches beyond any memory", name, std::ptrdiff_t{stride});
  }
  return std::abs(stride) * size;
}

std::ptrdiff_t settle_pitch(Stride& pitch, std::ptrdiff_t usual, const Shape& shape, int plane) {
  const std::ptrdiff_t row = row_bytes(shape, plane);
  const std::ptrdiff_t span = settle(pitch, std::abs(usual) < row ? row : usual, rows(shape, plane), "pitch");
  if (std::abs(pitch) < row) {
    fail(Error::Kind::view, "a pitch of {} is less than the {} bytes in a {}row of {}; pitch is in bytes",
         std::ptrdiff_t{pitch}, row, plane == 0 ? "" : "chroma ", describe(shape));
  }
  return span;
}

void check_chroma_planes(const ConstView& view) {
  for (int p = 1; p <= 2; ++p) {
    const auto& [data, pitch, batch_stride] = chroma_plane(view, p);
    if (p > chroma_planes(view.format) && (data != nullptr || pitch != 0 || batch_stride != 0)) {
      fail(Error::Kind::view, "plane{} is set, but {} has no such chroma plane", p, view.format.name());
    }
  }
  if (chroma_planes(view.format) == 2 && (view.plane1.data == nullptr) != (view.plane2.data == nullptr)) {
    fail(Error::Kind::view, "only one of plane1 and plane2 has an address; give both or neither");
  }
}

/// Spells out the strides of YUV in planes, once the first plane has its pitch and its plane stride.
template <class Void>
void settle_chroma(BasicView<Void>& view) {
  const Shape shape = view.shape();
  const bool apart = view.plane1.data != nullptr;
  const bool shares_batch_stride = !apart || view.batch_stride != 0;
  const int narrowing = view.format.layout == Layout::planar ? chroma_step_x(view.format) : 1;
  std::ptrdiff_t image = std::abs(view.plane_stride);
  for (int p = 1; p < view.format.planes(); ++p) {
    BasicPlane<Void>& plane = chroma_plane(view, p);
    const std::ptrdiff_t span = settle_pitch(plane.pitch, view.pitch / narrowing, shape, p);
    if (!shares_batch_stride) settle(plane.batch_stride, span, view.batch, "batch stride");
    if (apart) continue;
    if (view.pitch < 0 || plane.pitch < 0 || view.plane_stride < view.pitch * view.height) {
      fail(Error::Kind::view,
           "with these strides the planes of {} cannot follow each other; give each its address",
           describe(shape));
    }
    settle(plane.pitch, 0, view.plane_stride / view.pitch, "pitch");
    image += chroma_span(view, p);
  }
  settle(view.batch_stride, image, view.batch, "batch stride");
  for (int p = 1; p < view.format.planes(); ++p) {
    settle(chroma_plane(view, p).batch_stride, view.batch_stride, view.batch, "batch stride");
  }
}

/// Null stays null, so that a run still refuses it.
template <class Void>
Void* advance(Void* data, std::ptrdiff_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return data == nullptr ? nullptr : static_cast<Byte*>(data) + bytes;
}

}  // namespace

void validate(const Shape& shape) {
  validate(shape.format);
  if (std::min({shape.width, shape.height, shape.batch}) < 1) {
    fail(Error::Kind::view, "{} has no pixels; width, height and batch must be at least 1", describe(shape));
  }
  if (std::max(shape.width, shape.height) > max_side) {
    fail(Error::Kind::view, "{} is too large; a side has at most {} pixels", describe(shape),
         with_commas(max_side));
  }
  if (static_cast<double>(row_bytes(shape, 0)) * shape.height * shape.format.planes() * shape.batch >
      max_span) {
    fail(Error::Kind::memory, "{} is larger than any memory", describe(shape));
  }
}

std::size_t dense_bytes(const Shape& shape) {
  std::size_t image = 0;
  for (int p = 0; p < shape.format.planes(); ++p) image += row_bytes(shape, p) * rows(shape, p);
  return image * shape.batch;
}

std::string describe(const Shape& shape) {
  return fmt::format("{}{}x{} {}", shape.batch != 1 ? fmt::format("{} of ", shape.batch) : "", shape.width,
                     shape.height, shape.format.name());
}

PlaneRows plane_of(const ConstView& view, int index) {
  // As numbers, because a dry run's null is offset too.
  auto address = reinterpret_cast<std::intptr_t>(view.data);
  BasicPlane<const void> plane{nullptr, view.pitch, view.batch_stride};
  if (index == 0 || !view.format.is_yuv()) {
    address += index * view.plane_stride;
  } else if (plane = chroma_plane(view, index); plane.data != nullptr) {
    address = reinterpret_cast<std::intptr_t>(plane.data);
  } else {
    address += view.plane_stride + (index == 2 ? chroma_span(view, 1) : 0);
  }
  return {std::bit_cast<std::byte*>(address), plane.pitch, plane.batch_stride, row_bytes(view.shape(), index),
          rows(view.shape(), index)};
}

ByteRange bytes_under(const PlaneRows& plane, int batch) {
  const auto first = reinterpret_cast<std::intptr_t>(plane.data);
  ByteRange bytes{first, first + plane.row_bytes};
  for (const std::ptrdiff_t span : {plane.pitch * (plane.rows - 1), plane.batch_stride * (batch - 1)})
    (span < 0 ? bytes.begin : bytes.end) += span;
  return bytes;
}

Format settle_tags(const Shape& shape) {
  const bool is_hd = shape.width >= hd_width || shape.height >= hd_height;
  return inherit_tags(shape.format, {.matrix = is_hd ? YuvMatrix::bt709 : YuvMatrix::bt601,
                                     .range = YuvRange::limited,
                                     .siting = ChromaSiting::left});
}

template <class Void>
BasicView<Void> BasicView<Void>::resolved() const {
  validate(shape());
  check_chroma_planes(*this);
  BasicView view = *this;
  const std::ptrdiff_t plane = settle_pitch(view.pitch, 0, shape(), 0);
  const std::ptrdiff_t image = settle(view.plane_stride, plane, format.planes(), "plane stride");
  if (chroma_planes(format) > 0) settle_chroma(view);
  // Planes may alternate row by row, and then it is the rows that span an image.
  settle(view.batch_stride, std::max(plane, image), batch, "batch stride");
  return view;
}

template <class Void>
BasicView<Void> BasicView<Void>::crop(int x, int y, int box_width, int box_height) const {
  BasicView box = resolved();
  if (x < 0 || y < 0 || box_width < 1 || box_height < 1 || box_width > width - x || box_height > height - y) {
    fail(Error::Kind::view, "a {}x{} box at ({}, {}) does not lie inside a {}x{} view", box_width, box_height,
         x, y, width, height);
  }
  if (x % chroma_step_x(format) != 0 || y % chroma_step_y(format) != 0) {
    fail(Error::Kind::view,
         "a view of {} cannot start at ({}, {}), between pixels that share their chroma; use even offsets, "
         "or the crop op",
         format.name(), x, y);
  }
  const BasicView whole = box;
  for (int p = 1; p <= chroma_planes(format) && data != nullptr; ++p) {
    const PlaneRows plane = plane_of(whole, p);
    chroma_plane(box, p).data =
        plane.data + y / chroma_step_y(format) * plane.pitch + row_bytes({x, 1, format}, p);
  }
  box.data = advance(data, y * box.pitch + std::ptrdiff_t{x} * format.pixel_bytes());
  box.width = box_width;
  box.height = box_height;
  // A matrix that is guessed from the size has to stay the frame's.
  if (const YuvMatrix matrix = settle_tags(shape()).matrix; settle_tags(box.shape()).matrix != matrix)
    box.format.matrix = matrix;
  return box;
}

template <class Void>
BasicView<Void> BasicView<Void>::item(int index) const {
  const BasicView all = resolved();
  if (index < 0 || index >= batch) fail(Error::Kind::view, "a batch of {} has no image {}", batch, index);
  return images_of(all, index, 1);
}

template <class Void>
BasicView<Void> images_of(BasicView<Void> view, int first, int images) {
  view.data = advance(view.data, first * view.batch_stride);
  for (BasicPlane<Void>* plane : {&view.plane1, &view.plane2}) {
    plane->data = advance(plane->data, first * plane->batch_stride);
  }
  view.batch = images;
  return view;
}

template View images_of(View, int, int);
template ConstView images_of(ConstView, int, int);
template struct BasicView<void>;
template struct BasicView<const void>;

}  // namespace pf
