// Random crops, pads, flips and warps.
#include <algorithm>

#include "support/dice.hpp"

namespace pf::test {
namespace {

std::string random_border(Dice& dice) {
  return dice.pick({"constant", "constant, fill=0.3", "replicate", "reflect", "reflect101", "wrap"});
}

std::string random_crop(Dice& dice, const Shape& shape) {
  const int width = dice.between(1, std::min(shape.width, 400));
  const int height = dice.between(1, std::min(shape.height, 400));
  if (dice.one_in(4)) return fmt::format("center_crop({}, {})", width, height);
  const int x = dice.between(0, shape.width - width);
  const int y = dice.between(0, shape.height - height);
  if (!dice.one_in(3)) return fmt::format("crop({}, {}, {}, {})", x, y, width, height);
  return fmt::format("crop({}, {}, {}, {}, border={})", x - 9, y + 5, width, height, random_border(dice));
}

std::string random_warp(Dice& dice, const Shape& shape) {
  const std::string filter = dice.pick({"nearest", "linear", "linear", "cubic"});
  const std::string sampler = fmt::format("filter={}, border={}", filter, random_border(dice));
  if (dice.one_in(3)) {
    const bool expand = dice.one_in(2) && shape.width + shape.height <= 400;
    return fmt::format("rotate({}, expand={}, {})", dice.pick({90, 180, -90, 7, 45, -200}), expand, sampler);
  }
  // The diagonal outweighs the rest, so no matrix is singular.
  std::vector m{dice.real(0.6, 2),    dice.real(-0.3, 0.3), dice.real(-9, 9),
                dice.real(-0.3, 0.3), dice.real(0.6, 2),    dice.real(-9, 9)};
  const bool perspective = dice.one_in(2);
  if (perspective) m.insert(m.end(), {dice.real(-0.006, 0.006), dice.real(-0.006, 0.006), 1});
  const int width = dice.between(1, 150);
  const int height = dice.between(1, 150);
  return fmt::format("warp_{}([{:.5g}], {}, {}, inverse={}, {})", perspective ? "perspective" : "affine",
                     fmt::join(m, ", "), width, height, dice.one_in(2), sampler);
}

}  // namespace

std::string random_geometry(Dice& dice, const Shape& shape) {
  switch (dice.between(0, 7)) {
    case 0: return dice.pick({"flip", "flip(vertical)", "flip(both)"});
    case 1: return "transpose";
    case 2:
      if (std::max(shape.width, shape.height) > 380) return "flip";
      return fmt::format("pad({}, border={})",
                         std::vector{dice.between(0, 10), dice.between(0, 10), dice.between(0, 10), 1},
                         random_border(dice));
    case 3:
    case 4: return random_crop(dice, shape);
    default: return random_warp(dice, shape);
  }
}

}  // namespace pf::test
