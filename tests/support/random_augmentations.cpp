// Draws random cases with augmentations and the shapes that models take, or with the ops that finish a
// picture.
#include "support/dice.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

std::string random_augmentation(Dice& dice) {
  const char* filter = dice.pick({"nearest", "linear", "cubic", "random"});
  const int width = dice.between(1, 70);
  const int height = dice.between(1, 40);
  switch (dice.between(0, 11)) {
    case 0:
    case 1: return fmt::format("random_resized_crop({}, {}, filter={})", width, height, filter);
    case 2: return fmt::format("random_crop({}, {}, {})", width, height, dice.pick({"constant", "reflect"}));
    case 3: return dice.pick({"random_flip", "random_flip(0.7, both)"});
    case 4:
      return fmt::format("random_affine(50, 0.2, {}, 10, filter={})", dice.pick({"[0.5, 2]", "[1e-6, 1e-3]"}),
                         filter);
    case 5:
      return dice.pick(
          {"random_erase(0.8)", "random_erase(1, noise=pixel)", "random_erase(noise=box, count=2)"});
    case 6:
      return dice.pick(
          {"color_jitter(0.4, 0.4, 0.4, 0.1)", "color_jitter(0.9)", "color_jitter(contrast=1, hue=0.5)"});
    case 7:
      return dice.pick({"posterize(3)", "solarize(0.4)", "sharpness(2.5)", "hue(100, hsv)", "gray(pillow)"});
    case 8: return dice.pick({"rand_augment(1, 9, timm, p=0.9, std=1)", "trivial_augment"});
    case 9: return fmt::format("pad_to({}, {})", width + 30, height + 40);
    case 10: return "fit_tiles(9, 8, [1, 2, 2, 1, 2, 2], fit=pad, like=pillow)";
    default:
      return dice.pick({"resize(multiple_of=6, like=pillow) | patchify([3, 2])",
                        "resize(patches=9, multiple_of=4) | patchify(2, first, 2, 2)"});
  }
}

std::string random_finish(Dice& dice) {
  const auto space = [&] { return dice.pick({"srgb", "p3", "bt2020", "linear", "pq", "hlg", "[11, 4]"}); };
  const char* sampler = dice.pick({"fill=0.3", "filter=cubic, border=reflect", "border=wrap"});
  const double size = dice.real(0.1, 1.5);
  switch (dice.between(0, 7)) {
    case 0: {
      const char* from = space();
      return fmt::format("colorspace({}, {})", from, space());
    }
    case 1: return fmt::format("tonemap({}, peak={:.0f})", dice.pick({"pq", "hlg", "linear"}), 3000 * size);
    case 2: return dice.pick({"dither", "unsharp", "unsharp(0.6, 2, 0.05)"});
    case 3: return fmt::format("overlay(in, center, width={:.2f}, opacity=0.6)", size / 1.5);
    case 4:
      return fmt::format("overlay(in, {}, margin=[3, -2])", dice.pick({"top_left", "bottom_right", "top"}));
    case 5:
      return fmt::format("warp_affine([{:.2f}, 0.1, 2, -0.2, 0.5, 1], 30, 20, {}, antialias=true)", size,
                         sampler);
    case 6:
      return fmt::format(
          "warp_perspective([{:.2f}, 0, 2, 0, 0.7, 1, 0.004, 0.002, 1], 25, 9, {}, antialias=true)",
          size + 0.3, sampler);
    default: return "resize(31, 17)";
  }
}

Case case_of(std::string (*random_stage)(Dice&), std::uint32_t seed, int largest) {
  std::mt19937 random(seed);
  Dice dice(random);
  using enum SampleType;
  Format format = Format::of_channels(dice.pick({1, 2, 3, 3, 3, 3, 4, 6}),
                                      dice.pick({u8, u8, u8, u8, u8, u16, f32, i64}));
  format.alpha = Alpha::straight;
  if (dice.one_in(4)) format.layout = Layout::planar;
  if (dice.one_in(15)) format = Format::nv12;
  const auto side = [&] {
    return dice.pick({dice.between(1, 5), dice.between(1, largest), dice.between(1, largest)});
  };
  const int width = side();
  const Shape input{width, side(), format, dice.pick({1, 3, 8})};

  Case run{.text = "in", .input = random_canvas(input, random), .output = {}};
  Shape output = input;
  for (int stages = dice.between(1, 3); stages > 0;) {
    const std::string longer = run.text + " | " + random_stage(dice);
    try {
      output = Pipeline::parse(longer).output_shape(input);
      run.text = longer;
      --stages;
    } catch (const Error& refusal) {
      EXPECT_EQ(refusal.kind(), Error::Kind::pipeline) << refusal.what();
    }
  }
  run.output = random_canvas(output, random);
  return run;
}

}  // namespace

Case random_augmentation_case(std::uint32_t seed, int largest) {
  return case_of(random_augmentation, seed, largest);
}
Case random_finishing_case(std::uint32_t seed, int largest) { return case_of(random_finish, seed, largest); }

}  // namespace pf::test
