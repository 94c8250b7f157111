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

  /// In pinned host memory, which a GPU copies at the speed of the link. That takes long to allocate, so
  /// reuse such images. Throws if `gpu` is not usable.
  static Image pinned(const Shape& shape, Device gpu = Device::cuda());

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

/// Keeps host memory of your own pinned, until the last copy of this object goes. The memory has to outlive
/// that. Views of it are ordinary host views.
class PinnedMemory {
 public:
  PinnedMemory() = default;
  PinnedMemory(void* data, std::size_t bytes, Device gpu = Device::cuda());

 private:
  std::shared_ptr<void> registration_;
};

}  // namespace pf
