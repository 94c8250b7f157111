// Walks the segments of a JPEG, and tells its attachments from the next picture of a stream.
#include "io/jpeg_segments.hpp"

#include <algorithm>

#include "io/exif.hpp"

namespace pf::io::jpeg {
namespace {

using Kind = Attachment::Kind;

bool starts_frame(int code) {
  return code == marker::jpeg_ls || (code >> 4 == 0xC && code != 0xC4 && code != 0xC8 && code != 0xCC);
}

bool mentions(std::string_view body, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return body.find(name) != body.npos; });
}

/// Empty if the data are damaged.
std::string_view field_of(std::string_view data, std::uint16_t tag) try {
  return exif::field(data, tag);
} catch (const Error&) {
  return "";
}

/// Offsets count from the index's TIFF header, which lies at `index_at`.
std::vector<Header::Listed> read_index(std::string_view index, std::size_t index_at) {
  constexpr std::uint16_t entries_tag = 0xB002;
  constexpr std::size_t entry_bytes = 16;
  const std::string_view entries = field_of(index, entries_tag);
  std::vector<Header::Listed> listed;
  for (std::size_t at = entry_bytes; at + entry_bytes <= entries.size(); at += entry_bytes) {
    listed.push_back({index_at + number_at(entries, at + 8, 4, order_of(index)),
                      static_cast<int>(number_at(entries, at, 4, order_of(index)) >> 16U & 0xFFU)});
  }
  std::ranges::sort(listed, {}, &Header::Listed::at);
  return listed;
}

void read_application(const Segment& segment, Header& header) {
  constexpr std::uint16_t make_tag = 0x10F;
  const auto& [code, at, body] = segment;
  header.has_metadata = true;
  if (const std::string_view data = exif_in(segment); !data.empty()) {
    header.has_exif = true;
    header.is_from_camera |= !field_of(data, make_tag).empty();
  } else if (code == marker::app2 && body.starts_with(index_prefix)) {
    header.listed = read_index(body.substr(index_prefix.size()), at + index_prefix.size());
  } else if (code == marker::app1 || code == marker::app2) {
    header.tells_of_gain_map |= mentions(body, {"hdrgm:", "HDRGainMap", "urn:iso:std:iso:ts:21496"});
    header.tells_of_attachments |= header.tells_of_gain_map || mentions(body, {"ns.google.com/photos/"});
  }
}

/// Of the picture that starts at `at`, behind `first`. Nothing if it is a file of its own.
std::optional<Kind> kind_of(const Header& first, const Header& other, std::size_t at) {
  enum Type { untyped, large_thumbnail, multi_frame, primary };
  const auto listed = std::ranges::lower_bound(first.listed, at, {}, &Header::Listed::at);
  // Editors leave the index in files from which they took the further pictures, and such files may follow
  // each other.
  if (listed != first.listed.end() && listed->at == at && other.listed.empty()) {
    if (listed->type == large_thumbnail) return Kind::preview;
    if (other.tells_of_gain_map) return Kind::gain_map;
    const bool is_like =
        other.width == first.width && other.height == first.height && other.components == first.components;
    const bool is_frame =
        listed->type == multi_frame || listed->type == primary || (listed->type == untyped && is_like);
    return is_frame ? Kind::frame : Kind::other_picture;
  }
  if (first.tells_of_attachments && first.has_exif && !other.has_exif)
    return other.tells_of_gain_map ? Kind::gain_map : Kind::other_picture;
  // Older cameras append a bare preview, which only their maker's note points to.
  if (first.is_from_camera && !other.has_metadata && other.width < first.width) return Kind::preview;
  return std::nullopt;
}

/// Where the MP4 boxes from `at` end.
std::size_t end_of_video(ByteSource& source, std::size_t at) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  while (true) {
    const std::string_view box = source.at(at, 8);
    if (box.size() < 8 || !std::ranges::all_of(box.substr(4), is_letter)) return at;
    std::uint64_t size = big_at(box, 0, 4);
    if (size == 1 && source.has(at + 16)) size = big_at(source.bytes(), at + 12, 4);  // Of 64 bits.
    if (size < 8 || !source.has(at + size)) return at;
    at += size;
  }
}

