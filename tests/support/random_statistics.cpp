// Draws random cases with statistics, device numbers and conditions.
#include "support/dice.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

std::string random_statistic(Dice& dice) {
  switch (dice.between(0, 9)) {
    case 0: return dice.pick({"mean", "stddev", "minimum", "maximum"});
    case 1: return dice.pick({"histogram", "histogram(7)", "histogram(20000)", "histogram(30, [0.2, 0.7])"});
    case 2: return dice.pick({"percentile(50)", "percentile(0, 31.4, 100)"});
    case 3: return "standardize";
    case 4: return dice.pick({"autocontrast", "autocontrast(3)", "autocontrast([40, 70])"});
    case 5: return "equalize";
    case 6: return "threshold(otsu)";
    case 7: return dice.pick({"contrast(1.5, pivot=average)", "brightness(0.5 / top)"});
    default: return dice.pick({"to(u8) | clahe", "to(u8) | clahe(0, [3, 2])", "clahe(40, [1, 2])"});
  }
}

std::string random_use_of_draws(Dice& dice) {
  return dice.pick({"gamma(random(0.5, 2))", "hue(random_normal(0, 30))", "gaussian(random(0.1, 2), 3)",
                    "rotate(random(-40, 40))",
                    "warp_affine(random([-2, -1, 0, -1, -2, 0], [2, 1, 9, 1, 2, 9]))",
                    "crop(random_int(-3, 9), random_int(0, 9), 1, 1) | pad(6, fill=random(0, 1))",
                    "crop(random(-30, 30), 1, 17, 9, border=reflect)", "map(p + 0.1 * random_normal())",
                    "resize(19, 23, box=random([0, 0, 0, 0], [30, 30, 200, 200]))",
                    "resize(40, 7, area, box=random([0, 0, 0, 0], [30, 30, 200, 200]))",
                    "resize(8, 9, linear, antialias=false, box=random([0, 0, 0, 0], [9, 9, 90, 90]))",
                    "brightness(pow(2, random(-1, 1)) * exp(sin(random(0, 9))))"});
}

std::string random_condition(Dice& dice) {
  return fmt::format("{}when={})",
                     dice.pick({"flip(", "flip(vertical, ", "invert(", "gray(", "gaussian(2, ", "box(3, ",
                                "median(3, ", "rotate(9, ", "equalize(", "standardize(", "erode(9, "}),
                     dice.pick({"random(0, 1) < 0.5", "random(0, 1) < 0.5", "odds > 0.2", "top > 0.9"}));
}

}  // namespace

Case random_statistics_case(std::uint32_t seed, int largest) {
  std::mt19937 random(seed);
  Dice dice(random);
  using enum SampleType;
  Format format = Format::of_channels(dice.pick({1, 1, 1, 2, 3, 3, 3, 4, 6}),
                                      dice.pick({u8, u8, u8, u8, u16, i16, f16, f32, f32, i32}));
  format.alpha = Alpha::straight;
  if (dice.one_in(4)) format.layout = Layout::planar;
  if (dice.one_in(15)) format = Format::nv12;
  const auto side = [&] {
    return dice.pick({1, dice.between(1, 12), 8 * dice.between(1, largest / 8), dice.between(1, largest)});
  };
  const int width = side();
  const Shape input{width, side(), format, dice.pick({1, 1, 2, 5})};

  Case run{.text = "param odds = 0.5; average = in | mean; top = in | swizzle(0) | maximum; in",
           .input = random_canvas(input, random),
           .output = {}};
  const auto shape_of = [&](const std::string& text) { return Pipeline::parse(text).output_shape(input); };
  for (int stages = dice.between(1, 3); stages > 0;) {
    const int kind = dice.between(0, 7);
    const std::string longer =
        run.text + " | " +
        (kind < 3   ? random_statistic(dice)
         : kind < 5 ? random_use_of_draws(dice)
         : kind < 7 ? random_condition(dice)
                    : dice.pick({"to(f32)", "gray", "gaussian(1)", "resize(33, 20)", "flip"}));
    try {
      shape_of(longer);
      run.text = longer;
      --stages;
    } catch (const Error& refusal) {
      EXPECT_EQ(refusal.kind(), Error::Kind::pipeline) << refusal.what();
    }
  }
  const Shape output = shape_of(run.text);
  run.in_place = output == input && dice.one_in(3);
  run.output = run.in_place ? run.input : random_canvas(output, random);
  return run;
}

}  // namespace pf::test
