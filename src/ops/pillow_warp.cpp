// Pillow's affine transform. A pixel whose centre falls outside takes the fill, and no other sees any of it.
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ops/filtering.hpp"
#include "ops/pillow.hpp"

namespace pf::ops {
namespace {

/// Places have 16 bits on either side of the point.
constexpr int max_side_to_warp = 32'000;
constexpr double unit = 0x1p16;

struct Place {
  Value units;  ///< Rounded down.
  Value rest;   ///< Of a unit.
  Value is_inside;
};

/// Whether a pixel lies inside must not hang on the last bit of an f32, so each number of the row is split
/// into whole units and a rest. Where Pillow itself works in units, `is_fixed` drops the rests.
Place place_along(std::span<const Scalar, 3> row, const Scalar& is_fixed, const Scalar& side) {
  const std::array numbers{row[0], row[1], row[2] + row[0] * 0.5 + row[1] * 0.5};
  Pixel units, rests;
  for (const Scalar& number : numbers) {
    const Scalar nearest = floor(number * unit + 0.5);
    units.push_back(whole(nearest - 0x1p32 * floor(nearest * 0x1p-32 + 0.5)));
    rests.emplace_back(keep(1 - is_fixed, number * unit - nearest));
  }
  const Value x = ir::pixel_x();
  const Value y = ir::pixel_y();
  const auto apply = [&](const Pixel& terms) { return fma(x, terms[0], fma(y, terms[1], terms[2])); };
  constexpr float slack = 0x1p-12F;  // A place that is whole but for rounding counts as whole.
  const Value rest = apply(rests);
  const Value carried = floor(rest + slack);
  const Value for_row = y * units[1] + units[2];
  const Value all = x * units[0] + for_row + round_to_int(carried);
  const Value has_not_wrapped =
      abs(apply({numbers[0], numbers[1], numbers[2]})) < float{max_side_to_warp + 100};
  const Value before_end = all < whole(side * unit);
  return {all, rest - carried, (has_not_wrapped & before_end) & (all >= 0)};
}

/// Pillow's nearest is in fixed point, unless it only scales or a corner lies too far away.
Scalar is_fixed_point(const Affine& m, const Extent& size) {
  Scalar furthest = 0;
  for (const int row : {0, 3}) {
    for (const Scalar& x : {Scalar(0), size.width}) {
      for (const Scalar& y : {Scalar(0), size.height})
        furthest = ir::max(furthest, abs(m[row] * x + m[row + 1] * y + m[row + 2]));
    }
  }
  return (abs(m[1]) + abs(m[3]) > 0) * (furthest < unit / 2);
}

struct Taps {
  std::vector<Line> lines;
  Value fraction;
};

Taps taps_at(const Place& place, Filter filter, const Scalar& side) {
  const Value from_center = filter == Filter::nearest ? place.units : place.units - 0x8000;
  const Value index = from_center >> 16;
  Taps taps{{}, (to_float(from_center & 0xFFFF) + place.rest) * 0x1p-16F};
  const int lines = 1 << static_cast<int>(filter);
  for (int line = (1 - lines) / 2; count(taps.lines) < lines; ++line) {
    const Value wanted = line == 0 ? index : index + line;
    taps.lines.push_back({wanted, fold(ir::Border::replicate, wanted, side, INFINITY)});
  }
  return taps;
}

/// In differences, so that a flat area stays flat to the bit, which truncating needs. The cubic's constant is
/// -1.
Value interpolate(std::span<const Value> v, Value t) {
  if (v.size() == 2) return fma(v[1] - v[0], t, v[0]);
  const Value before = v[0] - v[1];
  const Value third = v[3] - v[2] - before;
  const Value inner = fma(third, t, before - third);
  const Value slope = v[2] - v[0];
  return fma(fma(inner, t, slope), t, v[1]);
}

Picture transformed(const Picture& in, const Affine& m, Filter filter, const Args& args) {
  const Extent size = extent_of(in);
  const std::vector<Scalar> fill = fill_of(in, args);
  const bool truncates = is_of_bytes(in) && filter != Filter::nearest;
  const Scalar is_fixed = filter == Filter::nearest ? is_fixed_point(m, size) : 0;
  return map(in, [&](const Pixel& source) {
    const Place x = place_along(std::span(m).first<3>(), is_fixed, size.width);
    const Place y = place_along(std::span(m).last<3>(), is_fixed, size.height);
    const Taps across = taps_at(x, filter, size.width);
    const Taps down = taps_at(y, filter, size.height);
    Pixel pixel;
    for (Pixel grid : load_grid(source, across.lines, down.lines, {ir::Border::replicate})) {
      Value value = grid.front();
      if (filter != Filter::nearest) {
        for (Value& v : grid) v = truncates ? to_float(quantize(v, 255)) : v;
        Pixel rows;
        for (std::size_t at = 0; at < grid.size(); at += across.lines.size())
          rows.push_back(interpolate(std::span(grid).subspan(at, across.lines.size()), across.fraction));
        value = interpolate(rows, down.fraction);
        if (truncates) value = unorm(round_code(floor(value), 255), 255);
      }
      pixel.push_back(select(x.is_inside & y.is_inside, value, Value(fill[pixel.size()], value.kind())));
    }
    return pixel;
  });
}

Picture on_codes(const Picture& in, Pixel (*function)(Pixel)) {
  return map(in, [&](Pixel pixel) {
    for (Value& v : pixel) v = quantize(v, 255);
    pixel = function(pixel);
    for (Value& v : pixel) v = unorm(v, 255);
    return pixel;
  });
}

}  // namespace

Picture pillow_affine(const Picture& in, const Affine& to_source, Filter filter, const Args& args) {
  const auto [width, height] = extent_of(in);
  if ((ir::max(width, height) > max_side_to_warp).holds()) {
    args.where().fail(
        "{:.0f}x{:.0f} is too large to augment: the limit is {} a side; crop or resize it first", width.pin(),
        height.pin(), with_commas(max_side_to_warp));
  }
  const auto apply = [&](const Picture& source) { return transformed(source, to_source, filter, args); };
  Picture out;
  if (filter == Filter::nearest) {
    out = in_whole_codes(apply(in));
  } else if (is_of_bytes(in)) {
    out = has_straight_alpha(in) ? on_codes(apply(on_codes(in, premultiply_codes)), unpremultiply_codes)
                                 : in_whole_codes(apply(in_whole_codes(in)));
  } else {
    out = average(in, apply);
  }
  const auto& [a, b, c, d, e, f] = to_source;
  return out.read_through({{{a, b, c + (a + b - 1) / 2}, {d, e, f + (d + e - 1) / 2}, {0, 0, 1}}});
}

}  // namespace pf::ops