/// Adds the attachment that follows `layout.bytes`, if there is one.
bool add_attachment(ByteSource& source, const Header& first, Layout& layout) {
  const auto add = [&](Kind kind, std::size_t end) {
    layout.attachments.push_back({kind, end - layout.bytes});
    layout.bytes = end;
    return true;
  };
  std::size_t at = layout.bytes;
  if (source.at(at + 4, 4) == "ftyp") {
    const std::size_t end = end_of_video(source, at);
    return end > at && add(Kind::video, end);
  }
  while (const std::size_t padding = padding_at(source, at)) at += padding;
  if (source.at(at, magic.size()) != magic) {
    const auto listed = std::ranges::upper_bound(first.listed, at, {}, &Header::Listed::at);
    return listed != first.listed.end() && source.at(listed->at, magic.size()) == magic &&
           add(Kind::unknown, listed->at);
  }
  const std::optional<Kind> kind = kind_of(first, read_header(source, at), at);
  return kind && add(*kind, end_of_picture(source, at));
}

}  // namespace

std::string_view exif_in(const Segment& segment) {
  const bool is_exif = segment.marker == marker::app1 && segment.body.starts_with(exif::prefix.substr(0, 5));
  return is_exif ? bytes_at(segment.body, exif::prefix.size()) : "";
}

std::optional<Segment> Segments::next() {
  while (true) {
    at_ = std::min(source_.bytes().find('\xFF', at_), source_.bytes().size());
    if (!source_.has(at_ + 2)) break;
    if (source_.bytes()[at_] != '\xFF') continue;
    const int code = static_cast<int>(big_at(source_.bytes(), at_ + 1, 1));
    if (code == marker::start_of_image) return std::nullopt;
    if (code == marker::end_of_image) {
      at_ += 2;
      return std::nullopt;
    }
    if (code <= 1 || code == 0xFF || (code >= marker::first_restart && code < marker::start_of_image)) {
      ++at_;
      continue;
    }
    if (!source_.has(at_ + 4)) break;
    const std::size_t body_at = at_ + 4, size = std::max(big_at(source_.bytes(), at_ + 2, 2), 2U) - 2;
    if (!source_.has(body_at + size)) break;
    at_ = body_at + size;
    return Segment{code, body_at, source_.bytes().substr(body_at, size)};
  }
  at_ = source_.bytes().size();
  return std::nullopt;
}

std::size_t end_of_picture(ByteSource& source, std::size_t start) {
  Segments segments(source, start);
  while (segments.next()) {
  }
  return segments.end();
}

Header read_header(ByteSource& source, std::size_t start) {
  Header header;
  Segments segments(source, start);
  while (const std::optional<Segment> segment = segments.next()) {
    const auto& [code, at, body] = *segment;
    if (code == marker::start_of_scan) break;
    if (starts_frame(code) && header.process == 0 && body.size() >= 6) {
      header.process = code;
      header.precision = big_at(body, 0, 1);
      header.height = big_at(body, 1, 2);
      header.width = big_at(body, 3, 2);
      header.components = big_at(body, 5, 1);
    } else if (code >= marker::app0) {
      read_application(*segment, header);
    }
  }
  return header;
}

Layout read_layout(ByteSource& source) {
  Layout layout;
  Segments segments(source);
  while (const std::optional<Segment> segment = segments.next()) {
    layout.ends_with_scan = segment->marker == marker::start_of_scan;
    if (layout.ends_with_scan) ++layout.scans;
  }
  layout.picture_bytes = layout.bytes = segments.end();

  const Header header = read_header(source);
  if (header.is_from_camera || header.tells_of_attachments || !header.listed.empty()) {
    while (add_attachment(source, header, layout)) {
    }
  }
  return layout;
}

}  // namespace pf::io::jpeg
