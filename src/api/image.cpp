// Allocates images, and copies them between devices.
#include "pixfuse/image.hpp"

#include "base/fail.hpp"
#include "base/host_shortage.hpp"
#include "base/views.hpp"
#include "runtime/devices.hpp"
#include "runtime/status.hpp"

namespace pf {

using runtime::open_device;

Image::Image(const Shape& shape, Device device) {
  reporting_shortage([&] {
    view_ = dense_view(shape, device).resolved();
    memory_ = open_device(device).allocate(bytes());
    view_.data = memory_.get();
  });
}

Image Image::pinned(const Shape& shape, Device gpu) {
  return reporting_shortage([&] {
    Image image;
    image.view_ = dense_view(shape).resolved();
    image.memory_ = open_device(gpu).allocate_pinned(image.bytes());
    image.view_.data = image.memory_.get();
    return image;
  });
}

Image Image::copy_of(const ConstView& source, Device device, void* stream) {
  return reporting_shortage([&] {
    const ConstView from = source.resolved();
    if (from.data == nullptr) fail(Error::Kind::view, "the data of the view to copy is null");
    runtime::check_residence(from);
    Image copy(from.shape(), device);
    runtime::copy_view(from, copy.view(), stream);
    runtime::report_earlier_overrun(on_gpu(from.device) ? from.device : device);
    return copy;
  });
}

std::size_t Image::bytes() const { return dense_bytes(shape()); }

PinnedMemory::PinnedMemory(void* data, std::size_t bytes, Device gpu) {
  reporting_shortage([&] {
    if (data == nullptr || bytes == 0) fail(Error::Kind::view, "the memory to pin is null or has no bytes");
    registration_ = open_device(gpu).pin(data, bytes);
  });
}

}  // namespace pf
