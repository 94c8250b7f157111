// Allocates images, and copies them between devices.
#include "pixfuse/image.hpp"

#include "base/host_memory.hpp"
#include "base/host_shortage.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "runtime/status.hpp"

namespace pf {
namespace {

using api::reporting_shortage;

int index_of(Device gpu) {
  if (!on_gpu(gpu)) fail(Error::Kind::device, "memory is pinned through a GPU, and {} is none", gpu.name());
  return gpu.index;
}

}  // namespace

Image::Image(const Shape& shape, Device device) {
  reporting_shortage([&] {
    view_ = dense_view(shape, device).resolved();
    memory_ = on_gpu(device) ? cuda::allocate(device.index, bytes()) : allocate_on_host(bytes());
    view_.data = memory_.get();
  });
}

Image Image::pinned(const Shape& shape, Device gpu) {
  return reporting_shortage([&] {
    Image image;
    image.view_ = dense_view(shape).resolved();
    image.memory_ = cuda::allocate_pinned(index_of(gpu), image.bytes());
    image.view_.data = image.memory_.get();
    return image;
  });
}

Image Image::copy_of(const ConstView& source, Device device, void* stream) {
  return reporting_shortage([&] {
    const ConstView from = source.resolved();
    if (from.data == nullptr) fail(Error::Kind::view, "the data of the view to copy is null");
    cuda::check_residence(from);
    Image copy(from.shape(), device);
    if (on_gpu(from.device) || on_gpu(device)) {
      cuda::copy(from, copy.view(), stream);
      api::report_earlier_overrun(on_gpu(from.device) ? from.device : device);
    } else {
      for_each_slab(from, copy.view(), copy_on_host);
    }
    return copy;
  });
}

std::size_t Image::bytes() const { return dense_bytes(shape()); }

PinnedMemory::PinnedMemory(void* data, std::size_t bytes, Device gpu) {
  reporting_shortage([&] {
    if (data == nullptr || bytes == 0) fail(Error::Kind::view, "the memory to pin is null or has no bytes");
    registration_ = cuda::pin(index_of(gpu), data, bytes);
  });
}

}  // namespace pf
