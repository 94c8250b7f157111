// A test card: something for each kind of mistake in colour, tone and sampling to show up in.
#include <array>

#include "ir/math.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using ir::cos_turns;
using Color = std::array<Value, 3>;

Color gray(Value v) { return {v, v, v}; }

Color mix(const Color& under, const Color& over, Value cover) {
  const auto one = [&](int c) { return fma(over[c] - under[c], cover, under[c]); };
  return {one(0), one(1), one(2)};
}

Color choose(Value condition, const Color& a, const Color& b) {
  return {select(condition, a[0], b[0]), select(condition, a[1], b[1]), select(condition, a[2], b[2])};
}

/// How much of a pixel a shape covers, given how many pixels inside its edge the centre is.
Value coverage(Value depth) { return saturate(depth + 0.5F); }

Value length(Value x, Value y) { return sqrt(fma(x, x, y * y)); }

Color hue(Value turns) {
  const auto one = [&](float phase) { return fma(cos_turns(turns - phase), 0.5F, 0.5F); };
  return {one(0), one(1.0F / 3), one(2.0F / 3)};
}

/// White, yellow, cyan, green, magenta, red, blue and black, as t goes from 0 to 1.
Color bars(Value t) {
  const Value index = round_to_int(floor(min(t, 0.99F) * 8.0F));
  const auto lit_unless = [&](int bit) { return select(equal(index & bit, 0), 1.0F, 0.0F); };
  return {lit_unless(2), lit_unless(4), lit_unless(1)};
}

/// The five bands of the disc. (u, v) go from 0 to 1 across its box, whose side is `side` pixels.
Color bands(Value u, Value v, Value side) {
  const Value sweep = fma(cos_turns(u * u * side * 0.25F), 0.5F, 0.5F);  // Reaches half a turn a pixel.
  Color color = bars(u);
  color = choose(v > 0.36F, gray(floor(u * 11.0F) * 0.1F), color);
  color = choose(v > 0.48F, gray(u), color);
  color = choose(v > 0.60F, gray(sweep), color);
  return choose(v > 0.74F, mix(hue((u - 0.06F) * 1.14F), gray(1.0F), saturate((v - 0.80F) * 4.0F)), color);
}

/// A grid over a dim wash that is red at the top left, so that flips and swapped channels show.
Color backdrop(Value x, Value y, Value width, Value height, Value cell) {
  const auto line = [&](Value at) {
    return coverage(max(cell * 0.02F, 0.5F) - abs(at - floor(at / cell + 0.5F) * cell));
  };
  const Value across = x / width;
  const Value down = y / height;
  const Color wash{0.30F - across * 0.20F - down * 0.12F, 0.22F + down * 0.16F, 0.30F + across * 0.24F};
  return mix(wash, gray(0.8F), max(line(x), line(y)));
}

Pixel card(Value width, Value height) {
  const Value x = ir::pixel_x() + 0.5F - width * 0.5F;
  const Value y = ir::pixel_y() + 0.5F - height * 0.5F;
  const Value side = min(width, height);
  Color color = backdrop(x, y, width, height, side / 12.0F);
  const auto add_disc = [&](Value distance, Value radius, const Color& face) {
    color = mix(color, gray(1.0F), coverage(radius + side * 0.006F - distance));
    color = mix(color, face, coverage(radius - distance));
  };

  // A zone plate in each corner, whose rings alias under a careless resize.
  const Value plate = side * 0.105F;
  const Value inset = plate * 1.2F;
  const Value r = length(abs(x) - (width * 0.5F - inset), abs(y) - (height * 0.5F - inset));
  add_disc(r, plate, gray(fma(cos_turns(r * r / plate * 0.15F), 0.5F, 0.5F)));

  const Value diameter = side * 0.8F;
  add_disc(length(x, y), diameter * 0.5F,
           bands(saturate(x / diameter + 0.5F), y / diameter + 0.5F, diameter));
  return {saturate(color[0]), saturate(color[1]), saturate(color[2])};
}

Op testcard() {
  return {.name = "testcard",
          .doc =
              "Draws a test card in f32 RGB. A disc holds colour bars, grey steps, a grey ramp, a frequency "
              "sweep and hues; around it are a grid and four zone plates.",
          .args = {side_parameter("w", "the width"), side_parameter("h", "the height")},
          .takes = Takes::nothing,
          .build = [](const Picture& in, const Args& args) {
            const Scalar width = args.number("w");
            const Scalar height = args.number("h");
            return generate(*in.graph, width, height, [&] { return card(width, height); });
          }};
}

}  // namespace

std::vector<Op> generator_ops() { return {testcard()}; }

}  // namespace pf::ops
