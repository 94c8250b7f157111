// Makes profiles with Little CMS.
#include "io/color_tags.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#include "base/fail.hpp"
#include "base/owned.hpp"
#include "io/binary.hpp"
#include "io/icc.hpp"

namespace pf::io {
namespace {

using Curve = Owned<cmsToneCurve, cmsFreeToneCurve>;

constexpr double chunk_unit = 100'000;

/// What the chunks say, taken together.
struct Description {
  Chromaticities primaries = chromaticities_of(h273::bt709).value();
  int transfer = h273::srgb;
  double gamma = 0;  ///< If it is not 0, light is the sample to this power, whatever `transfer` says.
  bool is_full_range = true;
};

/// With 1 for the white of paper. HDR goes beyond that, where a profile's curve cannot follow.
double light_of(double signal, int transfer) {
  constexpr double hlg_white = 0.75;
  if (transfer == h273::pq) return pq_to_light(signal) * pq_peak_nits / white_nits;
  if (transfer == h273::hlg) return hlg_to_light(signal) / hlg_to_light(hlg_white);
  const std::optional<PowerCurve> curve = power_curve_of(transfer);
  if (!curve) fail(Error::Kind::file, "no profile is made for the transfer function {} of cICP", transfer);
  return signal <= curve->knee ? signal / curve->slope
                               : std::pow((signal + curve->offset) / (1 + curve->offset), curve->exponent);
}

/// PNG ranks cICP over sRGB, and that over gAMA and cHRM.
Description space_of(const ColorChunks& chunks) {
  if (const std::optional<ColorSpace> codes = cicp_of(chunks)) {
    const std::optional<Chromaticities> primaries = chromaticities_of(codes->primaries);
    if (!primaries)
      fail(Error::Kind::file, "no profile is made for the primaries {} of cICP", codes->primaries);
    return {.primaries = *primaries, .transfer = codes->transfer, .is_full_range = chunks.at("cICP")[3] != 0};
  }
  Description space;
  if (chunks.contains("sRGB")) return space;
  if (const std::string_view body = chunk_body(chunks, "gAMA", 4); !is_zeros(body))
    space.gamma = chunk_unit / big_at(body, 0, 4);
  if (const std::string_view body = chunk_body(chunks, "cHRM", 32); !is_zeros(body)) {
    for (std::size_t i = 0; i < space.primaries.size(); ++i)
      space.primaries[i] = big_at(body, 4 * i, 4) / chunk_unit;
  }
  return space;
}

ColorChunks cicp_chunk(const ColorSpace& space) {
  return {{"cICP", {static_cast<char>(space.primaries), static_cast<char>(space.transfer), 0, 1}}};
}

Curve curve_of(const Description& space) {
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

ColorTags color_tags_of(const ColorSpace& space) {
  return {.chunks = space == ColorSpace{} ? ColorChunks{} : cicp_chunk(space)};
}

std::string_view chunk_body(const ColorChunks& chunks, const char* name, std::size_t size) {
  const auto chunk = chunks.find(name);
  return chunk != chunks.end() && chunk->second.size() == size ? std::string_view(chunk->second) : "";
}

std::optional<ColorSpace> cicp_of(const ColorChunks& chunks) {
  const std::string_view body = chunk_body(chunks, "cICP", 4);
  if (body.empty() || body[1] == h273::unspecified) return std::nullopt;
  return ColorSpace{static_cast<std::uint8_t>(body[0]), static_cast<std::uint8_t>(body[1])};
}

ColorChunks chunks_as_shown(ColorSpace space) {
  if (space == ColorSpace{h273::unspecified, h273::unspecified}) return {};
  if (space.primaries == h273::unspecified && space.is_hdr()) space.primaries = h273::bt2020;
  if (space.primaries < 8 || !chromaticities_of(space.primaries)) space.primaries = h273::bt709;
  if (!space.is_hdr() && space.transfer != h273::linear) space.transfer = h273::srgb;
  return cicp_chunk(space);
}

std::optional<Hdr> hdr_of(const ColorTags& tags) {
  const ColorChunks chunks =
      cicp_of(tags.chunks) ? tags.chunks : ColorChunks{{"cICP", icc::cicp_of(tags.icc)}};
  const std::optional<ColorSpace> space = cicp_of(chunks);
  if (!space || !space->is_hdr() || !chromaticities_of(space->primaries)) return std::nullopt;
  Hdr hdr{.space = *space, .is_full_range = chunks.at("cICP")[3] != 0};
  // The brightest pixel, where that is known, and else the display on which it was graded.
  for (const std::string_view peak :
       {bytes_at(chunk_body(chunks, "mDCV", 24), 16, 4), bytes_at(chunk_body(chunks, "cLLI", 8), 0, 4)}) {
    if (!is_zeros(peak) && space->transfer == h273::pq)
      hdr.peak_nits = big_at(peak, 0, 4) / chunk_steps_per_nit;
  }
  return hdr;
}

bool differ_from_srgb(const ColorChunks& chunks) try {
  const Description space = space_of(chunks);
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.001; };
  // A gamma of 2.2 is how writers say sRGB to readers that know no other chunk.
  const bool has_srgb_curve =
      space.gamma != 0 ? std::abs(space.gamma - 2.2) < 0.03 : space.transfer == h273::srgb;
  return !has_srgb_curve || !space.is_full_range ||
         !std::ranges::equal(space.primaries, Description().primaries, is_near);
} catch (const Error&) {
  return true;
}

std::string profile_from(const ColorChunks& chunks, bool is_grey) {
  const Description space = space_of(chunks);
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
  if (!is_grey && cicp_of(chunks)) {
    const std::string tag = std::string("cicp\0\0\0\0", 8).append(chunks.at("cICP"));
    cmsWriteRawTag(profile.get(), static_cast<cmsTagSignature>(big_at(tag, 0, 4)), tag.data(), tag.size());
  }
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile.get(), nullptr, &size);
  std::string bytes(size, '\0');
  if (size == 0 || cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) throw std::bad_alloc();
  return without_date(bytes);
}

}  // namespace pf::io
