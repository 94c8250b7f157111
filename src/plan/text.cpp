// Plans as text, for `explain` and for tests.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "plan/plan.hpp"

namespace pf::plan {
namespace {

std::string taps_text(char axis, const Taps& taps, std::string_view indent) {
  if (taps.window) {
    return fmt::format("filter {}: a window{}, whose first tap, count and weight are\n{}", axis,
                       taps.window->whole_total
                           ? fmt::format(" of whole weights that add up to u{}", *taps.window->whole_total)
                       : taps.window->normalize ? " that is normalised"
                                                : "",
                       to_text(taps.window->program, fmt::format("{}  ", indent)));
  }
  const std::string fill =
      taps.border == ir::Border::constant ? fmt::format(" from u{}", taps.first_fill) : "";
  return fmt::format("filter {}: {} tap{} from u{}, step {}, {}{}{}\n", axis, taps.count,
                     taps.count == 1 ? "" : "s", taps.first_tap, taps.step,
                     ir::border_names.at(static_cast<int>(taps.border)), fill,
                     taps.skips_zeros ? ", without its zeros" : "");
}

std::string reduction_text(const Reduction& reduction) {
  constexpr std::array totals{"sums", "maxima", "counts", "running counts"};
  return fmt::format("reduce: {}{}{}\n", totals.at(static_cast<int>(reduction.total)),
                     reduction.counts() ? fmt::format(" of {} bins", reduction.words) : "",
                     reduction.tiles() > 1
                         ? fmt::format(" in {}x{} tiles", reduction.tiles_across, reduction.tiles_down)
                         : "");
}

}  // namespace

std::string name(const Buffer& buffer) {
  constexpr std::array<std::string_view, 4> roles{"input", "output", "temporary", "table"};
  const std::string_view role = roles.at(static_cast<int>(buffer.role));
  const bool is_main = buffer.index == 0 && buffer.role <= Buffer::Role::output;
  return is_main ? std::string(role) : fmt::format("{} {}", role, buffer.index);
}

std::string to_text(const Kernel& kernel, std::string_view indent) {
  if (kernel.relayout != Relayout::none) {
    return fmt::format("{}copy {} samples a pixel {} planes\n", indent, kernel.interleaved().samples,
                       kernel.relayout == Relayout::to_planes ? "into" : "out of");
  }
  if (kernel.taps) return fmt::format("{}work out each image's taps, in double\n", indent);
  std::string text;
  if (const auto& prologue = kernel.prologue) {
    std::vector<int> uniforms;
    for (const Prologue::Result& result : prologue->results) uniforms.push_back(result.uniform);
    text += fmt::format("{}prologue, for each image: u{}\n", indent, fmt::join(uniforms, ", u"));
  }
  if (kernel.condition)
    text += fmt::format("{}only for images whose u{} is not 0\n", indent, *kernel.condition);
  const std::string start = text;
  text += to_text(kernel.head, indent);
  if (kernel.reduction) return fmt::format("{}{}{}", text, indent, reduction_text(*kernel.reduction));
  if (!kernel.filter) return text;
  const Filter& filter = *kernel.filter;
  const std::string tail = to_text(kernel.tail, indent);
  if (filter.is_stencil) {
    return fmt::format("{}{}stencil: {}x{} pixels, {}\n{}", start, indent, filter.x.count, filter.y.count,
                       ir::border_names.at(static_cast<int>(filter.x.border)), tail);
  }
  const std::string across = fmt::format("{}{}", indent, taps_text('x', filter.x, indent));
  const std::string down = fmt::format("{}{}", indent, taps_text('y', filter.y, indent));
  if (!filter.rounding) return text + down + across + tail;
  return fmt::format("{}{}{}round: add u{}, shift right by u{}, keep {}\n{}{}", text, across, indent,
                     filter.rounding->bias, filter.rounding->shift,
                     filter.rounding->clamps ? "a byte" : "16 bits", down, tail);
}

}  // namespace pf::plan
