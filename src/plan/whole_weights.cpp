// Shares out the bits of a filter in fixed point, and rounds its weights.
//
// Fixed taps are scaled by powers of two, so taps such as 1 6 15 20 15 6 1 stay exact. They are rounded as
// running sums, so they add up to their gain and a flat image stays flat. Equal taps all become 1 instead,
// which is exact too, and lets a back end keep a running sum.
#include "plan/whole_weights.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/code_filters.hpp"

namespace pf::plan {
namespace {

using ir::Resample;
using ir::Scalar;

/// Sums across are taken about mid-grey, which saves a bit.
constexpr double mid_grey = 127.5;
/// Filters may overshoot, but 16 bits hold no more.
constexpr double max_magnitude = 2;
/// It leaves room for rounding, and for what ir::Rounding promises.
constexpr double max_weight = 32'600;
/// With more unequal taps along an axis, 32 bits are too few for any but a lucky filter.
constexpr int max_taps = 2000;
/// The weights of a window are not known here, and past this many their errors could add up to too much.
constexpr int max_window_taps = 128;
/// In codes. They leave room for the f32 arithmetic that follows.
constexpr double usual_error = 0.049, long_error = 0.099;
constexpr int usual_taps = 64;

Scalar rounded(const Scalar& number) { return Scalar::apply(ir::HostOp::round, number); }

/// An axis whose weights are yet to be made whole.
struct Axis {
  explicit Axis(const Resample& resample)
      : resample(resample), is_flat(count(resample.taps) > 1 && has_equal_taps(resample)) {
    if (resample.window) {
      taps = resample.window->reach;
      bounds = resample.window->bounds.value_or(ir::WeightBounds{1, INFINITY});
    } else if (is_flat) {
      bounds = {resample.taps[0], resample.taps[0] * taps};
    } else {
      Scalar least = 0;
      for (const Scalar& tap : resample.taps) {
        const Scalar size = abs(tap);
        bounds = {max(bounds.largest, size), bounds.magnitude + size};
        least = min(least, tap);
      }
      // Where signs alternate, rounding may add a last place for each tap.
      bounds.magnitude = bounds.magnitude + (least < 0) * taps * 0x1p-13;
    }
  }

  /// The most bits after the point with which its weights fit 16.
  [[nodiscard]] Scalar bits() const { return min(exponent(max_weight / bounds.largest), 22); }

  Resample resample;
  bool is_flat;
  Scalar taps = count(resample.taps);
  ir::WeightBounds bounds;
};

struct Whole {
  Scalar total;
  Scalar error = 0;  ///< In codes, at most. It is known only of fixed taps.
};

/// Multiplies the weights by `scale`.
Whole make_whole(Axis& axis, const Scalar& scale) {
  Resample& resample = axis.resample;
  resample.skips_zeros = false;
  if (resample.window) {
    resample.window->normalize = false;
    return {resample.window->whole_total.emplace(scale)};
  }
  if (axis.is_flat) {
    std::ranges::fill(resample.taps, 1);
    return {axis.taps};
  }
  Scalar running = 0;
  Scalar total = 0;
  Scalar errors = 0;
  for (Scalar& tap : resample.taps) {
    const Scalar exact = tap * scale;
    running = running + exact;
    const Scalar before = std::exchange(total, rounded(running));
    tap = total - before;
    errors = errors + abs(tap - exact);
  }
  return {total, mid_grey * (errors + abs(total - running)) / scale};
}

/// The bits after the point of the rounded sums across, and the scale of the weights down. They share what 32
/// bits leave beside a byte. Rounding a sum costs half its last place, and each tap down about 255 / 6 of a
/// weight's, so the split is where those are equal.
std::pair<Scalar, Scalar> share_bits(const Axis& y, const Scalar& magnitude_across, const Scalar& most) {
  if (y.is_flat) return {most, 1 / y.bounds.largest};  // 65,535 sums of 16 bits fit.
  const Scalar shared = exponent(0x1p24 * 1.001 / (magnitude_across * max(y.bounds.magnitude, 1)));
  const Scalar balanced =
      floor((shared + exponent(max(y.bounds.magnitude, 1) * magnitude_across / (85 * y.taps)) + 1) / 2);
  const Scalar down = min(shared - min(balanced, most), y.bits());
  const Scalar between = min(shared - down, most);
  if (!y.resample.window) return {between, power_of_two(down)};
  // A window that rings has no exact weights to keep, and needs the part of a bit that a power of two leaves.
  const Scalar room = 0.99 * 0x1p24 / (magnitude_across * y.bounds.magnitude * power_of_two(between));
  const Scalar fullest = floor(min(min(room, max_weight / y.bounds.largest), power_of_two(down + 1)));
  return {between, max(power_of_two(down), (y.bounds.magnitude > 1) * fullest)};
}

}  // namespace

std::optional<WholeFilter> with_whole_weights(const Resample& across, const Resample& down, int channels) {
  const auto is_too_long = [](const Resample& axis) {
    return count(axis.taps) > max_taps && !has_equal_taps(axis);
  };
  if (is_too_long(across) || is_too_long(down)) return std::nullopt;
  Axis x(across);
  Axis y(down);
  const Scalar taps = max(x.taps, y.taps);
  if (!(max(x.bounds.magnitude, y.bounds.magnitude) < max_magnitude).surely_holds()) return std::nullopt;
  if (across.window && (taps > std::min(max_window_taps, ir::max_rounded_window / channels)).holds())
    return std::nullopt;

  // A sum across is `code * scale`, and after its rounding `code * scale / last_place`.
  const Scalar scale = x.is_flat ? 1 / x.bounds.largest : power_of_two(x.bits());
  const Scalar full_shift = x.is_flat ? exponent(x.taps - 1) + 1 : x.bits();
  const Scalar magnitude = x.is_flat ? x.taps / power_of_two(full_shift) : max(x.bounds.magnitude, 1);
  const auto [between, scale_down] = share_bits(y, magnitude, x.is_flat ? min(full_shift, 8) : 7);
  const Scalar shift = full_shift - between;
  const Scalar last_place = power_of_two(shift);
  const Whole whole_x = make_whole(x, scale);
  const Whole whole_y = make_whole(y, scale_down);

  const Scalar error = (whole_x.error + (shift > 0) * last_place / 2 / scale) * y.bounds.magnitude +
                       whole_y.error * x.bounds.magnitude;
  if (!across.window && !(error < ((taps > usual_taps).holds() ? long_error : usual_error)).holds())
    return std::nullopt;

  const Scalar grey = rounded(mid_grey * whole_x.total / last_place);
  if (across.border == ir::Border::constant) {
    x.resample.fill.assign(channels, 0);
    y.resample.fill.assign(channels, -grey);
  }
  return WholeFilter{std::move(x.resample),
                     std::move(y.resample),
                     {floor(last_place / 2) - grey * last_place, shift},
                     grey * whole_y.total,
                     last_place / (scale * scale_down),
                     x.bounds.magnitude * y.bounds.magnitude};
}

}  // namespace pf::plan
