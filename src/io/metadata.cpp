// Keeps orientation, colour profiles, EXIF data and resolution true of the pixels that they go with.
#include "io/metadata.hpp"

#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/exif.hpp"
#include "pixfuse/geometry.hpp"

namespace pf::io {
namespace {

/// About what a JPEG holds, and over a hundred times a large RGB profile.
constexpr std::size_t max_icc_bytes = 16'000'000;
/// Every kind of file can count this many.
constexpr double max_dpi = 1e6;

/// "GRAY", "RGB ", "CMYK" and so on. Empty if these bytes are no whole profile.
std::string_view color_space(std::string_view icc) {
  constexpr std::size_t header_bytes = 132;
  const bool is_whole = icc.size() >= header_bytes && icc.substr(36, 4) == "acsp" &&
                        number_at(icc, 0, 4, std::endian::big) <= icc.size();
  return is_whole ? icc.substr(16, 4) : "";
}

/// Empty if it can go with some image that is read or written.
std::string why_unusable(std::string_view icc) {
  const std::string_view space = color_space(icc);
  if (space.empty()) return "it is damaged";
  if (space == "CMYK") return "it is for CMYK, and inks become RGB by a plain formula";
  return space == "GRAY" || space == "RGB " ? "" : "it is for neither grey nor RGB";
}

/// Empty if it is kept.
std::string why_dropped(std::string_view icc, const Codec& codec, const Shape& stored) {
  if (std::string cause = why_unusable(icc); !cause.empty()) return cause;
  if (!codec.holds_icc) return fmt::format("{} holds none", codec.name);
  if (icc.size() > max_icc_bytes) return fmt::format("it has over {} bytes", with_commas(max_icc_bytes));
  const bool is_grey = stored.format.channels() < 3;
  if (is_grey == (color_space(icc) == "GRAY")) return "";
  return is_grey ? "it is for RGB, and the image is grey" : "it is for grey, and the image is RGB";
}

void drop_profile(Metadata& metadata, std::string_view cause, const NoteHandler& note) {
  if (cause.empty()) return;
  note(fmt::format("the colour profile is dropped: {}", cause));
  metadata.icc.clear();
}

void drop_exif(Metadata& metadata, std::string_view cause, const NoteHandler& note) {
  note(fmt::format("the EXIF data are dropped: {}", cause));
  metadata.exif.clear();
}

void strip_prefix(std::string& data) {
  if (data.starts_with(exif::prefix)) data.erase(0, exif::prefix.size());
}

/// Takes from the EXIF data what the file does not say elsewhere.
void heed_exif(Decoded& decoded) {
  Metadata& metadata = decoded.metadata;
  const int orientation = exif::orientation(metadata.exif);
  if (decoded.orientation == 0) decoded.orientation = orientation;
  if (metadata.dpi_x != 0) return;
  const auto [dpi_x, dpi_y] = exif::resolution(metadata.exif);
  metadata.dpi_x = dpi_x;
  metadata.dpi_y = dpi_y;
}

/// Takes an orientation from 2 to 8.
void turn_upright(Decoded& decoded, const Decoding& decoding) {
  static const std::array<Pipeline, 7> turns{flip("horizontal"),
                                             flip("both"),
                                             flip("vertical"),
                                             transpose(),
                                             transpose() | flip("horizontal"),
                                             transpose() | flip("both"),
                                             transpose() | flip("vertical")};
  Metadata& metadata = decoded.metadata;
  Shape shape = decoded.image.shape();
  if (decoded.orientation >= 5) {
    std::swap(shape.width, shape.height);
    std::swap(metadata.dpi_x, metadata.dpi_y);
  }
  Image upright = decoding.allocate(shape);
  turns.at(decoded.orientation - 2).run(decoded.image, upright, {.threads = decoding.threads});
  decoded.image = upright;
  decoded.orientation = 1;
  if (!metadata.exif.empty()) metadata.exif = exif::made_upright(metadata.exif);
}

}  // namespace

void settle_metadata(Decoded& decoded, const Decoding& decoding) {
  const NoteHandler note = [&](const std::string& text) { decoding.note(text); };
  Metadata& metadata = decoded.metadata;
  if (!metadata.icc.empty()) drop_profile(metadata, why_unusable(metadata.icc), note);
  strip_prefix(metadata.exif);
  try {
    if (!metadata.exif.empty()) heed_exif(decoded);
  } catch (const Error& error) {
    drop_exif(metadata, fmt::format("{}, so the picture may not be upright", error.what()), note);
  }
  if (decoding.options.orient && decoded.orientation > 1) turn_upright(decoded, decoding);
}

Metadata metadata_for(const Codec& codec, const Shape& stored, Metadata metadata, const NoteHandler& note) {
  if (!metadata.icc.empty()) drop_profile(metadata, why_dropped(metadata.icc, codec, stored), note);

  const auto is_dpi = [](double dpi) { return dpi > 0 && dpi <= max_dpi; };
  if (!is_dpi(metadata.dpi_x) || !is_dpi(metadata.dpi_y)) metadata.dpi_x = metadata.dpi_y = 0;

  strip_prefix(metadata.exif);
  if (!metadata.exif.empty() && !codec.holds_exif) {
    drop_exif(metadata, fmt::format("{} holds none", codec.name), note);
  }
  try {
    if (!metadata.exif.empty()) {
      metadata.exif =
          exif::for_picture(metadata.exif, stored.width, stored.height, {metadata.dpi_x, metadata.dpi_y});
    }
  } catch (const Error& error) {
    drop_exif(metadata, error.what(), note);
  }
  if (metadata.exif.size() > codec.max_exif_bytes) {
    drop_exif(metadata,
              fmt::format("{} holds at most {} bytes of them", codec.name, with_commas(codec.max_exif_bytes)),
              note);
  }

  if (!codec.holds_resolution) metadata.dpi_x = metadata.dpi_y = 0;
  return metadata;
}

}  // namespace pf::io
