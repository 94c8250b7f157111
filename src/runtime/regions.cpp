// Checks a region, and translates boxes between an image's pixels and those of the plan's buffers, which
// may each stand for a block of pixels that share their chroma.
#include "runtime/regions.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "reference/reference.hpp"
#include "runtime/aliasing.hpp"

namespace pf::api {
namespace {

using Role = plan::Buffer::Role;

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

plan::Box with_whole_chroma(const plan::Box& box, const ConstView& view) {
  const device::Size block{chroma_step_x(view.format), chroma_step_y(view.format)};
  return in_pixels(in_blocks(box, block), block, {view.width, view.height});
}

plan::Box box_used(std::span<const BoundPlan> parts, Role role, int index, const ConstView& view) {
  const device::Size size{view.width, view.height};
  plan::Box used;
  for (const BoundPlan& part : parts) {
    for (int b = 0; b < count(part.footprint.buffers); ++b) {
      const plan::Buffer& buffer = part.compiled->plan.buffers[b];
      if (buffer.role != role || buffer.index != index) continue;
      used = hull(used, in_pixels(part.footprint.buffers[b], block_of(part, buffer, size), size));
    }
  }
  return with_whole_chroma(used, view);
}

std::string describe(const Box& box) {
  return fmt::format("the {}x{} region at ({}, {})", box.width, box.height, box.x, box.y);
}

}  // namespace

std::optional<plan::Box> check_region(const RunOptions& options, std::span<const View> outputs) {
  if (!options.region) return std::nullopt;
  const Box& asked = *options.region;
  const View& main = outputs.front();
  if (asked.width < 1 || asked.height < 1)
    fail(Error::Kind::view, "{} has no pixels; width and height must be at least 1", describe(asked));
  if (asked.x < 0 || asked.y < 0 || asked.width > main.width - asked.x ||
      asked.height > main.height - asked.y) {
    fail(Error::Kind::view, "{} does not lie inside the {}x{} output; the output view is the whole image",
         describe(asked), main.width, main.height);
  }
  const plan::Box region{asked.x, asked.y, asked.x + asked.width, asked.y + asked.height};
  for (int i = 0; i < count(outputs); ++i) {
    const View& output = outputs[i];
    if (output.width != main.width || output.height != main.height) {
      fail(Error::Kind::view,
           "a region needs outputs of one size, but '{}' is {}x{} and the main one {}x{}; leave out '{}', or "
           "the region",
           options.outputs[i - 1].name, output.width, output.height, main.width, main.height,
           options.outputs[i - 1].name);
    }
    if (with_whole_chroma(region, output) != region) {
      fail(Error::Kind::view,
           "{} cuts between pixels of {} that share their chroma; put its edges on even {}", describe(asked),
           output.format.name(), chroma_step_y(output.format) > 1 ? "columns and rows" : "columns");
    }
  }
  if (region == plan::Box{0, 0, main.width, main.height}) return std::nullopt;
  return region;
}

plan::Footprint footprint_of(const BoundPlan& bound, std::span<const plan::Box> boxes,
                             std::span<const View> outputs, bool of_inputs) {
  const CompiledPlan& compiled = *bound.compiled;
  plan::Demand demand{std::vector<plan::Box>(compiled.plan.buffers.size()), of_inputs};
  for (int b = 0; b < count(demand.buffers); ++b) {
    const plan::Buffer& buffer = compiled.plan.buffers[b];
    if (buffer.role != Role::output || boxes[buffer.index].empty()) continue;
    const View& output = outputs[buffer.index];
    demand.buffers[b] =
        in_blocks(boxes[buffer.index], block_of(bound, buffer, {output.width, output.height}));
  }
  std::vector<std::shared_ptr<void>> tables(compiled.plan.tables.size());
  return infer_bounds(compiled.plan, bound.values, std::move(demand), [&](int index) {
    if (!tables[index])
      tables[index] = compiled.host_tables.get(compiled.plan, index, bound.values, reference::backend());
    return static_cast<const std::uint32_t*>(tables[index].get());
  });
}

plan::Box box_read(std::span<const BoundPlan> parts, int index, const ConstView& input) {
  return box_used(parts, Role::input, index, input);
}

plan::Box box_written(std::span<const BoundPlan> parts, int index, const View& output) {
  return box_used(parts, Role::output, index, output);
}

void check_keeps_to_region(const ConstView& input, std::string_view name, const plan::Box& read,
                           std::span<const View> outputs, const plan::Box& region) {
  for (const View& output : outputs) {
    if (read.empty() || !touches(input, {&output, 1})) continue;
    if (same_pixels(input, output) && hull(read, region) == region) continue;
    fail(Error::Kind::view,
         "a region cannot run in place here: it reads pixels of {} that other regions overwrite; give the "
         "output memory of its own, or run the whole image at once",
         name == "input" ? "the input" : fmt::format("input '{}'", name));
  }
}

}  // namespace pf::api
