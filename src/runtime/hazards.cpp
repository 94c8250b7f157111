// Tiles, and the images of a list, run in any order. Within one, kernels run in theirs.
#include "runtime/hazards.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace pf::runtime {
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
  const auto is_shifted = [](const plan::Port& port) { return port.origin.has_value(); };
  bool written = false;
  for (const plan::Kernel& kernel : plan.kernels) {
    const bool writes = uses(plan, kernel.outputs, Role::output, output);
    if (uses(plan, kernel.gathered, Role::input, input) && (written || writes)) return true;
    if (uses(plan, kernel.sources, Role::input, input) && (written || writes)) return true;
    if (uses(plan, kernel.inputs, Role::input, input)) {
      const auto crosses_layers = [&](const plan::Port& port) {
        return port.layer_planes != kernel.outputs.front().layer_planes;
      };
      const bool keeps_pace =
          in_place && !kernel.filter && std::ranges::none_of(kernel.inputs, crosses_layers) &&
          std::ranges::none_of(kernel.inputs, is_shifted) && std::ranges::none_of(kernel.outputs, skips_rows);
      if (written || (writes && !keeps_pace)) return true;
    }
    written = written || writes;
  }
  return false;
}

bool reads_outside(const Tile& tile, int input, const plan::Box& box) {
  return std::ranges::any_of(
      tile.reads, [&](const auto& read) { return read.first == input && hull(read.second, box) != box; });
}

bool is_harmful(const Workload& work, const Overlap& overlap, std::span<const Tile> tiles) {
  const auto [input, output, same_pixels] = overlap;
  const auto strays = [&](const Tile& tile) {
    return reads_outside(tile, overlap.input, work.share_of(overlap.output, tile.extent.box));
  };
  if (tiles.size() > 1 && (same_pixels == 0 || std::ranges::any_of(tiles, strays))) return true;
  if (!work.reaches(input)) return false;  // A tile has fetched all its inputs before it delivers anything.
  const auto harms = [&](const BoundPlan& bound) {
    return reads_after_writing(bound.compiled->plan, work.operands.input_index(overlap.input),
                               overlap.output - work.operands.inputs, overlap.same_pixels != 0);
  };
  return (work.plans.size() > 1 && same_pixels == 0) || std::ranges::any_of(work.plans, harms);
}

}  // namespace

bool is_at_risk(const Workload& work, int input, std::span<const Tile> tiles) {
  return std::ranges::any_of(work.operands.overlaps, [&](const Overlap& overlap) {
    return overlap.input == input && is_harmful(work, overlap, tiles);
  });
}

void check_keeps_to_region(const Workload& work, std::span<const Tile> tiles, const plan::Box& region) {
  for (const Overlap& overlap : work.operands.overlaps) {
    const plan::Box allowed = overlap.same_pixels != 0 ? region : plan::Box{};
    if (std::ranges::none_of(tiles,
                             [&](const Tile& tile) { return reads_outside(tile, overlap.input, allowed); }))
      continue;
    const std::string name = name_of(overlap.input, work.operands, *work.plans.front().compiled);
    fail(Error::Kind::view,
         "a region cannot run in place here: it reads pixels of {} that other regions overwrite; give the "
         "output memory of its own, or run the whole image at once",
         overlap.input < work.operands.main_inputs ? "the input" : fmt::format("input '{}'", name));
  }
}

}  // namespace pf::runtime
