// Walks the segments of a JPEG. libjpeg can save them, but in a time that grows with their number squared.
#include "io/jpeg_segments.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/fail.hpp"
#include "io/binary.hpp"
#include "io/exif.hpp"

namespace pf::io {
namespace {

using namespace std::string_view_literals;

constexpr int end_of_image = 0xD9, start_of_scan = 0xDA, app1 = 0xE1, app2 = 0xE2, jpeg_ls = 0xF7;
constexpr std::string_view icc_prefix = "ICC_PROFILE\0"sv, index_prefix = "MPF\0"sv;

struct Segment {
  int marker;
  std::string_view body{};
};

int big_at(std::string_view bytes, std::size_t at, std::size_t size) {
  return number_at(bytes, at, size, std::endian::big);
}

/// Passes over coded data, and markers without a body other than the last. Nothing if the bytes run out.
std::optional<Segment> take_segment(std::string_view& rest) {
  for (std::size_t at = rest.find('\xFF'); at < rest.size() - 1 && !rest.empty();
       at = rest.find('\xFF', at + 1)) {
    const int marker = big_at(rest, at + 1, 1);
    if (marker == end_of_image) return Segment{marker};
    if (marker <= 1 || marker == 0xFF || (marker >= 0xD0 && marker < end_of_image)) continue;
    if (rest.size() < at + 4) break;
    const std::size_t length = std::max(big_at(rest, at + 2, 2), 2);
    if (rest.size() < at + 2 + length) break;
    const Segment segment{marker, rest.substr(at + 4, length - 2)};
    rest.remove_prefix(at + 2 + length);
    return segment;
  }
  return std::nullopt;
}

bool starts_frame(int marker) {
  return marker == jpeg_ls || (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC);
}

bool tells_of_gain_map(std::string_view body) {
  return std::ranges::any_of(std::array{"hdrgm:", "HDRGainMap", "urn:iso:std:iso:ts:21496"},
                             [&](const char* name) { return body.find(name) != std::string_view::npos; });
}

/// A profile comes in up to 255 numbered pieces, in any order.
class IccPieces {
 public:
  void add(std::string_view piece) {
    if (piece.size() < 2) return;
    pieces_.at(big_at(piece, 0, 1)) = piece.substr(2);
    count_ = big_at(piece, 1, 1);
  }

  void join_into(JpegHeader& header) const {
    for (int i = 1; i <= count_; ++i) {
      header.icc += pieces_.at(i);
      if (pieces_.at(i).empty()) header.is_icc_whole = false;
    }
    if (!header.is_icc_whole) header.icc.clear();
  }

 private:
  std::array<std::string_view, 256> pieces_{};
  int count_ = 0;
};

/// For a further picture whose type is not given.
bool is_like(const JpegHeader& first, std::string_view picture) {
  constexpr std::size_t longest_header = 1 << 17;
  const JpegHeader other = read_jpeg_header(picture.substr(0, longest_header));
  return !other.is_gain_map && other.width == first.width && other.height == first.height &&
         other.components == first.components;
}

}  // namespace

JpegHeader read_jpeg_header(std::string_view bytes) {
  JpegHeader header;
  IccPieces icc;
  while (const std::optional<Segment> segment = take_segment(bytes)) {
    const auto [marker, body] = *segment;
    if (marker == start_of_scan || marker == end_of_image) break;
    if (starts_frame(marker) && header.process == 0 && body.size() >= 6) {
      header.process = marker;
      header.precision = big_at(body, 0, 1);
      header.height = big_at(body, 1, 2);
      header.width = big_at(body, 3, 2);
      header.components = big_at(body, 5, 1);
    } else if (marker == app1 && body.starts_with(exif::prefix.substr(0, 5))) {
      if (header.exif.empty()) header.exif = bytes_at(body, exif::prefix.size());
    } else if (marker == app2 && body.starts_with(icc_prefix)) {
      icc.add(body.substr(icc_prefix.size()));
    } else if (marker == app2 && body.starts_with(index_prefix)) {
      header.picture_index = body.substr(index_prefix.size());
    } else if ((marker == app1 || marker == app2) && tells_of_gain_map(body)) {
      header.is_gain_map = true;
    }
  }
  icc.join_into(header);
  header.scans = bytes;
  return header;
}

std::uint64_t count_scans(const JpegHeader& header) {
  std::string_view rest = header.scans;
  std::uint64_t scans = 1;
  while (const std::optional<Segment> segment = take_segment(rest)) {
    if (segment->marker == end_of_image) return scans;
    if (segment->marker == start_of_scan) ++scans;
  }
  fail(Error::Kind::file, "the file is cut short");
}

std::uint64_t count_frames(const JpegHeader& header, std::string_view bytes) {
  constexpr std::uint16_t entries_tag = 0xB002;
  constexpr std::size_t entry_bytes = 16;
  constexpr std::uint32_t untyped = 0, multi_frame = 2, primary = 3;

  const std::string_view index = header.picture_index;
  if (index.empty()) return 1;
  std::string_view entries;
  try {
    entries = exif::field(index, entries_tag);
  } catch (const Error&) {
    return 1;  // An index that cannot be read lists nothing.
  }
  const std::endian order = order_of(index);
  std::uint64_t frames = 1;
  for (std::size_t at = entry_bytes; at + entry_bytes <= entries.size(); at += entry_bytes) {
    const std::uint32_t type = number_at(entries, at, 4, order) >> 16U & 0xFFU;
    // Editors leave the index in a file from which they took the further pictures.
    const std::string_view picture =
        bytes_at(bytes, index.data() - bytes.data() + number_at(entries, at + 8, 4, order));
    if (!picture.starts_with("\xFF\xD8")) continue;
    if (type == multi_frame || type == primary || (type == untyped && is_like(header, picture))) ++frames;
  }
  return frames;
}

}  // namespace pf::io
