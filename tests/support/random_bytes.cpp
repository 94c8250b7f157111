// Random stages that take bytes to bytes, for which the plan has integer forms.
#include <algorithm>

#include "support/dice.hpp"

namespace pf::test {
namespace {

std::string random_whole_filter(Dice& dice, std::string_view border) {
  const int width = dice.pick({1, 6, 9, 16, 33, 101, 300});
  const int height = dice.pick({10, 11, 32, 70});
  if (dice.one_in(3)) return fmt::format("box([{}, {}], {})", width, height, border);
  if (dice.one_in(2))
    return fmt::format("gaussian({}, {})", dice.pick({"1", "1.5", "2", "5", "12", "[4, 0]", "[0, 3]"}),
                       border);
  const std::string taps = dice.list(dice.pick({6, 13, 24}), dice.one_in(2) ? 0.1 : -0.2, 1);
  return fmt::format("separable({0} / sum({0}), step={1}, {2})", taps, dice.pick({"1", "1", "2", "[3, 1]"}),
                     border);
}

std::string random_whole_resize(Dice& dice, const Shape& shape) {
  const auto side = [&](int source) {
    return std::clamp(
        dice.pick({source / 9, source / 2, source * 2 / 3, source, source * 3 / 2, dice.between(1, 150)}), 1,
        400);
  };
  const int width = side(shape.width);
  const int height = side(shape.height);
  const std::string filter = dice.pick({"linear", "linear", "cubic", "lanczos", "area"});
  std::string text = fmt::format("resize({}, {}, {}{})", width, height, filter,
                                 dice.pick({"", "", ", like=pillow", ", like=pillow", ", like=opencv"}));
  if (!dice.one_in(3)) return text;
  const int x = dice.between(0, width / 2);
  const int y = dice.between(0, height / 2);
  return fmt::format("{} | crop({}, {}, {}, {})", text, x, y, (width + 1) / 2, (height + 1) / 2);
}

}  // namespace

std::string random_byte_stage(Dice& dice, const Shape& shape) {
  const std::string border =
      fmt::format("border={}", dice.pick({"reflect101", "replicate", "reflect", "wrap", "constant"}));
  switch (dice.between(0, 12)) {
    case 0:
    case 1:
    case 2: return random_whole_filter(dice, border);
    case 3:
    case 4:
    case 5: return random_whole_resize(dice, shape);
    case 6:
    case 7: return random_rank(dice, shape, border);
    case 8: return random_stencil(dice, shape);
    case 12: return fmt::format("{}, {})", dice.pick({"box(3", "gaussian(0.6", "sobel(y"}), border);
    case 9:
      return dice.pick(
          {"flip", "flip(both)", "transpose", "rotate(90, expand=true)", "rotate(-90, expand=true)"});
    case 10: return random_geometry(dice, shape);
    default: return dice.pick({"invert", "threshold(0.4)", "gamma(2.2) | to(u8)", "contrast(1.3) | to(u8)"});
  }
}

}  // namespace pf::test
