// Follows a plan's kernels to see whether an input is read after an output has overwritten it.
#include "runtime/aliasing.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/views.hpp"

namespace pf::api {
namespace {

using Role = plan::Buffer::Role;

bool uses(const plan::Plan& plan, const std::vector<plan::Port>& ports, Role role, int index) {
  return std::ranges::any_of(ports, [&](const plan::Port& port) {
    return plan.buffers[port.buffer].role == role && plan.buffers[port.buffer].index == index;
  });
}

/// `in_place` says that each pixel of the output has the bytes of that pixel of the input.
bool reads_after_writing(const plan::Plan& plan, int input, int output, bool in_place) {
  const auto skips_rows = [&](const plan::Port& port) { return plan.buffers[port.buffer].row_step != 1; };
  bool written = false;
  for (const plan::Kernel& kernel : plan.kernels) {
    const bool writes = uses(plan, kernel.outputs, Role::output, output);
    if (uses(plan, kernel.gathered, Role::input, input) && (written || writes)) return true;
    if (uses(plan, kernel.inputs, Role::input, input)) {
      const bool keeps_pace = in_place && !kernel.filter && std::ranges::none_of(kernel.outputs, skips_rows);
      if (written || (writes && !keeps_pace)) return true;
    }
    written = written || writes;
  }
  return false;
}

}  // namespace

bool touches(const ConstView& input, std::span<const View> outputs) {
  return input.data != nullptr && std::ranges::any_of(outputs, [&](const View& output) {
           return output.data != nullptr && may_overlap(input, output);
         });
}

bool clobbers(const plan::Plan& plan, int index, const ConstView& input, std::span<const View> outputs) {
  for (int i = 0; i < count(outputs); ++i) {
    if (touches(input, outputs.subspan(i, 1)) &&
        reads_after_writing(plan, index, i, same_pixels(input, outputs[i]))) {
      return true;
    }
  }
  return false;
}

}  // namespace pf::api
