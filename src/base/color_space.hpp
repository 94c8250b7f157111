// Primaries and transfer functions, by the codes that ITU-T H.273 gives them.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "base/matrix.hpp"

namespace pf {

namespace h273 {

inline constexpr int bt709 = 1, unspecified = 2;   // Of primaries and of transfers.
inline constexpr int bt2020 = 9, display_p3 = 12;  // Of primaries.
inline constexpr int linear = 8, srgb = 13, pq = 16, hlg = 18;

}  // namespace h273

/// Linear light is 1 at the white of paper, which HDR shows this bright (ITU-R BT.2408).
inline constexpr double white_nits = 203;
inline constexpr double pq_peak_nits = 10'000;
/// Of the display for which HLG is defined, and for which most HDR is graded.
inline constexpr double usual_peak_nits = 1000;

struct ColorSpace {
  int primaries = h273::bt709, transfer = h273::srgb;

  [[nodiscard]] bool is_hdr() const { return transfer == h273::pq || transfer == h273::hlg; }

  friend bool operator==(const ColorSpace&, const ColorSpace&) = default;
};

std::vector<std::string_view> color_space_names();
std::optional<ColorSpace> color_space_named(std::string_view name);

/// The params that `tonemap` declares where it is not told of its source. A batch fills them in.
inline constexpr std::string_view source_space_param = "source_space", source_peak_param = "source_peak";

/// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;

std::optional<Chromaticities> chromaticities_of(int primaries);

/// From linear R, G and B to CIE XYZ.
Matrix to_xyz(const Chromaticities& primaries);
/// From linear R, G and B to those of other primaries. White stays white.
Matrix between(const Chromaticities& from, const Chromaticities& to);

/// Light is ((signal + offset) / (1 + offset))^exponent above the knee, and signal / slope up to it.
struct PowerCurve {
  double exponent = 1, offset = 0, knee = 0, slope = 1;
};

/// Nothing for HDR, or for an unknown code.
std::optional<PowerCurve> power_curve_of(int transfer);

// Between a signal and light, both from 0 to 1. HLG's is the light of the scene.
double pq_to_light(double signal);
double light_to_pq(double light);
double hlg_to_light(double signal);
double light_to_hlg(double light);

}  // namespace pf
