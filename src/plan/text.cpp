// Plans as text, for `explain` and for tests.
#include <fmt/format.h>

#include <array>

#include "plan/plan.hpp"

namespace pf::plan {
namespace {

std::string taps_text(char axis, const Taps& taps, std::string_view indent) {
  if (taps.window) {
    return fmt::format("filter {}: a window{}, whose first tap, count and weight are\n{}", axis,
                       taps.window->normalize ? " that is normalised" : "",
                       to_text(taps.window->program, fmt::format("{}  ", indent)));
  }
  const std::string fill =
      taps.border == ir::Border::constant ? fmt::format(" from u{}", taps.first_fill) : "";
  return fmt::format("filter {}: {} tap{} from u{}, step {}, {}{}{}\n", axis, taps.count,
                     taps.count == 1 ? "" : "s", taps.first_tap, taps.step,
                     ir::border_names.at(static_cast<int>(taps.border)), fill,
                     taps.skips_zeros ? ", without its zeros" : "");
}

}  // namespace

std::string name(const Buffer& buffer) {
  constexpr std::array<std::string_view, 4> roles{"input", "output", "temporary", "table"};
  const std::string_view role = roles.at(static_cast<int>(buffer.role));
  const bool is_main = buffer.index == 0 && buffer.role <= Buffer::Role::output;
  return is_main ? std::string(role) : fmt::format("{} {}", role, buffer.index);
}

std::string to_text(const Kernel& kernel, std::string_view indent) {
  std::string text = to_text(kernel.head, indent);
  if (!kernel.filter) return text;
  return fmt::format("{0}{1}{2}{1}{3}{4}", text, indent, taps_text('y', kernel.filter->y, indent),
                     taps_text('x', kernel.filter->x, indent), to_text(kernel.tail, indent));
}

}  // namespace pf::plan
