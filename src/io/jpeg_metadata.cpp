// Sorts each segment: it is metadata, or a preview, or about the old encoding, or else not read.
#include "io/jpeg_metadata.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "io/exif.hpp"
#include "io/photoshop.hpp"
#include "io/xmp.hpp"

namespace pf::io::jpeg {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view icc_prefix = "ICC_PROFILE\0"sv, photoshop_prefix = "Photoshop 3.0\0"sv;

/// A profile comes in up to 255 numbered pieces, in any order.
class IccPieces {
 public:
  void add(std::string_view piece) {
    if (piece.size() < 2) return;
    pieces_.at(big_at(piece, 0, 1)) = piece.substr(2);
    count_ = big_at(piece, 1, 1);
  }

  /// Nothing if a piece is missing.
  [[nodiscard]] std::optional<std::string> joined() const {
    std::string icc;
    for (std::size_t i = 1; i <= count_; ++i) {
      if (pieces_.at(i).empty()) return std::nullopt;
      icc += pieces_.at(i);
    }
    return icc;
  }

 private:
  std::array<std::string_view, 256> pieces_{};
  std::size_t count_ = 0;
};

/// Whether a segment holds only a thumbnail, padding, or word of how the file was coded or of what is
/// attached.
bool is_of_the_old_file(int code, std::string_view body) {
  // Photoshop's Save for Web writes the quality, and after that any comment.
  constexpr std::size_t ducky_quality_bytes = 15;
  const auto is = [&](int wanted, std::string_view prefix) {
    return code == wanted && body.starts_with(prefix);
  };
  return is(marker::app0, "JFIF") || is(marker::app0, "JFXX") || is(marker::app0, "AVI1") ||
         is(marker::app2, index_prefix) || is(marker::app2, "urn:iso:std:iso:ts:21496") ||
         (is(marker::app12, "Ducky") && body.size() <= ducky_quality_bytes) ||
         is(marker::app13, "Adobe_CM") || is(marker::app14, "Adobe") || is_zeros(body);
}

void list_attachments(const Layout& layout, Decoded& decoded) {
  using enum Attachment::Kind;
  for (const auto& [kind, bytes] : layout.attachments) {
    if (kind == frame) ++decoded.further_pictures;
    if (kind == gain_map) decoded.unread.add("a gain map");
    if (kind == other_picture) decoded.unread.add("an attached picture");
    if (kind == video) decoded.unread.add(fmt::format("a video of {} bytes", with_commas(bytes)));
    if (kind == unknown) decoded.unread.add(counted(bytes, "byte") + " between its pictures");
  }
}

}  // namespace

void read_metadata(std::string_view file, const Layout& layout, Decoded& decoded, const Decoding& decoding) {
  Metadata& metadata = decoded.metadata;
  const auto take_once = [&](std::string& field, std::string_view bytes, std::string_view name) {
    if (field.empty()) field = bytes;
    if (field != bytes) decoded.unread.add(fmt::format("a second {} segment", name));
  };
  IccPieces icc;
  std::string resources;
  ByteSource source(file);
  Segments segments(source);
  while (const std::optional<Segment> segment = segments.next()) {
    const auto& [code, at, body] = *segment;
    if (code == marker::comment) {
      decoded.extras.comments.emplace_back(body);
    } else if (const std::string_view data = exif_in(*segment); !data.empty()) {
      take_once(metadata.exif, data, "EXIF");
    } else if (code == marker::app1 && body.starts_with(xmp::prefix)) {
      take_once(metadata.xmp, body.substr(xmp::prefix.size()), "XMP");
    } else if (code == marker::app1 && body.starts_with("http://ns.adobe.com/xmp/extension/")) {
      decoded.unread.add("extended XMP data");
    } else if (code == marker::app2 && body.starts_with(icc_prefix)) {
      icc.add(body.substr(icc_prefix.size()));
    } else if (code == marker::app13 && body.starts_with(photoshop_prefix)) {
      resources += body.substr(photoshop_prefix.size());
    } else if (code >= marker::app0 && code <= marker::app15 && !is_of_the_old_file(code, body)) {
      decoded.unread.add(fmt::format("an APP{} segment", code - marker::app0));
    }
  }
  photoshop::read_resources(resources, decoded);
  list_attachments(layout, decoded);
  if (const std::optional<std::string> profile = icc.joined()) {
    metadata.icc = *profile;
  } else {
    decoding.note("the colour profile is dropped: a piece of it is missing");
    decoded.unread.add("a damaged colour profile");
  }
}

std::vector<NewSegment> segments_for(const Encoding& encoding) {
  const Metadata& metadata = encoding.metadata;
  std::vector<NewSegment> segments;
  if (!metadata.exif.empty()) segments.push_back({marker::app1, std::string(exif::prefix) + metadata.exif});
  if (!metadata.xmp.empty()) segments.push_back({marker::app1, std::string(xmp::prefix) + metadata.xmp});
  const std::string resources = photoshop::resources_of(encoding);
  constexpr std::size_t piece_bytes = max_segment_bytes - photoshop_prefix.size();
  for (std::size_t at = 0; at < resources.size(); at += piece_bytes)
    segments.push_back({marker::app13, std::string(photoshop_prefix) + resources.substr(at, piece_bytes)});
  for (const std::string& comment : encoding.extras.comments) segments.push_back({marker::comment, comment});
  return segments;
}

}  // namespace pf::io::jpeg
