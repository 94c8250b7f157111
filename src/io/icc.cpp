// Little CMS reads the profiles and fills the tables, which reach the op `lut` as .cube files in memory.
#include "io/icc.hpp"

#include <fmt/format.h>
#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "base/matrix.hpp"
#include "base/owned.hpp"
#include "io/binary.hpp"
#include "pixfuse/ops.hpp"

namespace pf::io::icc {
namespace {

using Profile = Owned<void, cmsCloseProfile>;
using Color = std::array<float, 3>;

/// Each 8-bit code falls on an entry.
constexpr int curve_size = 16 * 255 + 1;
constexpr int lattice_size = 52, ink_lattice_size = 18;
/// A curve from linear light is looked up by this root of it, which spreads its entries out near black.
constexpr int root = 3;

Profile open_profile(std::string_view bytes) {
  Profile profile(bytes.empty() ? cmsCreate_sRGBProfile()
                                : cmsOpenProfileFromMem(bytes.data(), bytes.size()));
  if (!profile) fail(Error::Kind::file, "its colour profile is damaged");
  return profile;
}

int channels_of(const Profile& profile) {
  return static_cast<int>(cmsChannelsOf(cmsGetColorSpace(profile.get())));
}

/// What Little CMS makes of a grid with so many points along each channel, of which the first varies fastest.
/// With one axis, the points are greys.
std::vector<Color> sample(const Profile& from, const Profile& to, int axes, int size) {
  const auto format = [](const Profile& profile) {
    return cmsFormatterForColorspaceOfProfile(profile.get(), 2, 0);
  };
  const Owned<void, cmsDeleteTransform> transform(cmsCreateTransform(
      from.get(), format(from), to.get(), format(to), INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE));
  if (!transform) fail(Error::Kind::file, "its colour profile lacks the tables to convert by");
  const int points = static_cast<int>(std::pow(size, axes));
  const std::size_t in_channels = channels_of(from), out_channels = channels_of(to);
  std::vector<std::uint16_t> in, out(points * out_channels);
  for (int point = 0; point < points; ++point) {
    for (std::size_t c = 0, rest = point; c < in_channels; ++c, rest /= axes > 1 ? size : 1)
      in.push_back(rescaled(rest % size, size - 1, UINT16_MAX));
  }
  cmsDoTransform(transform.get(), in.data(), out.data(), points);
  std::vector<Color> colors(points);
  for (std::size_t i = 0; i < 3 * colors.size(); ++i)
    colors[i / 3][i % 3] = static_cast<float>(out[i / 3 * out_channels + i % 3 % out_channels]) / UINT16_MAX;
  return colors;
}

Pipeline table(int axes, int size, std::span<const Color> entries) {
  std::string cube = fmt::format("LUT_{}D_SIZE {}\n", axes, size);
  for (const auto& [r, g, b] : entries) fmt::format_to(std::back_inserter(cube), "{} {} {}\n", r, g, b);
  return Pipeline::parse(R"(lut("profile.cube"))", {}, {{"profile.cube", cube}});
}

bool are_alike(const Profile& from, const Profile& to, int axes) {
  const int size = axes == 1 ? 256 : 16;
  for (int point = 0; const Color& color : sample(from, to, axes, size)) {
    for (int c = 0, rest = point++; c < 3; ++c, rest /= axes > 1 ? size : 1) {
      if (std::abs(color.at(c) - 1.0 * (rest % size) / (size - 1)) >= 1.0 / 255) return false;
    }
  }
  return true;
}

/// A profile that is a curve for each of R, G and B, and then a matrix.
struct Shaper {
  std::array<const cmsToneCurve*, 3> curves{};
  Matrix to_xyz{};
};

std::optional<Shaper> shaper_of(const Profile& profile, int direction) {
  if (channels_of(profile) != 3 || cmsIsMatrixShaper(profile.get()) == 0 ||
      cmsIsCLUT(profile.get(), INTENT_PERCEPTUAL, direction) != 0)
    return std::nullopt;
  constexpr std::array curve_tags{cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  constexpr std::array primary_tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
  Shaper shaper;
  for (int c = 0; c < 3; ++c) {
    const auto* curve = static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), curve_tags.at(c)));
    const auto* xyz = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), primary_tags.at(c)));
    // Little CMS moves a black that is not 0.
    if (curve == nullptr || xyz == nullptr || cmsEvalToneCurveFloat(curve, 0) > 1e-5) return std::nullopt;
    shaper.curves.at(c) = curve;
    std::tie(shaper.to_xyz[0][c], shaper.to_xyz[1][c], shaper.to_xyz[2][c]) =
        std::tuple(xyz->X, xyz->Y, xyz->Z);
  }
  return shaper;
}

