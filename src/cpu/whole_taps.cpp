// Writes each axis as whole numbers over a divisor, and checks that the sums fit.
#include "cpu/whole_taps.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

/// With more, a sum of bytes could not fit 16 bits.
constexpr int max_whole_gain = 256;
/// Up to this, one multiplication divides any sum of so many bytes exactly.
constexpr int max_odd_divisor = 127;

struct Fractions {
  std::vector<std::int16_t> numerators;
  int divisor = 1;
  int magnitude = 0;  ///< The sum of the numerators' absolute values.
};

std::optional<Fractions> over_power_of_two(std::span<const float> taps) {
  for (int divisor = 1; divisor <= max_whole_gain; divisor *= 2) {
    Fractions axis{{}, divisor};
    for (const float tap : taps) {
      const float numerator = tap * static_cast<float>(divisor);
      if (!(std::abs(numerator) <= max_whole_gain) || numerator != std::floor(numerator)) break;
      axis.magnitude += std::abs(axis.numerators.emplace_back(static_cast<std::int16_t>(numerator)));
    }
    if (axis.numerators.size() == taps.size()) return axis.magnitude > 0 ? std::optional(axis) : std::nullopt;
  }
  return std::nullopt;
}

bool is_odd_mean(std::span<const float> taps) {
  return count(taps) % 2 == 1 && std::ranges::count(taps, 1 / static_cast<float>(count(taps))) == count(taps);
}

}  // namespace

std::optional<WholeTaps> whole_taps_of(std::span<const float> across, std::span<const float> down) {
  if (const int area = count(across) * count(down);
      area > 1 && area <= max_odd_divisor && is_odd_mean(across) && is_odd_mean(down)) {
    const int shift = static_cast<int>(std::bit_width(static_cast<unsigned>(area))) - 1;
    return WholeTaps{std::vector<std::int16_t>(across.size(), 1),
                     std::vector<std::int16_t>(down.size(), 1),
                     {.factor = static_cast<std::uint16_t>(ceil_div(1 << (16 + shift), area)),
                      .bias = static_cast<std::int16_t>(area / 2),
                      .shift = shift}};
  }
  std::optional<Fractions> x = over_power_of_two(across);
  std::optional<Fractions> y = over_power_of_two(down);
  if (!x || !y) return std::nullopt;
  const int divisor = x->divisor * y->divisor;
  const bool is_signed = divisor == 1 || std::min(std::ranges::min(across), std::ranges::min(down)) < 0;
  if (divisor > INT16_MAX || std::int64_t{UINT8_MAX} * x->magnitude * y->magnitude + divisor / 2 >
                                 (is_signed ? INT16_MAX : UINT16_MAX))
    return std::nullopt;
  return WholeTaps{std::move(x->numerators),
                   std::move(y->numerators),
                   {.is_signed = is_signed,
                    .bias = static_cast<std::int16_t>(divisor / 2 - 1),
                    .shift = std::countr_zero(static_cast<unsigned>(divisor))}};
}

}  // namespace pf::cpu
