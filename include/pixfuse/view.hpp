// Non-owning descriptions of pixels in host or device memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <string>

#include "pixfuse/device.hpp"
#include "pixfuse/format.hpp"

namespace pf {

/// A signed distance in bytes. It is made from any integer, so `.pitch = n` never narrows.
class Stride {
 public:
  constexpr Stride() = default;
  constexpr Stride(std::integral auto bytes) : bytes_(static_cast<std::ptrdiff_t>(bytes)) {}
  constexpr operator std::ptrdiff_t() const { return bytes_; }

 private:
  std::ptrdiff_t bytes_ = 0;
};

/// The size and format of an image, or of each image of a batch.
struct Shape {
  int width = 0;
  int height = 0;
  Format format{};
  int batch = 1;

  friend constexpr bool operator==(const Shape&, const Shape&) = default;
};

/// The most pixels along one side. It leaves room in an int for a filter's reach.
inline constexpr int max_side = 2'146'000'000;

/// Throws unless the shape has pixels, a valid format and a size in bytes that can be counted.
void validate(const Shape& shape);

/// Of a valid shape, with no gaps between its rows, planes or images.
std::size_t dense_bytes(const Shape& shape);

/// "1920x1080 u8 bgr", or "32 of 1920x1080 u8 bgr".
std::string describe(const Shape& shape);

/// Where a chroma plane of a YUV view lies. What is left out follows from the view's first plane.
template <class Void>
struct BasicPlane {
  Void* data = nullptr;
  Stride pitch{};
  Stride batch_stride{};
};

/// Pixels that someone else owns. Any alignment will do. A stride may be negative, and 0 means dense.
template <class Void>
struct BasicView {
  Void* data = nullptr;  ///< The top-left pixel of the first plane of the first image.
  int width = 0;
  int height = 0;
  Stride pitch{};  ///< From one row to the next.
  Format format{};
  Device device{};  ///< Where `data` lives.
  int batch = 1;
  Stride batch_stride{};  ///< From one image to the next.
  Stride plane_stride{};  ///< From one plane to the next.
  /// For YUV whose planes do not simply follow each other: ffmpeg's data[1] and data[2], with their pitches.
  BasicPlane<Void> plane1{}, plane2{};

  [[nodiscard]] constexpr Shape shape() const { return {width, height, format, batch}; }

  /// The same pixels, with every stride spelled out. Throws if the view is malformed.
  [[nodiscard]] BasicView resolved() const;
  /// A box of each image, sharing this view's memory. Throws if the box does not lie inside, or starts
  /// between two pixels that share their chroma.
  [[nodiscard]] BasicView crop(int x, int y, int box_width, int box_height) const;
  /// One image of the batch.
  [[nodiscard]] BasicView item(int index) const;

  template <std::same_as<const void> Const>
  constexpr operator BasicView<Const>() const {
    return {data,
            width,
            height,
            pitch,
            format,
            device,
            batch,
            batch_stride,
            plane_stride,
            {plane1.data, plane1.pitch, plane1.batch_stride},
            {plane2.data, plane2.pitch, plane2.batch_stride}};
  }
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// Over `dense_bytes` at `data`. Without them, it serves for planning.
inline View dense_view(const Shape& shape, Device device = {}, void* data = nullptr) {
  return {data, shape.width, shape.height, {}, shape.format, device, shape.batch};
}

}  // namespace pf
