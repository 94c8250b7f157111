// Pixels that pixfuse allocates.
#pragma once

#include <cstddef>
#include <memory>

#include "pixfuse/view.hpp"

namespace pf {

/// A dense image or batch in host or device memory. Copies of an Image share its pixels.
class Image {
 public:
  Image() = default;
  /// Allocates, and leaves the pixels unset.
  explicit Image(const Shape& shape, Device device = {});
  Image(int width, int height, const Format& format, Device device = {})
      : Image(Shape{width, height, format}, device) {}

  /// A dense copy of `source` on `device`, complete on return. Work on `stream` comes first.
  static Image copy_of(const ConstView& source, Device device = {}, void* stream = nullptr);
  [[nodiscard]] Image to(Device device, void* stream = nullptr) const {
    return copy_of(view_, device, stream);
  }

  [[nodiscard]] View view() { return view_; }
  [[nodiscard]] ConstView view() const { return view_; }
  operator View() { return view_; }
  operator ConstView() const { return view_; }

  [[nodiscard]] void* data() { return view_.data; }
  [[nodiscard]] const void* data() const { return view_.data; }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] int width() const { return view_.width; }
  [[nodiscard]] int height() const { return view_.height; }
  [[nodiscard]] Format format() const { return view_.format; }
  [[nodiscard]] Shape shape() const { return view_.shape(); }
  [[nodiscard]] Device device() const { return view_.device; }

 private:
  View view_;
  std::shared_ptr<void> memory_;
};

}  // namespace pf
