// Memory for one box of an image, which kernels address as if the whole image were there.
#pragma once

#include <cstddef>

#include "pixfuse/view.hpp"
#include "plan/box.hpp"

namespace pf::api {

inline plan::Box all_of(const Shape& shape) { return {0, 0, shape.width, shape.height}; }

template <class Void>
BasicView<Void> part_of(const BasicView<Void>& view, const plan::Box& box) {
  return view.crop(box.left, box.top, box.width(), box.height());
}

class BoxBuffer {
 public:
  /// The box splits no chroma. A filter may load, and then ignore, any column of the rows that it needs.
  BoxBuffer(const Shape& image, const plan::Box& box, bool for_filter);

  /// A multiple of any alignment that matters.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// The image, of which only the box exists. In a dry run, `memory` is null.
  [[nodiscard]] View whole(void* memory, Device device) const;
  /// A part of the box, given in the image's coordinates.
  [[nodiscard]] View part(void* memory, Device device, const plan::Box& box) const;

 private:
  [[nodiscard]] View held(void* memory, Device device) const;

  Shape image_;
  plan::Box held_;
  std::size_t margin_ = 0, bytes_ = 0;
};

}  // namespace pf::api
