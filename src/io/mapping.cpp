// Judges a mapping by where a step to the right, and a step down, lead in the source.
#include "io/mapping.hpp"

#include <cmath>
#include <utility>

namespace pf::io {
namespace {

/// Pixel code has its numbers in f32.
bool is_near(double a, double b) { return std::abs(a - b) < 1e-6; }

struct Step {
  double x, y;

  [[nodiscard]] double length() const { return std::hypot(x, y); }
};

struct Affine {
  Step right, down, origin;

  [[nodiscard]] bool is_upright() const { return is_near(right.y, 0) && is_near(down.x, 0); }
  [[nodiscard]] bool is_sideways() const { return is_near(right.x, 0) && is_near(down.y, 0); }
};

/// Nothing under a perspective.
std::optional<Affine> affine_of(const Mapping& mapping) {
  if (!mapping) return std::nullopt;
  const auto& w = (*mapping)[2];
  if (w[0] != 0 || w[1] != 0 || w[2] == 0) return std::nullopt;
  const auto column = [](const Matrix& m, int i) { return Step{m[0][i] / m[2][2], m[1][i] / m[2][2]}; };
  return Affine{column(*mapping, 0), column(*mapping, 1), column(*mapping, 2)};
}

/// The last convergent of its continued fraction whose terms fit in 16 bits, as most containers want them.
std::optional<Ratio> ratio_near(double number) {
  constexpr double most = 65535;
  if (!(number >= 1 / most && number <= most)) return std::nullopt;
  Step before{0, 1}, last{1, 0};
  for (double rest = number;; rest = 1 / (rest - std::floor(rest))) {
    const Step next{std::floor(rest) * last.x + before.x, std::floor(rest) * last.y + before.y};
    if (!(next.x <= most && next.y <= most)) return Ratio{static_cast<int>(last.x), static_cast<int>(last.y)};
    before = std::exchange(last, next);
  }
}

}  // namespace

exif::Resolution resolution_after(const Mapping& mapping, exif::Resolution source) {
  const std::optional<Affine> affine = affine_of(mapping);
  if (!affine) return {};
  const auto [right, down, origin] = *affine;
  if (!is_near(right.length(), 1) || !is_near(down.length(), 1) ||
      !is_near(right.x * down.x + right.y * down.y, 0))
    return {};
  if (affine->is_sideways()) return {source.dpi_y, source.dpi_x};
  return affine->is_upright() || source.dpi_x == source.dpi_y ? source : exif::Resolution{};
}

Ratio pixel_aspect_after(const Mapping& mapping, Ratio source) {
  const std::optional<Affine> affine = affine_of(mapping);
  if (!affine || !(affine->is_upright() || affine->is_sideways())) return source;
  const auto shown = [&](Step step) {
    return std::hypot(step.x * source.numerator, step.y * source.denominator);
  };
  return ratio_near(shown(affine->right) / shown(affine->down)).value_or(source);
}

bool swaps_fields(const Mapping& mapping) {
  const std::optional<Affine> affine = affine_of(mapping);
  return affine && is_near(affine->right.y, 0) && is_near(std::abs(affine->down.y), 1) &&
         is_near(std::abs(std::remainder(affine->origin.y, 2)), 1);
}

}  // namespace pf::io
