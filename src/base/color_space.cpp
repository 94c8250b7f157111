// The constants are those of ITU-T H.273 and ITU-R BT.2100.
#include "base/color_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pf {
namespace {

using Vector = std::array<double, 3>;

constexpr auto named_spaces = std::to_array<std::pair<std::string_view, ColorSpace>>({
    {"srgb", {}},
    {"p3", {h273::display_p3, h273::srgb}},
    {"display_p3", {h273::display_p3, h273::srgb}},
    {"bt709", {h273::bt709, h273::bt709}},
    {"bt2020", {h273::bt2020, h273::bt709}},
    {"linear", {h273::bt709, h273::linear}},
    {"p3_linear", {h273::display_p3, h273::linear}},
    {"bt2020_linear", {h273::bt2020, h273::linear}},
    {"pq", {h273::bt2020, h273::pq}},
    {"p3_pq", {h273::display_p3, h273::pq}},
    {"hlg", {h273::bt2020, h273::hlg}},
});

constexpr double pq_m1 = 2610.0 / 16384, pq_m2 = 2523.0 / 32;
constexpr double pq_c1 = 107.0 / 128, pq_c2 = 2413.0 / 128, pq_c3 = 2392.0 / 128;
constexpr double hlg_a = 0.17883277, hlg_b = 0.28466892, hlg_c = 0.55991073;

/// The responses of the eye's cones, in Bradford's model of adaptation.
constexpr Matrix to_cones{{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

/// With a Y of 1.
Vector xyz_of(const Chromaticities& all, std::size_t which) {
  const double x = all.at(2 * which), y = all.at(2 * which + 1);
  return {x / y, 1, (1 - x - y) / y};
}

Vector times(const Matrix& m, const Vector& v) {
  Vector result{};
  for (int i = 0; i < 9; ++i) result[i / 3] += m[i / 3][i % 3] * v[i % 3];
  return result;
}

Matrix diagonal(const Vector& v) { return {{{v[0], 0, 0}, {0, v[1], 0}, {0, 0, v[2]}}}; }

}  // namespace

std::vector<std::string_view> color_space_names() {
  std::vector<std::string_view> names(named_spaces.size());
  std::ranges::transform(named_spaces, names.begin(), [](const auto& entry) { return entry.first; });
  return names;
}

std::optional<ColorSpace> color_space_named(std::string_view name) {
  for (const auto& [its_name, space] : named_spaces) {
    if (its_name == name) return space;
  }
  return std::nullopt;
}

std::optional<Chromaticities> chromaticities_of(int primaries) {
  switch (primaries) {
    case h273::bt709:
    case h273::unspecified: return {{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06}};
    case 4: return {{0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}};
    case 5: return {{0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}};
    case 6:
    case 7: return {{0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}};
    case h273::bt2020: return {{0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}};
    case 11: return {{0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
    case h273::display_p3: return {{0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
    default: return std::nullopt;
  }
}

Matrix to_xyz(const Chromaticities& primaries) {
  Matrix columns{};
  for (int i = 0; i < 9; ++i) columns[i / 3][i % 3] = xyz_of(primaries, 1 + i % 3)[i / 3];
  return product(columns, diagonal(times(inverse(columns), xyz_of(primaries, 0))));
}

Matrix between(const Chromaticities& from, const Chromaticities& to) {
  const auto to_relative_cones = [](const Chromaticities& primaries) {
    const Matrix white = diagonal(times(to_cones, xyz_of(primaries, 0)));
    return product(inverse(white), product(to_cones, to_xyz(primaries)));
  };
  return product(inverse(to_relative_cones(to)), to_relative_cones(from));
}

std::optional<PowerCurve> power_curve_of(int transfer) {
  switch (transfer) {
    case h273::bt709:
    case 6:
    case 14:
    case 15: return {{1 / 0.45, 0.099296826809442, 4.5 * 0.018053968510807, 4.5}};
    case 4: return {{2.2}};
    case 5: return {{2.8}};
    case h273::linear: return {{1}};
    case h273::unspecified:
    case h273::srgb: return {{2.4, 0.055, 0.04045, 12.92}};
    default: return std::nullopt;
  }
}

double pq_to_light(double signal) {
  const double root = std::pow(signal, 1 / pq_m2);
  return std::pow(std::max(root - pq_c1, 0.0) / (pq_c2 - pq_c3 * root), 1 / pq_m1);
}

double light_to_pq(double light) {
  const double root = std::pow(light, pq_m1);
  return std::pow((pq_c1 + pq_c2 * root) / (1 + pq_c3 * root), pq_m2);
}

double hlg_to_light(double signal) {
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - hlg_c) / hlg_a) + hlg_b) / 12;
}

double light_to_hlg(double light) {
  return light <= 1.0 / 12 ? std::sqrt(3 * light) : hlg_a * std::log(12 * light - hlg_b) + hlg_c;
}

}  // namespace pf
