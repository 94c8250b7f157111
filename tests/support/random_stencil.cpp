// Random stages that read a pixel's neighbours.
#include "support/dice.hpp"

namespace pf::test {
namespace {

std::string random_sides(Dice& dice, int most) {
  const int width = dice.between(1, most);
  return fmt::format("[{}, {}]", width, dice.between(1, most));
}

std::string random_correlate(Dice& dice, std::string_view border) {
  const int width = dice.between(1, 5);
  const int size = width * dice.between(1, 4);
  const std::string taps =
      dice.one_in(2) ? dice.list(size, -1, 1) : fmt::format("{0} / sum({0})", dice.list(size, 0.1, 1));
  return fmt::format("correlate({}, width={}, {})", taps, width, border);
}

/// Whether the reference can afford hundreds of steps for each sample.
bool is_small(const Shape& shape) { return shape.width * shape.height <= 3000; }

}  // namespace

std::string random_rank(Dice& dice, const Shape& shape, std::string_view border) {
  if (dice.one_in(2))
    return fmt::format("median({}, {})", dice.pick({3, 3, 5, is_small(shape) ? 7 : 3}), border);
  const std::string op = dice.pick({"erode", "dilate"});
  return fmt::format("{}({}, {})", op, random_sides(dice, dice.pick({4, 9, 34, 100})), border);
}

std::string random_stencil(Dice& dice, const Shape& shape) {
  const std::string border =
      fmt::format("border={}", dice.pick({"reflect101", "reflect101", "replicate", "reflect", "wrap",
                                          "constant", "constant, fill=0.3"}));
  switch (dice.between(0, 9)) {
    case 0:
      return fmt::format("gaussian({}, {})", dice.pick({"0.1", "0.6", "1", "2", "8", "[1.5, 0]", "[0.5, 3]"}),
                         border);
    case 1: return fmt::format("box({}, {})", random_sides(dice, dice.pick({8, 8, 200})), border);
    case 2: return random_correlate(dice, border);
    case 3: return fmt::format("sobel({}, {})", dice.pick({"x", "y", "magnitude"}), border);
    case 4:
    case 5: return random_rank(dice, shape, border);
    case 6:
      return fmt::format("bilateral({}, 0.3, 2, {})", is_small(shape) ? dice.pick({3, 5, 7, 9}) : 3, border);
    case 7:
      return fmt::format("{}demosaic({})", shape.format.channels() == 1 ? "" : "gray | ",
                         dice.pick({"rggb", "grbg", "gbrg", "bggr"}));
    case 8:
      if (shape.width <= 200 && shape.height <= 200) return fmt::format("pyrup({})", border);
      [[fallthrough]];
    default: return fmt::format("sharpen({:.2f}, {})", dice.real(0, 2), border);
  }
}

}  // namespace pf::test
