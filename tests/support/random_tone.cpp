// Random stages that adjust tone and colour.
#include <array>

#include "support/dice.hpp"
#include "support/scratch_file.hpp"

namespace pf::test {
namespace {

std::string cube_text(std::string header, int entries) {
  std::mt19937 engine(entries);
  Dice dice(engine);
  for (int i = 0; i < 3 * entries; ++i)
    header += fmt::format("{}{:.5f}", i % 3 == 0 ? '\n' : ' ', dice.real(-0.1, 1.1));
  return header;
}

std::string random_lut(Dice& dice) {
  static const std::array<ScratchFile, 4> files{
      {{"curves.cube", cube_text("LUT_1D_SIZE 50\nDOMAIN_MIN -0.1 0 0.2\nDOMAIN_MAX 1 2 0.9", 50)},
       {"small.cube", cube_text("LUT_3D_SIZE 2", 8)},
       {"large.cube", cube_text("LUT_3D_SIZE 9", 729)},
       {"shaper.cube", cube_text("LUT_1D_SIZE 7\nLUT_3D_SIZE 4\nLUT_3D_INPUT_RANGE -0.1 1.1", 7 + 64)}}};
  const std::string path = files.at(dice.between(0, count(files) - 1)).path();
  return fmt::format("lut(\"{}\", {})", path, dice.pick({"tetrahedral", "tetrahedral", "trilinear"}));
}

}  // namespace

std::string random_tone(Dice& dice, const Shape& /*shape*/) {
  switch (dice.between(0, 9)) {
    case 0: return fmt::format("brightness({:.3f})", dice.real(0, 2));
    case 1: return fmt::format("contrast({:.3f}, 0.4)", dice.real(-1, 2));
    case 2: return fmt::format("saturation({:.3f})", dice.real(0, 2));
    case 3: return fmt::format("hue({:.1f})", dice.real(-180, 180));
    case 4: return dice.pick({"rgb", "threshold", "threshold(100/255)"});
    case 5: return dice.pick({"srgb_to_linear", "linear_to_srgb"});
    case 6:
      return dice.pick(
          {"premultiply", "unpremultiply", "flatten", "flatten(0.2, 0.5, 0.9)", "gray(keep_alpha=true)"});
    default: return random_lut(dice);
  }
}

}  // namespace pf::test