Pipeline curves(const std::array<const cmsToneCurve*, 3>& each, int exponent) {
  std::vector<Color> entries(curve_size);
  for (int i = 0; i < 3 * curve_size; ++i) {
    const auto at = static_cast<float>(std::pow(std::floor(i / 3.0) / (curve_size - 1), exponent));
    entries[i / 3][i % 3] = cmsEvalToneCurveFloat(each.at(i % 3), at);
  }
  return table(1, curve_size, entries);
}

Pipeline from_light(const Shaper& target) {
  std::array<Owned<cmsToneCurve, cmsFreeToneCurve>, 3> inverses;
  for (int c = 0; c < 3; ++c) {
    inverses.at(c).reset(cmsReverseToneCurve(target.curves.at(c)));
    if (!inverses.at(c)) fail(Error::Kind::file, "a curve of its colour profile has no inverse");
  }
  return gamma(root) | curves({inverses[0].get(), inverses[1].get(), inverses[2].get()}, root);
}

Pipeline between_shapers(const Shaper& source, const Shaper& target, bool is_to_srgb) {
  const Matrix m = product(inverse(target.to_xyz), source.to_xyz);
  std::vector<double> rows;
  for (const auto& row : m) rows.insert(rows.end(), row.begin(), row.end());
  return curves(source.curves, 1) | matrix(rows) | clamp() |
         (is_to_srgb ? linear_to_srgb() : from_light(target));
}

}  // namespace

std::string_view color_space(std::string_view profile) {
  constexpr std::size_t header_bytes = 132;
  const bool is_whole = profile.size() >= header_bytes && profile.substr(36, 4) == "acsp" &&
                        big_at(profile, 0, 4) <= profile.size();
  return is_whole ? profile.substr(16, 4) : "";
}

std::string cicp_of(std::string_view profile) {
  constexpr std::string_view name = "cicp";
  if (profile.find(name) == std::string_view::npos) return "";
  const Profile opened(cmsOpenProfileFromMem(profile.data(), profile.size()));
  std::string tag(12, '\0');
  const auto signature = static_cast<cmsTagSignature>(big_at(name, 0, 4));
  return opened && cmsReadRawTag(opened.get(), signature, tag.data(), tag.size()) == tag.size()
             ? tag.substr(8)
             : "";
}

std::optional<Pipeline> conversion(std::string_view from, std::string_view to, bool is_grey) {
  if (!is_grey && color_space(to) == "GRAY") to = "";
  if (from == to) return std::nullopt;
  const Profile source = open_profile(from), target = open_profile(to);
  const int axes = is_grey ? 1 : channels_of(source);
  if (axes < 4 && are_alike(source, target, axes)) return std::nullopt;
  if (axes == 1) {
    const Pipeline by_curve = table(1, curve_size, sample(source, target, 1, curve_size));
    return is_grey ? by_curve | gray("bt709", true) : by_curve;
  }
  const auto first = shaper_of(source, LCMS_USED_AS_INPUT), second = shaper_of(target, LCMS_USED_AS_OUTPUT);
  if (first && second) return between_shapers(*first, *second, to.empty());
  const int size = axes == 4 ? ink_lattice_size : lattice_size;
  return table(axes, size, sample(source, target, axes, size));
}

}  // namespace pf::io::icc
