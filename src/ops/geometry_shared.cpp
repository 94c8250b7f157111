// Positions, interpolation weights, and the checks and arguments that resizes and warps have in common.
#include <array>
#include <span>

#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ir/math.hpp"
#include "ops/geometry.hpp"

namespace pf::ops {
namespace {

// What is left of each Lanczos window once its zeros are divided out, as a polynomial in t^2 with the lowest
// power first. Two sines over t^2 would take longer, and lose their precision near 0.
constexpr std::array lanczos3{0.00308641954F, -0.00109716225F,  0.000181882264F, -1.88023496e-05F,
                              1.3587852e-06F, -7.11383308e-08F, 2.53352561e-09F, -4.62439288e-11F};
constexpr std::array lanczos4{0.000108506938F,  -2.83887148e-05F, 3.50220967e-06F,
                              -2.72217079e-07F, 1.49752815e-08F,  -6.12908613e-10F,
                              1.84837996e-11F,  -3.71766013e-13F, 3.69592916e-15F};

}  // namespace

Value bounded(Value coordinate) {
  constexpr float far_away = 2 * max_sampled_side;
  return min(max(coordinate, -far_away), far_away);  // In this order, NaN goes too.
}

Position position_at(Value coordinate) {
  const Value inside = bounded(coordinate);
  const Value before = floor(inside);
  const Value fraction = inside - before;
  return {round_to_int(before), fraction};
}

void check_sampled_extent(const Extent& extent, const Args& args) {
  if ((ir::max(extent.width, extent.height) > max_sampled_side).holds()) {
    args.where().fail("{:.0f}x{:.0f} is too large to resample: the limit is {} a side; crop it into parts",
                      extent.width.pin(), extent.height.pin(), with_commas(max_sampled_side));
  }
}

Filter filter_for(const Picture& in, Filter usual, const Args& args) {
  if (usual == Filter::nearest) return usual;
  if (holds_labels(in.format)) {
    if (!args.has("filter")) return Filter::nearest;
    args.where("filter").fail("labels cannot be blended; leave out the filter, or put to(f32) first");
  }
  if (in.is_integer()) {
    args.where("filter").fail("{} samples cannot be averaged; use filter=nearest, or put to(f32) first",
                              type_name(in.format));
  }
  return usual;
}

Parameter cubic_parameter() {
  return {.name = "a", .doc = "the cubic's constant, from -1 to 0; -0.5 by default", .optional = true};
}

Scalar cubic_constant(const Args& args, Filter filter, double fallback) {
  if (!args.has("a")) return fallback;
  if (filter != Filter::cubic) args.where("a").fail("a goes with filter=cubic");
  const Scalar a = args.number("a");
  if (a.is_on_device()) return clamp(a, -1, 0);
  if ((abs(a + 0.5) > 0.5).holds()) args.where("a").fail("a must be from -1 to 0, not {}", a.pin());
  return a;
}

Pixel lerp(Pixel a, const Pixel& b, Value fraction, const Format& format) {
  for (int c = 0; c < count(a); ++c) {
    const Value difference = b[c] - a[c];
    const Value between = fma(difference, fraction, a[c]);
    if (holds_floats(format)) {
      const Value is_finite = abs(difference) < INFINITY;
      const Value sum = a[c] + b[c];
      a[c] = select(is_finite, between, select(equal(fraction, 0.0F), a[c], sum));
    } else {
      a[c] = between;
    }
  }
  return a;
}

Value cubic_weight(Value distance, const Scalar& a) {
  const Value inner = fma(fma(distance, a + 2, -1.0F), distance, -1.0F);
  const Value to_end = distance - 2.0F;
  const Value outer = to_end * to_end * Value(a);
  const Value is_inner = distance < 1.0F;
  const Value rest = select(is_inner, inner, outer);
  return rest * (distance - 1.0F);
}

Value lanczos_weight(Value t, int lobes) {
  const std::span<const float> rest = lobes == 3 ? std::span<const float>(lanczos3) : lanczos4;
  const Value square = t * t;
  Value weight = polynomial(square, rest);
  for (int zero = 1; zero <= lobes + 1; ++zero) {
    const int at = std::min(zero, lobes);  // Both sincs end at the last.
    weight = weight * (static_cast<float>(at * at) - square);
  }
  return weight;
}

}  // namespace pf::ops
