// Keeps orientation, colours, resolution and EXIF, XMP and IPTC data true of the pixels that they go with.
#include "io/metadata.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/color_conversion.hpp"
#include "io/exif.hpp"
#include "io/geotiff.hpp"
#include "io/icc.hpp"
#include "io/palette.hpp"
#include "io/photoshop.hpp"
#include "io/xmp.hpp"
#include "pixfuse/geometry.hpp"

namespace pf::io {
namespace {

/// About what a JPEG holds, and over a hundred times a large RGB profile.
constexpr std::size_t max_icc_bytes = 16'000'000;
/// Every kind of file can count this many.
constexpr double max_dpi = 1e6;

/// Empty if it can go with some image that is read or written.
std::string why_unusable(std::string_view icc) {
  const std::string_view space = icc::color_space(icc);
  if (space.empty()) return "it is damaged";
  if (space == "CMYK") return "it is for CMYK, and here inks become RGB by a plain formula";
  return space == "GRAY" || space == "RGB " ? "" : "it is for neither grey nor RGB";
}

/// Empty if it is kept.
std::string why_dropped(std::string_view icc, const Codec& codec, const Shape& stored, bool is_grey) {
  if (std::string cause = why_unusable(icc); !cause.empty()) return cause;
  if (!codec.holds_icc) return fmt::format("{} holds none", codec.name);
  if (icc.size() > max_icc_bytes) return fmt::format("it has over {} bytes", with_commas(max_icc_bytes));
  if (stored.format.channel_count != 0) return "the image has no colours";
  if (is_grey == (icc::color_space(icc) == "GRAY")) return "";
  return is_grey ? "it is for RGB, and the image is grey" : "it is for grey, and the image is RGB";
}

void drop_profile(Metadata& metadata, std::string_view cause, const NoteHandler& note) {
  if (cause.empty()) return;
  note(fmt::format("the colour profile is dropped: {}", cause));
  metadata.icc.clear();
}

/// For a file that cannot hold the chunks. A profile that came with them is already meant to stand in for
/// them.
void replace_color_chunks(Metadata& metadata, const Codec& codec, bool is_grey, const NoteHandler& note) {
  const ColorChunks chunks = std::exchange(metadata.color_chunks, {});
  if (const auto space = cicp_of(chunks);
      codec.holds_cicp && space && chunks.at("cICP")[3] != 0 && (space->is_hdr() || metadata.icc.empty())) {
    metadata.color_chunks = color_tags_of(*space).chunks;
    return;
  }
  if (!metadata.icc.empty() || !differ_from_srgb(chunks)) return;
  try {
    if (!codec.holds_icc) fail(Error::Kind::file, "{} holds none", codec.name);
    metadata.icc = profile_from(chunks, is_grey);
  } catch (const Error& error) {
    note(fmt::format("the colour tags are dropped: {}", error.what()));
  }
}

/// Makes them the image if its profile is theirs. No image has room for an alpha beside them, so then they
/// are converted at once.
bool take_inks(Decoded& decoded, const Decoding& decoding) try {
  Image inks = std::exchange(decoded.inks, {});
  if (inks.data() == nullptr || !icc::is_for_inks(decoded.metadata.icc)) return false;
  const auto to_srgb = color_conversion(color_tags_of(decoded.metadata), {}, inks.format());
  if (has_alpha(decoded.image.format())) {
    (*to_srgb | Pipeline::parse("input plain; map(vec4(p, plain.a))"))
        .run(inks, decoded.image, {.threads = decoding.threads, .inputs = {{"plain", decoded.image}}});
    decoded.metadata.icc.clear();
  } else {
    decoded.image = std::move(inks);
  }
  return true;
} catch (const Error&) {
  return false;  // Its profile is damaged, and is dropped with a note.
}

void strip_prefix(std::string& data) {
  if (data.starts_with(exif::prefix)) data.erase(0, exif::prefix.size());
}

/// Takes from the EXIF data what the file does not say elsewhere.
void heed_exif(Decoded& decoded) {
  Metadata& metadata = decoded.metadata;
  const int orientation = exif::orientation(metadata.exif);
  if (decoded.orientation == 0) decoded.orientation = orientation;
  if (exif::holds_other_metadata(metadata.exif))
    decoded.unread.add("the XMP or Photoshop data within its EXIF data");
  if (metadata.dpi_x != 0) return;
  const auto [dpi_x, dpi_y] = exif::resolution(metadata.exif);
  metadata.dpi_x = dpi_x;
  metadata.dpi_y = dpi_y;
}

void turn_upright(Decoded& decoded, const Decoding& decoding) {
  Metadata& metadata = decoded.metadata;
  Shape shape = decoded.image.shape();
  if (decoded.orientation >= 5) {
    std::swap(shape.width, shape.height);
    std::swap(metadata.dpi_x, metadata.dpi_y);
  }
  Image upright = decoding.allocate(shape);
  if (!decoded.is_deferred)
    turn_for(decoded.orientation).run(decoded.image, upright, {.threads = decoding.threads});
  decoded.image = upright;
  decoded.orientation = 1;
  if (!metadata.exif.empty()) metadata.exif = exif::made_upright(metadata.exif);
  metadata.xmp = xmp_made_upright(metadata.xmp);
}

}  // namespace

std::string xmp_made_upright(const std::string& packet) try {
  return xmp::made_upright(packet);
} catch (const Error&) {
  return packet;
}

const Pipeline& turn_for(int orientation) {
  const ForkGuard fork_guard;
  static const std::array<Pipeline, 7> turns{flip("horizontal"),
                                             flip("both"),
                                             flip("vertical"),
                                             transpose(),
                                             transpose() | flip("horizontal"),
                                             transpose() | flip("both"),
                                             transpose() | flip("vertical")};
  return turns.at(orientation - 2);
}

void drop_geo(Metadata& metadata, std::string_view cause, const NoteHandler& note, Losses* losses) {
  if (std::exchange(metadata.geo, {}).empty()) return;
  losses != nullptr ? losses->add(fmt::format("its georeferencing ({})", cause))
                    : note(fmt::format("the georeferencing is dropped: {}", cause));
}

void settle_metadata(Decoded& decoded, const Decoding& decoding) {
  const NoteHandler note = [&](const std::string& text) { decoding.note(text); };
  Metadata& metadata = decoded.metadata;
  if (!take_inks(decoded, decoding) && !metadata.icc.empty()) {
    drop_profile(metadata, why_unusable(metadata.icc), note);
    if (metadata.icc.empty()) decoded.unread.add("its colour profile");
  }
  strip_prefix(metadata.exif);
  try {
    if (!metadata.exif.empty()) heed_exif(decoded);
  } catch (const Error& error) {
    note(fmt::format("the EXIF data are dropped: {}, so the picture may not be upright", error.what()));
    decoded.unread.add("damaged EXIF data");
    metadata.exif.clear();
  }
  if (!decoding.options.orient || decoded.orientation <= 1) return;
  if (!metadata.geo.empty()) decoded.unread.add("its georeferencing");
  drop_geo(metadata, "the picture is turned upright", note, nullptr);
  turn_upright(decoded, decoding);
}

bool holds_colors(const Codec& codec, const Shape& stored, const ColorTags& tags, bool has_palette) {
  if (is_array(&codec) || tags == ColorTags{}) return true;
  const bool holds_codes = codec.holds_color_chunks || codec.holds_cicp;
  if (const std::optional<Hdr> hdr = hdr_of(tags))
    return codec.holds_color_chunks || (holds_codes && hdr->is_full_range);
  if (tags.icc.empty()) return holds_codes || codec.holds_icc;
  return why_dropped(tags.icc, codec, stored, stored.format.channels() < 3 && !has_palette).empty();
}

Metadata metadata_for(const Codec& codec, const Shape& stored, Metadata metadata, const NoteHandler& note,
                      Losses* losses) {
  for (const auto& [name, body] : metadata.color_chunks) {
    if (std::ranges::count(color_chunk_names, name) == 0)
      fail(Error::Kind::file, "'{}' is no colour chunk; use {}", name,
           one_of({color_chunk_names.begin(), color_chunk_names.end()}));
  }
  if (!can_index(stored.format) || !holds_palette(codec, has_alpha(metadata.palette)))
    metadata.palette.clear();
  const bool is_grey = stored.format.channels() < 3 && metadata.palette.empty();
  if (const std::optional<Hdr> hdr = hdr_of(color_tags_of(metadata)); hdr && !cicp_of(metadata.color_chunks))
    metadata.color_chunks["cICP"] = icc::cicp_of(metadata.icc);
  if (!metadata.icc.empty()) drop_profile(metadata, why_dropped(metadata.icc, codec, stored, is_grey), note);
  if (!codec.holds_color_chunks) replace_color_chunks(metadata, codec, is_grey, note);

  geo::check(metadata.geo);
  if (!codec.holds_geo) drop_geo(metadata, fmt::format("{} holds none", codec.name), note, losses);
  if (!geo::has_size(metadata.geo, stored.width, stored.height))
    drop_geo(metadata, "it is for an image of another size", note, losses);

  const auto is_dpi = [](double dpi) { return dpi > 0 && dpi <= max_dpi; };
  if (!is_dpi(metadata.dpi_x) || !is_dpi(metadata.dpi_y)) metadata.dpi_x = metadata.dpi_y = 0;

  const auto rewrite = [&](std::string& data, std::string_view name, std::size_t max_bytes,
                           const auto& rewritten) {
    if (data.empty()) return;
    try {
      if (max_bytes == 0) fail(Error::Kind::file, "{} holds none", codec.name);
      data = rewritten(data);
      if (data.size() > max_bytes)
        fail(Error::Kind::file, "{} holds at most {} bytes of them", codec.name, with_commas(max_bytes));
    } catch (const Error& error) {
      losses != nullptr ? losses->add(fmt::format("its {} data ({})", name, error.what()))
                        : note(fmt::format("the {} data are dropped: {}", name, error.what()));
      data.clear();
    }
  };
  const exif::Resolution resolution{metadata.dpi_x, metadata.dpi_y};
  strip_prefix(metadata.exif);
  rewrite(metadata.exif, "EXIF", codec.max_exif_bytes, [&](std::string_view data) {
    return exif::for_picture(data, stored.width, stored.height, resolution);
  });
  rewrite(metadata.xmp, "XMP", codec.max_xmp_bytes, [&](std::string_view data) {
    return xmp::for_picture(data, stored.width, stored.height, resolution);
  });
  rewrite(metadata.iptc, "IPTC", codec.max_iptc_bytes, photoshop::iptc_without_preview);

  if (!codec.holds_resolution) metadata.dpi_x = metadata.dpi_y = 0;
  return metadata;
}

}  // namespace pf::io
