// Draws random cases over all sample types, labels and numbers of channels.
#include "support/dice.hpp"
#include "support/random_cases.hpp"

namespace pf::test {
namespace {

SampleType random_type(Dice& dice) {
  using enum SampleType;
  return dice.pick({u8, u8, u16, u16, f16, f32, i32, i8, i16, i16, u32, i64, f64, f64, boolean});
}

std::string random_indices(Dice& dice, int channels) {
  std::vector<int> indices(dice.pick({1, 2, 3, 4, 5, 9, 20}));
  for (int& index : indices) index = dice.between(0, channels - 1);
  return fmt::format("swizzle({})", fmt::join(indices, ", "));
}

/// The image may well refuse it.
std::string random_array_stage(Dice& dice, const Shape& shape) {
  const int channels = shape.format.channels();
  const Shape like_grey{shape.width, shape.height, Format::grayf32};
  switch (dice.between(0, 11)) {
    case 0: return random_indices(dice, channels);
    case 1: {
      const int rows = dice.pick({1, 3, 4, 6, 18});
      return fmt::format("matrix({}, rows={})", dice.list(rows * (channels + dice.between(0, 1)), -0.3, 0.5),
                         rows);
    }
    case 2: return fmt::format("normalize({}, 0.5)", dice.list(channels, 0, 1));
    case 3:
      return dice.pick({"to(u8)", "to(u16)", "to(i8)", "to(i16)", "to(i32)", "to(u32)", "to(i64)", "to(f32)",
                        "to(f64)", "to(bool)", "to(planar)", "to(interleaved)", "labels"});
    case 4: return fmt::format("map {{ return p[{}] - 0.5 * p[0]; }}", dice.between(0, channels - 1));
    case 5: return fmt::format("pad(2, fill={})", dice.pick({"1", "nan", "0"}));
    case 6:
    case 7: return random_resize(dice, like_grey);
    case 8:
    case 9: return random_geometry(dice, like_grey);
    case 10: return random_stencil(dice, like_grey);
    default: return random_filter(dice);
  }
}

}  // namespace

Case random_array_case(std::uint32_t seed, int largest) {
  std::mt19937 random(seed);
  Dice dice(random);
  const int channels = dice.pick({1, 1, 2, 3, 4, 5, 5, 6, 8, 13, 16, 17, 30});
  Format format = Format::of_channels(channels, random_type(dice));
  if (dice.one_in(2)) format.layout = Layout::planar;
  format.labels = dice.one_in(8);
  const int width = dice.between(1, dice.pick({3, 12, largest, largest}));
  const Shape input{width, dice.between(1, std::min(largest, 20 * largest / width)), format,
                    dice.pick({1, 1, 2, 3})};

  Case run{.text = "in", .input = random_canvas(input, random), .output = {}};
  Shape output = input;
  for (int stages = dice.between(0, 3); stages > 0;) {
    const std::string longer = run.text + " | " + random_array_stage(dice, output);
    try {
      output = Pipeline::parse(longer).output_shape(input);
      run.text = longer;
      --stages;
    } catch (const Error& refusal) {
      EXPECT_EQ(refusal.kind(), Error::Kind::pipeline) << refusal.what();
    }
  }
  run.in_place = output == input && dice.one_in(2);
  run.output = run.in_place ? run.input : random_canvas(output, random);
  return run;
}

}  // namespace pf::test
