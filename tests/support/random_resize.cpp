// Random resizes and letterboxes, with every filter, peer and way to give a size.
#include <algorithm>

#include "support/dice.hpp"

namespace pf::test {
namespace {

int random_side(Dice& dice, int source) {
  const int side = dice.pick({1, source, source / 2, 2 * source, 3 * source, dice.between(1, 12),
                              dice.between(1, 80), dice.between(1, 300)});
  return std::clamp(side, 1, 400);
}

std::string random_method(Dice& dice) {
  const std::string filter =
      dice.pick({"nearest", "linear", "linear", "cubic", "cubic, a=-0.6", "lanczos", "area"});
  std::string rest =
      dice.pick({"antialias=true", "antialias=true", "antialias=false", "antialias=false", "like=pillow",
                 "like=pillow", "like=opencv", "like=torch", "like=torch, antialias=true"});
  if (filter == "lanczos" && rest.starts_with("like=torch")) rest = "enlarge=false";
  return fmt::format("filter={}, {}", filter, rest);
}

}  // namespace

std::string random_resize(Dice& dice, const Shape& shape) {
  const int width = random_side(dice, shape.width);
  const int height = random_side(dice, shape.height);
  const std::string method = random_method(dice);
  switch (dice.between(0, 7)) {
    case 0: return fmt::format("letterbox({}, {}, {})", width, height, method);
    case 1: return fmt::format("letterbox({}, {}, {}, fill=114/255)", width, height, method);
    case 2:
      return fmt::format("resize({}, {}, {}, fit={})", width, height, method, dice.pick({"inside", "cover"}));
    case 3:
      return fmt::format("resize(scale=[{:.4g}, {:.4g}], {})", 0.99 * width / shape.width,
                         0.99 * height / shape.height, method);
    default: return fmt::format("resize({}, {}, {})", width, height, method);
  }
}

}  // namespace pf::test
