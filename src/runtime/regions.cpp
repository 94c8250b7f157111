// Runs bounds inference in the pixels of the caller's images.
#include "runtime/regions.hpp"

#include <algorithm>

#include "base/formats.hpp"

namespace pf::runtime {
namespace {

/// The pixels of an image for each one of its buffer.
device::Size block_of(const BoundPlan& bound, const plan::Buffer& buffer, device::Size image) {
  const auto [width, height] = bound.size(buffer.width_slot, buffer.height_slot);
  return {ceil_div(image.width, width), ceil_div(image.height, height)};
}

plan::Box in_blocks(const plan::Box& box, device::Size block) {
  return {box.left / block.width, box.top / block.height, ceil_div(box.right, block.width),
          ceil_div(box.bottom, block.height)};
}

plan::Box in_pixels(const plan::Box& box, device::Size block, device::Size image) {
  return {box.left * block.width, box.top * block.height, std::min(box.right * block.width, image.width),
          std::min(box.bottom * block.height, image.height)};
}

}  // namespace

plan::Box with_whole_chroma(const plan::Box& box, const Shape& image) {
  const device::Size block{chroma_step_x(image.format), chroma_step_y(image.format)};
  return in_pixels(in_blocks(box, block), block, {image.width, image.height});
}

plan::Footprint footprint_of(const BoundPlan& bound, std::span<const plan::Box> boxes,
                             std::span<const Operand> outputs, bool of_inputs) {
  const CompiledPlan& compiled = *bound.compiled;
  plan::Demand demand{std::vector<plan::Box>(compiled.plan.buffers.size()), of_inputs};
  for (int b = 0; b < count(demand.buffers); ++b) {
    const plan::Buffer& buffer = compiled.plan.buffers[b];
    if (buffer.role != plan::Buffer::Role::output || boxes[buffer.index].empty()) continue;
    const Shape& output = outputs[buffer.index].shape;
    demand.buffers[b] =
        in_blocks(boxes[buffer.index], block_of(bound, buffer, {output.width, output.height}));
  }
  std::vector<std::shared_ptr<void>> tables(compiled.plan.tables.size());
  return infer_bounds(compiled.plan, bound.values, std::move(demand), [&](int index) {
    if (!tables[index]) tables[index] = compiled.tables.on_host(compiled.plan, index, bound.values);
    return static_cast<const std::uint32_t*>(tables[index].get());
  });
}

plan::Box box_used(const BoundPlan& bound, const plan::Footprint& footprint, plan::Buffer::Role role,
                   int index, const Shape& image) {
  const device::Size size{image.width, image.height};
  plan::Box used;
  for (int b = 0; b < count(footprint.buffers); ++b) {
    const plan::Buffer& buffer = bound.compiled->plan.buffers[b];
    if (buffer.role == role && buffer.index == index)
      used = hull(used, in_pixels(footprint.buffers[b], block_of(bound, buffer, size), size));
  }
  return with_whole_chroma(used, image);
}

}  // namespace pf::runtime
