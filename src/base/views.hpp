// What the rest of the library needs to know about views. It all takes resolved ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pixfuse/view.hpp"

namespace pf {

/// One plane of every image of a view.
struct PlaneRows {
  std::byte* data;  ///< If the view's is null, an offset from null.
  std::ptrdiff_t pitch, batch_stride, row_bytes;
  int rows;
};

/// Plane number `index`, in any format. The view's `data` may be set after it was resolved.
PlaneRows plane_of(const ConstView& view, int index);

/// The addresses of a first byte and of the one past the last.
struct ByteRange {
  std::intptr_t begin, end;
};

ByteRange bytes_under(const PlaneRows& plane, int batch);

/// So many images of a batch. It checks nothing, and so suits a view of which only a box is in memory.
template <class Void>
BasicView<Void> images_of(BasicView<Void> view, int first, int images);

/// Untagged YUV that reaches either of these is BT.709.
inline constexpr int hd_width = 1280, hd_height = 577;

/// The shape's format with no YUV tag left unspecified. `ops::load` and `ops::store` do this themselves,
/// so all that is left to their caller is `inherit_tags(output, loaded.format)`.
Format settle_tags(const Shape& shape);

/// Whether two views may share a byte. Boxes that lie side by side in one image do not.
bool may_overlap(const ConstView& a, const ConstView& b);

/// Whether each pixel of `a` occupies the very bytes of that pixel of `b`.
bool same_pixels(const ConstView& a, const ConstView& b);

/// Whether some byte belongs to two rows, planes or images of the view, which rules out writing to it.
bool overlaps_itself(const ConstView& view);

/// Whether what runs on `device` can use memory that lies `where`.
inline bool reaches(Device device, Device where) { return on_gpu(device) ? where == device : !on_gpu(where); }

}  // namespace pf
