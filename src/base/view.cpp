// The geometry and the validity of views.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <type_traits>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {
namespace {

/// No address space is larger, and sums of a few such spans cannot overflow.
constexpr double max_span = 0x1p56;

struct Dimension {
  std::ptrdiff_t stride;
  int size;
};

std::array<Dimension, 3> dimensions(const ConstView& view) {
  return {{{view.pitch, view.height},
           {view.plane_stride, view.format.planes()},
           {view.batch_stride, view.batch}}};
}

std::ptrdiff_t row_bytes(const Shape& shape) {
  return std::ptrdiff_t{shape.width} * shape.format.pixel_bytes();
}

/// The addresses of a view's first byte and of the one past its last.
struct Extent {
  std::intptr_t begin, end;
};

Extent extent(const ConstView& view) {
  const auto origin = reinterpret_cast<std::intptr_t>(view.data);
  Extent bytes{origin, origin + row_bytes(view.shape())};
  for (const auto [stride, size] : dimensions(view))
    (stride < 0 ? bytes.begin : bytes.end) += stride * (size - 1);
  return bytes;
}

/// Null stays null, so that a run still refuses it.
template <class Void>
Void* advance(Void* data, std::ptrdiff_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return data == nullptr ? nullptr : static_cast<Byte*>(data) + bytes;
}

}  // namespace

std::string Device::name() const {
  if (kind == Kind::cuda) return fmt::format("cuda:{}", index);
  return kind == Kind::cpu ? "cpu" : "reference";
}

void validate(const Shape& shape) {
  validate(shape.format);
  if (std::min({shape.width, shape.height, shape.batch}) < 1) {
    fail(Error::Kind::view, "{} has no pixels; width, height and batch must be at least 1", describe(shape));
  }
  if (std::max(shape.width, shape.height) > max_side) {
    fail(Error::Kind::view, "{} is too large; a side has at most {} pixels", describe(shape),
         with_commas(max_side));
  }
  if (static_cast<double>(row_bytes(shape)) * shape.height * shape.format.planes() * shape.batch > max_span) {
    fail(Error::Kind::memory, "{} is larger than any memory", describe(shape));
  }
}

std::size_t dense_bytes(const Shape& shape) {
  return row_bytes(shape) * shape.height * shape.format.planes() * shape.batch;
}

std::string describe(const Shape& shape) {
  return fmt::format("{}{}x{} {}", shape.batch != 1 ? fmt::format("{} of ", shape.batch) : "", shape.width,
                     shape.height, shape.format.name());
}

bool may_overlap(const ConstView& a, const ConstView& b) {
  const Extent first = extent(a);
  const Extent second = extent(b);
  if (first.end <= second.begin || second.end <= first.begin) return false;

  // Where every stride is a multiple of one pitch, each view keeps to a band of columns.
  const std::ptrdiff_t pitch = std::abs(a.pitch);
  const auto keeps_columns = [&](const ConstView& view) {
    return std::ranges::all_of(dimensions(view),
                               [&](Dimension d) { return d.size == 1 || d.stride % pitch == 0; });
  };
  if (!keeps_columns(a) || !keeps_columns(b)) return true;
  const std::ptrdiff_t column = ((second.begin - first.begin) % pitch + pitch) % pitch;
  return column < row_bytes(a.shape()) || column + row_bytes(b.shape()) > pitch;
}

bool same_pixels(const ConstView& a, const ConstView& b) {
  return a.data == b.data && a.width == b.width && a.format.pixel_bytes() == b.format.pixel_bytes() &&
         std::ranges::equal(dimensions(a), dimensions(b), [](Dimension p, Dimension q) {
           return p.size == q.size && (p.size == 1 || p.stride == q.stride);
         });
}

bool overlaps_itself(const ConstView& view) {
  auto nested = dimensions(view);
  std::ranges::sort(nested, {}, [](Dimension d) { return std::abs(d.stride); });
  std::ptrdiff_t span = row_bytes(view.shape());
  for (const auto [stride, size] : nested) {
    if (size > 1 && std::abs(stride) < span) return true;
    span += std::abs(stride) * (size - 1);
  }
  return false;
}

void for_each_slab(const ConstView& from, const View& to, const std::function<void(const Slab&)>& visit) {
  const auto* const source = static_cast<const std::byte*>(from.data);
  auto* const target = static_cast<std::byte*>(to.data);
  const auto is_dense = [](const ConstView& view) {
    return same_pixels(
        view, ConstView{view.data, view.width, view.height, {}, view.format, {}, view.batch}.resolved());
  };
  if (is_dense(from) && is_dense(to)) {
    const auto bytes = static_cast<std::ptrdiff_t>(dense_bytes(from.shape()));
    visit({source, target, bytes, bytes, bytes, 1});
    return;
  }
  for (int image = 0; image < from.batch; ++image) {
    for (int plane = 0; plane < from.format.planes(); ++plane) {
      visit({source + image * from.batch_stride + plane * from.plane_stride,
             target + image * to.batch_stride + plane * to.plane_stride, from.pitch, to.pitch,
             row_bytes(from.shape()), from.height});
    }
  }
}

template <class Void>
BasicView<Void> BasicView<Void>::resolved() const {
  validate(shape());
  BasicView view = *this;
  const auto settle = [&](Stride& stride, std::ptrdiff_t dense, int size, const char* name) {
    if (stride == 0) stride = dense;
    if (std::abs(static_cast<double>(stride)) * size > max_span) {
      fail(Error::Kind::view, "a {} of {} bytes reaches beyond any memory", name, std::ptrdiff_t{stride});
    }
    return std::abs(stride) * size;
  };
  const std::ptrdiff_t row = row_bytes(shape());
  const std::ptrdiff_t plane = settle(view.pitch, row, height, "pitch");
  if (std::abs(view.pitch) < row) {
    fail(Error::Kind::view, "a pitch of {} is less than the {} bytes in a row of {}; pitch is in bytes",
         std::ptrdiff_t{pitch}, row, describe(shape()));
  }
  const std::ptrdiff_t image = settle(view.plane_stride, plane, format.planes(), "plane stride");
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
  box.data = advance(data, y * box.pitch + std::ptrdiff_t{x} * format.pixel_bytes());
  box.width = box_width;
  box.height = box_height;
  return box;
}

template <class Void>
BasicView<Void> BasicView<Void>::item(int index) const {
  BasicView image = resolved();
  if (index < 0 || index >= batch) fail(Error::Kind::view, "a batch of {} has no image {}", batch, index);
  image.data = advance(data, index * image.batch_stride);
  image.batch = 1;
  return image;
}

template struct BasicView<void>;
template struct BasicView<const void>;

}  // namespace pf
