// Allocates stand-ins, and copies to and from them.
#include "runtime/staging.hpp"

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "cuda/driver/memory.hpp"

namespace pf::api {
namespace {

View bytes_of(const ConstView& view, int plane) {
  const auto [data, pitch, batch_stride, row_bytes, rows] = plane_of(view, plane);
  if (row_bytes > max_side)
    fail(Error::Kind::view, "{} is too wide to overlap an output", describe(view.shape()));
  return View{data,        static_cast<int>(row_bytes), rows, pitch, Format::gray8, view.device, view.batch,
              batch_stride}
      .resolved();
}

const PlanCache& empty_pipeline() {
  const ForkGuard fork_guard;
  static const PlanCache empty;
  return empty;
}

}  // namespace

ConstView Staging::bring(const ConstView& input, const plan::Box& box, std::string_view name) {
  const auto [whole, to] = allocate(input.shape(), box, device_);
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

View Staging::divert(const View& output, const plan::Box& box) {
  const auto [whole, part] = allocate(output.shape(), box, device_);
  deliveries_.push_back({part, part_of(output, box)});
  return whole;
}

void Staging::deliver() const {
  for (const auto& [from, to] : deliveries_) transfer(from, to);
}

Staging::Place Staging::allocate(const Shape& shape, const plan::Box& box, Device device) {
  const BoxBuffer stand_in(shape, box, true);
  const bool is_apart = device != device_ && launcher_.purpose == Purpose::run;
  void* const memory =
      memory_
          .emplace_back(is_apart ? allocate_on_host(stand_in.bytes()) : launcher_.scratch(stand_in.bytes()))
          .get();
  if (on_gpu(device)) gpu_bytes_ += stand_in.bytes();
  return {stand_in.whole(memory, device), stand_in.part(memory, device, box)};
}

void Staging::transfer(const ConstView& from, const View& to) const {
  if (launcher_.purpose == Purpose::run) cuda::copy(from, to, launcher_.stream);
}

/// Within the device, by the empty pipeline.
void Staging::copy(ConstView from, View to, std::string_view name) const {
  const PlanCache& empty = empty_pipeline();
  from.format.bits = to.format.bits = 0;  // Or codes above full scale would be clamped.
  const BoundPlan bound =
      empty.bind({from.format, to.format, &launcher_.backend}, {from.width, from.height}, {});
  launcher_.launch({&bound, 1}, {.main = {from}, .further = {}, .batch = from.batch}, {&to, 1}, name);
}

}  // namespace pf::api
