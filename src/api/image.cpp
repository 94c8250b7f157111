// Allocates images, and copies them between devices.
#include "pixfuse/image.hpp"

#include <algorithm>

#include "backend/cuda/cuda.hpp"
#include "base/host_memory.hpp"
#include "base/views.hpp"

namespace pf {

Image::Image(const Shape& shape, Device device)
    : view_(View{nullptr, shape.width, shape.height, {}, shape.format, device, shape.batch}.resolved()),
      memory_(on_gpu(device) ? cuda::allocate(device.index, bytes()) : allocate_on_host(bytes())) {
  view_.data = memory_.get();
}

Image Image::copy_of(const ConstView& source, Device device, void* stream) {
  const ConstView from = source.resolved();
  if (from.data == nullptr) fail(Error::Kind::view, "the data of the view to copy is null");
  cuda::check_residence(from);
  Image copy(from.shape(), device);
  if (on_gpu(from.device) || on_gpu(device)) {
    cuda::copy(from, copy.view(), stream);
  } else {
    for_each_slab(from, copy.view(), [](const Slab& slab) {
      for (std::ptrdiff_t y = 0; y < slab.rows; ++y) {
        std::copy_n(slab.from + y * slab.from_pitch, slab.row_bytes, slab.to + y * slab.to_pitch);
      }
    });
  }
  return copy;
}

std::size_t Image::bytes() const { return dense_bytes(shape()); }

}  // namespace pf
