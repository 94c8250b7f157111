// Allocates stand-ins, and copies to and from them.
#include "api/staging.hpp"

#include "backend/cuda/cuda.hpp"
#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"

namespace pf::api {
namespace {

/// A kernel may round a row's end up to a whole vector, if the row is not the image's last.
constexpr std::size_t widest_load = 64;

template <class Void>
BasicView<Void> part_of(const BasicView<Void>& view, const std::optional<plan::Box>& box) {
  return box ? view.crop(box->left, box->top, box->width(), box->height()) : view;
}

/// The image of that height whose rows from `top` on are the band's.
View around(const View& band, int top, int height) {
  View whole = band;
  whole.height = height;
  whole.data = offset(band.data, -top * band.pitch);
  for (int p = 1; band.format.is_yuv() && p < band.format.planes(); ++p) {
    const PlaneRows plane = plane_of(band, p);
    (p == 1 ? whole.plane1 : whole.plane2).data =
        offset(plane.data, -top / chroma_step_y(band.format) * plane.pitch);
  }
  return whole;
}

View bytes_of(const ConstView& view, int plane) {
  const auto [data, pitch, batch_stride, row_bytes, rows] = plane_of(view, plane);
  if (row_bytes > max_side)
    fail(Error::Kind::view, "{} is too wide to overlap an output", describe(view.shape()));
  return View{data,        static_cast<int>(row_bytes), rows, pitch, Format::gray8, view.device, view.batch,
              batch_stride}
      .resolved();
}

}  // namespace

ConstView Staging::bring(const ConstView& input, const std::optional<plan::Box>& box, std::string_view name) {
  const auto [whole, to] = allocate(input.shape(), box);
  const ConstView from = part_of(input, box);
  if (!reaches(input)) {
    transfer(from, to);
  } else if (!input.format.is_yuv()) {
    copy(from, to, name);
  } else {
    for (int p = 0; p < input.format.planes(); ++p) copy(bytes_of(from, p), bytes_of(to, p), name);
  }
  return whole;
}

View Staging::divert(const View& output, const std::optional<plan::Box>& box) {
  const auto [whole, part] = allocate(output.shape(), box);
  deliveries_.push_back({part, part_of(output, box)});
  return whole;
}

void Staging::deliver() const {
  for (const auto& [from, to] : deliveries_) transfer(from, to);
}

Staging::StandIn Staging::allocate(const Shape& shape, const std::optional<plan::Box>& box) {
  View band{nullptr, shape.width, box ? box->height() : shape.height, {}, shape.format, device_, shape.batch};
  const std::size_t bytes = dense_bytes(band.shape());
  band.data = memory_.emplace_back(launcher_.scratch(box ? round_up(bytes, widest_load) : bytes)).get();
  band = band.resolved();
  if (!box) return {band, band};
  return {around(band, box->top, shape.height), band.crop(box->left, 0, box->width(), box->height())};
}

void Staging::transfer(const ConstView& from, const View& to) const {
  if (launcher_.purpose == Purpose::run) cuda::copy(from, to, launcher_.options.stream);
}

/// Within the device, by the empty pipeline.
void Staging::copy(ConstView from, View to, std::string_view name) const {
  static const Compiler empty;
  from.format.bits = to.format.bits = 0;  // Or codes above full scale would be clamped.
  const Bound bound = empty.bind({from.format, to.format, &launcher_.backend}, {from.width, from.height}, {});
  launcher_.launch({&bound, 1}, {.main = {from}, .further = {}, .batch = from.batch}, {&to, 1}, name);
}

}  // namespace pf::api
