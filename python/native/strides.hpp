// An array's axes, in bytes, and its device.
#pragma once

#include <fmt/ranges.h>

#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "bindings.hpp"
#include "pictures.hpp"

namespace pf::python {

struct Axis {
  int size = 1;
  std::ptrdiff_t stride = 0;  ///< 0 if there is only one.

  [[nodiscard]] bool steps(std::ptrdiff_t bytes) const { return size == 1 || stride == bytes; }
  [[nodiscard]] bool clears(std::ptrdiff_t bytes) const { return size == 1 || std::abs(stride) >= bytes; }
  /// As a broadcast one does. To a view, a stride of 0 means dense.
  [[nodiscard]] bool repeats() const { return size > 1 && stride == 0; }
};

inline std::string describe(const Array& array) {
  return fmt::format("an array of shape ({})", fmt::join(std::span(array.shape_ptr(), array.ndim()), ", "));
}

inline Extents extents_of(const Array& array) {
  return {array.shape_ptr(), array.shape_ptr() + array.ndim()};
}

/// The one that has that letter among `axes`, or else one of size 1. An n joins all those before the others,
/// and `repeats` if no one stride does that.
inline Axis axis_of(const Array& array, std::string_view axes, char letter) {
  const std::size_t place = axes.find(letter);
  if (place == std::string_view::npos) return {};
  const std::size_t last = array.ndim() - axes.size() + place;
  Axis axis;
  for (std::size_t index = last + 1; index-- > (letter == 'n' ? 0 : last);) {
    if (array.shape(index) == 1) continue;
    if (static_cast<double>(array.shape(index)) * axis.size > max_side)
      fail(Error::Kind::view, "{} is too long along one axis", describe(array));
    const std::ptrdiff_t stride = array.stride(index) * static_cast<std::ptrdiff_t>(array.itemsize());
    axis.stride = axis.size == 1 ? stride : (stride == axis.stride * axis.size ? axis.stride : 0);
    axis.size *= static_cast<int>(array.shape(index));
  }
  return axis;
}

inline Device device_of(const Array& array) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return Device::cpu();
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value)
    return Device::cuda(array.device_id());
  fail(Error::Kind::device, "the array is neither in host memory nor on an NVIDIA GPU; move it first");
}

}  // namespace pf::python
