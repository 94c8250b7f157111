// Plans as text, for `explain` and for tests.
#include <fmt/format.h>

#include "plan/plan.hpp"

namespace pf::plan {
namespace {

std::string taps_text(char axis, const Taps& taps) {
  const std::string fill =
      taps.border == ir::Border::constant ? fmt::format(" from u{}", taps.first_fill) : "";
  return fmt::format("filter {}: {} tap{} from u{}, step {}, {}{}\n", axis, taps.count,
                     taps.count == 1 ? "" : "s", taps.first_tap, taps.step,
                     ir::border_names.at(static_cast<int>(taps.border)), fill);
}

std::string ports_text(const Plan& plan, const std::vector<Port>& ports) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    if (port.plane == 0) names.push_back(name(plan.buffers[port.buffer]));
  }
  return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string name(const Buffer& buffer) {
  if (buffer.role == Buffer::Role::temporary) return fmt::format("temporary {}", buffer.index);
  return buffer.role == Buffer::Role::input ? "input" : "output";
}

std::string route(const Plan& plan, const Kernel& kernel) {
  return fmt::format("{} -> {}", ports_text(plan, kernel.inputs), ports_text(plan, kernel.outputs));
}

std::string to_text(const Kernel& kernel, std::string_view indent) {
  std::string text = to_text(kernel.head, indent);
  if (!kernel.filter) return text;
  return fmt::format("{0}{1}{2}{1}{3}{4}", text, indent, taps_text('y', kernel.filter->y),
                     taps_text('x', kernel.filter->x), to_text(kernel.tail, indent));
}

}  // namespace pf::plan
