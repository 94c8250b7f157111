// Views of DLPack's tensors, without copies. Only those who include this need its header.
#pragma once

#include <dlpack/dlpack.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "pixfuse/view.hpp"

namespace pf {
namespace detail {

[[noreturn]] inline void refuse_tensor(const std::string& cause) {
  throw Error(Error::Kind::view, "the DLPack tensor " + cause);
}

inline SampleType sample_type_of(const DLDataType& type) {
  using enum SampleType;
  constexpr int bool_code = 6;  // Older headers lack kDLBool.
  struct Known {
    int code, bits;
    SampleType type;
  };
  for (const Known& known : {Known{kDLUInt, 8, u8},
                             {kDLUInt, 16, u16},
                             {kDLUInt, 32, u32},
                             {kDLInt, 8, i8},
                             {kDLInt, 16, i16},
                             {kDLInt, 32, i32},
                             {kDLInt, 64, i64},
                             {kDLFloat, 16, f16},
                             {kDLFloat, 32, f32},
                             {kDLFloat, 64, f64},
                             {kDLBfloat, 16, bf16},
                             {bool_code, 8, boolean}}) {
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return known.type;
  }
  refuse_tensor("has no sample type of an image");
}

inline Device device_of(const DLDevice& device) {
  if (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged)
    return Device::cuda(device.device_id);
  if (device.device_type != kDLCPU && device.device_type != kDLCUDAHost)
    refuse_tensor("lies neither in host memory nor on a CUDA GPU");
  return Device::cpu();
}

}  // namespace detail

/// `axes` has a letter for each: h, w, and any of c and n, as in "hwc" or "nchw". The strides tell whether it
/// is interleaved or planar. Colours are RGB, and a last one of two or four u8 or u16 channels is alpha.
inline View view_of(const DLTensor& tensor, std::string_view axes) {
  constexpr std::string_view letters = "nhwc";
  if (std::ssize(axes) != tensor.ndim)
    detail::refuse_tensor("has " + std::to_string(tensor.ndim) + " axes, and not those of '" +
                          std::string(axes) + "'");
  const SampleType type = detail::sample_type_of(tensor.dtype);
  const std::int64_t bytes = tensor.dtype.bits / 8;
  std::array<int, 4> sizes{1, 1, 1, 1};
  std::array<std::int64_t, 4> strides{};  // In bytes, and 0 along an axis of one.
  std::int64_t dense = 1;
  for (std::size_t i = axes.size(); i-- > 0; dense *= tensor.shape[i]) {
    const std::size_t axis = letters.find(axes[i]);
    if (axis == std::string_view::npos || axes.find(axes[i]) != i)
      detail::refuse_tensor("cannot have the axes '" + std::string(axes) + "'; use n, h, w and c, each once");
    if (tensor.shape[i] < 1 || tensor.shape[i] > max_side)
      detail::refuse_tensor("has an axis of " + std::to_string(tensor.shape[i]));
    sizes[axis] = static_cast<int>(tensor.shape[i]);
    if (sizes[axis] > 1) strides[axis] = bytes * (tensor.strides != nullptr ? tensor.strides[i] : dense);
    if (sizes[axis] > 1 && strides[axis] == 0) detail::refuse_tensor("is broadcast; make it contiguous");
  }
  const auto [images, height, width, channels] = sizes;
  const auto [batch_stride, pitch, pixel_stride, channel_stride] = strides;
  const bool is_planar = channels > 1 && channel_stride != bytes;
  if (width > 1 && pixel_stride != bytes * (is_planar ? 1 : channels))
    detail::refuse_tensor("has gaps between its pixels; make it contiguous");
  Format format = Format::of_channels(channels, type, is_planar ? Layout::planar : Layout::interleaved);
  if (channels <= 4)
    format.alpha = channels % 2 == 1 || type <= SampleType::u16 ? Alpha::straight : Alpha::unspecified;
  return {static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
          width,
          height,
          pitch,
          format,
          detail::device_of(tensor.device),
          images,
          batch_stride,
          is_planar ? channel_stride : 0};
}

}  // namespace pf
