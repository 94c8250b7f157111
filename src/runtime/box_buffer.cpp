// A stand-in is a dense image, so that dense rows reach it in one copy.
#include "runtime/box_buffer.hpp"

#include <bit>
#include <cstdint>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "runtime/launches.hpp"

namespace pf::api {
namespace {

constexpr std::size_t alignment = 256;
/// So many pixels are whole vectors in every plane, so all narrow boxes share one compiled kernel.
constexpr int column_group = 32;
/// Stands for memory in a dry run, where null would mean that a chroma plane has no address.
constexpr std::uintptr_t nowhere = std::uintptr_t{1} << 60U;

}  // namespace

BoxBuffer::BoxBuffer(const Shape& image, const plan::Box& box, bool for_filter) : image_(image), held_(box) {
  held_.left -= box.left % column_group;
  held_.right = round_up(box.right, column_group);
  if (held_.width() >= image.width) {
    held_.left = 0;
    held_.right = image.width;
  } else if (for_filter) {
    margin_ = round_up(dense_bytes({image.width, 1, image.format}), alignment);
  }
  bytes_ = 2 * margin_ +
           round_up(dense_bytes({held_.width(), held_.height(), image.format, image.batch}), alignment);
}

View BoxBuffer::whole(void* memory, Device device) const {
  const View band = held(memory, device);
  View view = band;
  view.width = image_.width;
  view.height = image_.height;
  for (int p = 0; p < (band.format.is_yuv() ? band.format.planes() : 1); ++p) {
    const PlaneRows plane = plane_of(band, p);
    const int top = p == 0 ? held_.top : held_.top / chroma_step_y(band.format);
    const std::ptrdiff_t left =
        held_.left == 0 ? 0 : plane.row_bytes / (band.width / column_group) * (held_.left / column_group);
    (p == 0 ? view.data : (p == 1 ? view.plane1 : view.plane2).data) =
        offset(plane.data, -top * plane.pitch - left);
  }
  return view;
}

View BoxBuffer::part(void* memory, Device device, const plan::Box& box) const {
  const View band = held(memory, device);
  return box == held_ ? band
                      : band.crop(box.left - held_.left, box.top - held_.top, box.width(), box.height());
}

View BoxBuffer::held(void* memory, Device device) const {
  void* const start = offset(memory != nullptr ? memory : std::bit_cast<void*>(nowhere),
                             static_cast<std::ptrdiff_t>(margin_));
  return View{start, held_.width(), held_.height(), {}, image_.format, device, image_.batch}.resolved();
}

}  // namespace pf::api
