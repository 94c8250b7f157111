// A schedule as text, for people and for tests.
#include "base/strings.hpp"
#include "runtime/schedule.hpp"

namespace pf::runtime {
namespace {

std::string text_of(const plan::Box& box) {
  return fmt::format("{}x{} at ({}, {})", box.width(), box.height(), box.left, box.top);
}

std::string text_of(const Extent& extent, int all_images) {
  const auto& [box, first, images] = extent;
  if (all_images == 1) return text_of(box);
  return images == 1 ? fmt::format("{} of image {}", text_of(box), first)
                     : fmt::format("{} of images {} to {}", text_of(box), first, first + images - 1);
}

std::string text_of(const Copy& copy, const Operands& operands, const CompiledPlan& plan) {
  const int base = copy.to.planes[0].base;
  const std::string_view way = copy.operand >= operands.inputs ? "out"
                               : base == tile_workspace        ? "in"
                               : base == run_workspace         ? "aside"
                                                               : "aside on the host";
  return fmt::format("copy {} {}: {}", name_of(copy.operand, operands, plan), way,
                     text_of(copy.extent, copy.to.shape.batch));
}

std::string text_of(const Launch& launch) {
  const Launch::Part& part = launch.parts.front();
  return fmt::format("launch kernel {}: {}{}", launch.kernel + 1,
                     text_of(part.region.value_or(plan::Box{0, 0, part.target.width, part.target.height})),
                     launch.parts.size() > 1 ? fmt::format(", the first of {}", launch.parts.size()) : "");
}

}  // namespace

std::string name_of(int operand, const Operands& operands, const CompiledPlan& plan) {
  return operand < operands.inputs ? plan.input_name(operands.input_index(operand))
                                   : plan.output_name(operand - operands.inputs);
}

std::string to_text(const Schedule& schedule, std::span<const BoundPlan> plans, const Operands& operands) {
  std::string text;
  for (const auto& [tiles, lanes] : schedule.phases) {
    text += lanes == 0 ? "phase\n" : fmt::format("phase on {} lane{}\n", lanes, lanes == 1 ? "" : "s");
    for (const Tile& tile : tiles) {
      text += fmt::format(
          "  tile {}{}\n", text_of(tile.extent, operands.images),
          tile.workspace_bytes > 0 ? fmt::format(", in {} bytes", with_commas(tile.workspace_bytes)) : "");
      for (const Step& step : tile.steps) {
        const auto* const copy = std::get_if<Copy>(&step);
        text += fmt::format("    {}\n", copy != nullptr ? text_of(*copy, operands, *plans.front().compiled)
                                                        : text_of(std::get<Launch>(step)));
      }
    }
  }
  return text;
}

}  // namespace pf::runtime
