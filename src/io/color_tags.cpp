// Makes profiles with Little CMS. The codes of cICP, their primaries and their curves are those of ITU-T
// H.273.
#include "io/color_tags.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "base/fail.hpp"
#include "base/owned.hpp"
#include "io/binary.hpp"

namespace pf::io {
namespace {

/// The x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;
using Curve = Owned<cmsToneCurve, cmsFreeToneCurve>;

constexpr Chromaticities srgb_primaries{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};
constexpr int unspecified = 2, srgb_transfer = 13;
constexpr double chunk_unit = 100'000;

struct ColorSpace {
  Chromaticities primaries = srgb_primaries;
  int transfer = srgb_transfer;
  double gamma = 0;  ///< If it is not 0, light is the sample to this power, whatever `transfer` says.
  bool is_full_range = true;
};

Chromaticities primaries_of(int code) {
  switch (code) {
    case 1:
    case unspecified: return srgb_primaries;
    case 4: return {0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08};
    case 5: return {0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06};
    case 6:
    case 7: return {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07};
    case 9: return {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046};
    case 11: return {0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06};
    case 12: return {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06};
    default: fail(Error::Kind::file, "no profile is made for the primaries {} of cICP", code);
  }
}

/// With 1 for the white of paper. HDR goes beyond that, where a profile's curve cannot follow.
double light_of(double signal, int transfer) {
  switch (transfer) {
    case 1:
    case 6:
    case 14:
    case 15: return signal < 0.081 ? signal / 4.5 : std::pow((signal + 0.099) / 1.099, 1 / 0.45);
    case 4: return std::pow(signal, 2.2);
    case 5: return std::pow(signal, 2.8);
    case 8: return signal;
    case srgb_transfer: return signal <= 0.04045 ? signal / 12.92 : std::pow((signal + 0.055) / 1.055, 2.4);
    case 16: {  // PQ, which reaches 10,000 nits, and has that white at 203.
      const double root = std::pow(signal, 1 / 78.84375);
      const double ratio = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
      return std::pow(ratio, 1 / 0.1593017578125) * 10'000 / 203;
    }
    case 18: {  // HLG, which has it at a signal of 0.75.
      const auto scene = [](double v) {
        return v <= 0.5 ? v * v / 3 : (std::exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12;
      };
      return scene(signal) / scene(0.75);
    }
    default: fail(Error::Kind::file, "no profile is made for the transfer function {} of cICP", transfer);
  }
}

/// Empty unless it has the right size.
std::string_view body_of(const ColorChunks& chunks, const char* name, std::size_t size) {
  const auto chunk = chunks.find(name);
  return chunk != chunks.end() && chunk->second.size() == size ? std::string_view(chunk->second) : "";
}

/// PNG ranks cICP over sRGB, and that over gAMA and cHRM.
ColorSpace space_of(const ColorChunks& chunks) {
  const std::string_view cicp = body_of(chunks, "cICP", 4);
  if (!cicp.empty() && cicp[1] != unspecified) {
    return {.primaries = primaries_of(big_at(cicp, 0, 1)),
            .transfer = static_cast<int>(big_at(cicp, 1, 1)),
            .is_full_range = cicp[3] != 0};
  }
  ColorSpace space;
  if (chunks.contains("sRGB")) return space;
  if (const std::string_view body = body_of(chunks, "gAMA", 4); !is_zeros(body))
    space.gamma = chunk_unit / big_at(body, 0, 4);
  if (const std::string_view body = body_of(chunks, "cHRM", 32); !is_zeros(body)) {
    for (std::size_t i = 0; i < space.primaries.size(); ++i)
      space.primaries[i] = big_at(body, 4 * i, 4) / chunk_unit;
  }
  return space;
}

Curve curve_of(const ColorSpace& space) {
  constexpr double least_gamma = 0.01, most_gamma = 100;
  if (space.gamma != 0) {
    if (space.gamma < least_gamma || space.gamma > most_gamma) fail(Error::Kind::file, "gAMA is damaged");
    return Curve(cmsBuildGamma(nullptr, space.gamma));
  }
  std::array<cmsUInt16Number, 1024> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double sample = static_cast<double>(i) / (table.size() - 1);
    const double signal = space.is_full_range ? sample : std::clamp((255 * sample - 16) / 219, 0.0, 1.0);
    table[i] = std::lround(UINT16_MAX * std::min(light_of(signal, space.transfer), 1.0));
  }
  return Curve(cmsBuildTabulatedToneCurve16(nullptr, table.size(), table.data()));
}

/// The same picture has to give the same file on any day.
std::string without_date(std::string profile) {
  constexpr std::size_t date_at = 24;
  constexpr std::string_view first_day_of_2000{"\x07\xD0\0\1\0\1\0\0\0\0\0\0", 12};
  return profile.replace(date_at, first_day_of_2000.size(), first_day_of_2000);
}

}  // namespace

bool differ_from_srgb(const ColorChunks& chunks) try {
  const ColorSpace space = space_of(chunks);
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.001; };
  // A gamma of 2.2 is how writers say sRGB to readers that know no other chunk.
  const bool has_srgb_curve =
      space.gamma != 0 ? std::abs(space.gamma - 2.2) < 0.03 : space.transfer == srgb_transfer;
  return !has_srgb_curve || !space.is_full_range ||
         !std::ranges::equal(space.primaries, srgb_primaries, is_near);
} catch (const Error&) {
  return true;
}

std::string profile_from(const ColorChunks& chunks, bool is_grey) {
  const ColorSpace space = space_of(chunks);
  const Curve curve = curve_of(space);
  if (!curve) throw std::bad_alloc();
  const auto point = [&](std::size_t i) {
    return cmsCIExyY{space.primaries[2 * i], space.primaries[2 * i + 1], 1};
  };
  const cmsCIExyY white = point(0);
  const cmsCIExyYTRIPLE primaries{point(1), point(2), point(3)};
  const std::array curves{curve.get(), curve.get(), curve.get()};
  const bool are_colors = white.y > 0 && std::ranges::max(space.primaries) <= 1;
  const Owned<void, cmsCloseProfile> profile(is_grey ? cmsCreateGrayProfile(cmsD50_xyY(), curve.get())
                                             : are_colors
                                                 ? cmsCreateRGBProfile(&white, &primaries, curves.data())
                                                 : nullptr);
  if (!profile) fail(Error::Kind::file, "cHRM is damaged");

  // Readers that know HDR take this tag over the curves.
  if (const std::string_view cicp = body_of(chunks, "cICP", 4);
      !is_grey && !cicp.empty() && cicp[1] != unspecified) {
    const std::string tag = std::string("cicp\0\0\0\0", 8).append(cicp);
    cmsWriteRawTag(profile.get(), static_cast<cmsTagSignature>(big_at(tag, 0, 4)), tag.data(), tag.size());
  }
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile.get(), nullptr, &size);
  std::string bytes(size, '\0');
  if (size == 0 || cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) throw std::bad_alloc();
  return without_date(bytes);
}

}  // namespace pf::io
