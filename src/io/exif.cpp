// Reads and edits the directories of EXIF data.
#include "io/exif.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "base/fail.hpp"
#include "io/binary.hpp"
#include "io/jpeg_segments.hpp"

namespace pf::io::exif {
namespace {

using namespace std::string_view_literals;

namespace tag {
constexpr std::uint16_t width = 0x100, height = 0x101, orientation = 0x112;
constexpr std::uint16_t x_resolution = 0x11A, y_resolution = 0x11B, resolution_unit = 0x128;
constexpr std::uint16_t photo = 0x8769, gps = 0x8825, interoperability = 0xA005;  // Further directories.
constexpr std::uint16_t pixel_width = 0xA002, pixel_height = 0xA003;
constexpr std::uint16_t xmp = 0x2BC, photoshop = 0x8649;

/// The places of strips, tiles, further images and thumbnails; XMP and Photoshop's data, which hold
/// thumbnails of their own; and where the subject lay.
constexpr auto of_the_old_picture = std::to_array<std::uint16_t>(
    {0x111, 0x117, 0x144, 0x145, 0x14A, 0x201, 0x202, xmp, photoshop, 0x9214, 0xA214});
}  // namespace tag

constexpr std::uint16_t short_type = 3, long_type = 4, rational_type = 5;
constexpr std::array<std::uint64_t, 14> type_bytes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
constexpr std::size_t header_bytes = 8, entry_bytes = 12;
constexpr std::uint32_t inch = 2, centimetre = 3;

struct Entry {
  std::uint16_t tag, type;
  std::size_t at;  ///< Of the entry itself.
  std::size_t value_at, value_bytes;
};

using Directory = std::vector<Entry>;

class Reader {
 public:
  explicit Reader(std::string_view data) : data_(data), order_(order_of(data)) {
    if (data.size() < header_bytes || !(data.starts_with("II*\0"sv) || data.starts_with("MM\0*"sv))) {
      fail(Error::Kind::file, "they have no TIFF header");
    }
  }

  [[nodiscard]] std::size_t first_at() const { return number(4, 4); }

  [[nodiscard]] bool has_directory(std::size_t at) const {
    return at >= header_bytes && holds(at, 2) && holds(at + 2, number(at, 2) * entry_bytes);
  }

  /// Without the entries whose values cannot be found.
  [[nodiscard]] Directory directory(std::size_t at) const {
    if (!has_directory(at)) fail(Error::Kind::file, "their directory lies outside them");
    Directory entries;
    for (std::size_t i = 0; i < number(at, 2); ++i) {
      const std::size_t place = at + 2 + i * entry_bytes;
      const std::uint16_t type = number(place + 2, 2);
      const std::uint64_t bytes = type < type_bytes.size() ? type_bytes[type] * number(place + 4, 4) : 0;
      const std::size_t value_at = bytes <= 4 ? place + 8 : number(place + 8, 4);
      if (bytes == 0 || value_at < header_bytes || !holds(value_at, bytes)) continue;
      entries.push_back({static_cast<std::uint16_t>(number(place, 2)), type, place, value_at, bytes});
    }
    return entries;
  }

  [[nodiscard]] std::optional<Entry> find(std::uint16_t tag) const {
    const Directory entries = directory(first_at());
    const auto entry = std::ranges::find(entries, tag, &Entry::tag);
    return entry == entries.end() ? std::nullopt : std::optional(*entry);
  }

  [[nodiscard]] std::string_view value(const Entry& entry) const {
    return data_.substr(entry.value_at, entry.value_bytes);
  }

  /// The first number of an entry. Every entry has room for one.
  [[nodiscard]] std::uint32_t whole(const Entry& entry) const {
    return number(entry.value_at, std::min<std::size_t>(type_bytes[entry.type], 4));
  }

  /// 0 unless it is a fraction.
  [[nodiscard]] double fraction(const std::optional<Entry>& entry) const {
    const double denominator = entry && entry->type == rational_type ? number(entry->value_at + 4, 4) : 0;
    return denominator == 0 ? 0 : whole(*entry) / denominator;
  }

  [[nodiscard]] std::string bytes(std::uint32_t number, std::size_t size) const {
    return bytes_of(number, size, order_);
  }

  /// An entry that holds one whole number.
  [[nodiscard]] std::string entry_of(std::uint16_t tag, std::uint32_t number) const {
    const bool is_short = number <= UINT16_MAX;
    return bytes(tag, 2) + bytes(is_short ? short_type : long_type, 2) + bytes(1, 4) +
           (is_short ? bytes(number, 2) + bytes(0, 2) : bytes(number, 4));
  }

 private:
  [[nodiscard]] bool holds(std::uint64_t at, std::uint64_t size) const { return at + size <= data_.size(); }
  [[nodiscard]] std::uint32_t number(std::size_t at, std::size_t size) const {
    return number_at(data_, at, size, order_);
  }

  std::string_view data_;
  std::endian order_;
};

/// Whether a JPEG starts at `at`, given that its second and third bytes are there. Some makers overwrite the
/// first. Small negative numbers look like these too, so its first segment has to end where another begins.
bool starts_jpeg(std::string_view value, std::size_t at) {
  constexpr std::string_view first_markers = "\xDB\xC4\xE0\xE1\xFE";
  if (at + 6 > value.size() || first_markers.find(value[at + 3]) == std::string_view::npos) return false;
  const std::string_view next = bytes_at(value, at + 4 + big_at(value, at + 4, 2), 2);
  return (at == 0 && value.front() == '\xFF') || (next.size() == 2 && big_at(next, 0, 2) >= 0xFFC0);
}

/// Blanks each JPEG in a value, such as the preview in a maker's note.
std::string without_jpegs(std::string_view value) {
  std::string kept(value);
  ByteSource source(value);
  for (std::size_t at = 0; at + 1 < value.size(); ++at) {
    if (value.substr(at + 1, 2) != "\xD8\xFF" || !starts_jpeg(value, at)) continue;
    const std::size_t end = jpeg::end_of_picture(source, at);
    std::fill(kept.begin() + at, kept.begin() + end, '\0');
    at = end - 1;
  }
  return kept;
}

/// Copies what still holds onto zeros, so that all else is gone. It stays where it was, since makers' notes
/// point into themselves by offsets from the header.
class Copier {
 public:
  Copier(std::string_view data, int width, int height, Resolution resolution)
      : data_(data), reader_(data), width_(width), height_(height), resolution_(resolution) {}

  std::string copy() {
    place(0, data_.substr(0, header_bytes));
    copy_directory(reader_.first_at());
    // Last, because a resolution may share its bytes with the other one.
    for (const auto& [at, dpi] : fractions_) {
      out_.resize(out_.size() + out_.size() % 2);
      place(at, reader_.bytes(out_.size(), 4));
      out_ += reader_.bytes(std::lround(dpi * 1000), 4) + reader_.bytes(1000, 4);
    }
    return out_;
  }

 private:
  void copy_directory(std::size_t at) {
    std::string entries;
    for (const Entry& entry : reader_.directory(at)) {
      entries += copy_entry(entry, at + 2 + entries.size());
    }
    // The offset of the next directory, which is the thumbnail's, becomes 0.
    place(at, reader_.bytes(entries.size() / entry_bytes, 2) + entries + reader_.bytes(0, 4));
  }

  /// Places the entry's value, and gives its new bytes, or none to leave it out.
  std::string copy_entry(const Entry& entry, std::size_t new_at) {
    std::string same(data_.substr(entry.at, entry_bytes));
    const bool has_dpi = resolution_.dpi_x > 0 && resolution_.dpi_y > 0;
    switch (entry.tag) {
      case tag::width:
      case tag::pixel_width: return reader_.entry_of(entry.tag, width_);
      case tag::height:
      case tag::pixel_height: return reader_.entry_of(entry.tag, height_);
      case tag::resolution_unit: return has_dpi ? reader_.entry_of(entry.tag, inch) : "";
      case tag::x_resolution:
      case tag::y_resolution:
        if (!has_dpi) return "";
        fractions_.emplace_back(new_at + 8,
                                entry.tag == tag::x_resolution ? resolution_.dpi_x : resolution_.dpi_y);
        return reader_.bytes(entry.tag, 2) + reader_.bytes(rational_type, 2) + reader_.bytes(1, 4) +
               reader_.bytes(0, 4);
      case tag::photo:
      case tag::gps:
      case tag::interoperability:
        if (entry.value_bytes != 4 || !reader_.has_directory(reader_.whole(entry))) return "";
        if (std::ranges::count(visited_, entry.tag) != 0) return "";
        visited_.push_back(entry.tag);
        copy_directory(reader_.whole(entry));
        return same;
      default: break;
    }

    copied_ += entry.value_bytes;
    if (copied_ > 4 * data_.size()) fail(Error::Kind::file, "their fields overlap");
    const std::string_view value = reader_.value(entry);
    if (std::ranges::count(tag::of_the_old_picture, entry.tag) != 0) return "";
    if (value.size() <= 4) return same;
    const std::string kept = without_jpegs(value);
    if (kept != value && is_zeros(kept)) return "";
    place(entry.value_at, kept);
    return same;
  }

  void place(std::size_t at, std::string_view bytes) {
    out_.resize(std::max(out_.size(), at + bytes.size()));
    out_.replace(at, bytes.size(), bytes);
  }

  std::string_view data_;
  Reader reader_;
  int width_, height_;
  Resolution resolution_;

  std::string out_;
  std::vector<std::uint16_t> visited_;
  std::vector<std::pair<std::size_t, double>> fractions_;  ///< Where an offset is due, and to what.
  std::uint64_t copied_ = 0;                               ///< Bytes of values, which bound the time.
};

}  // namespace

int orientation(std::string_view data) {
  const Reader reader(data);
  const std::optional<Entry> entry = reader.find(tag::orientation);
  const std::uint32_t value = entry ? reader.whole(*entry) : 1;
  if (value > 8) fail(Error::Kind::file, "their orientation is {}, not 1 to 8", value);
  return std::max<int>(value, 1);  // Phones write 0 for unknown.
}

Resolution resolution(std::string_view data) {
  const Reader reader(data);
  const std::optional<Entry> unit_entry = reader.find(tag::resolution_unit);
  const std::uint32_t unit = unit_entry ? reader.whole(*unit_entry) : inch;
  const double per_inch = unit == inch ? 1 : unit == centimetre ? 2.54 : 0;
  return {per_inch * reader.fraction(reader.find(tag::x_resolution)),
          per_inch * reader.fraction(reader.find(tag::y_resolution))};
}

std::string_view field(std::string_view data, std::uint16_t tag) {
  const Reader reader(data);
  const std::optional<Entry> entry = reader.find(tag);
  return entry ? reader.value(*entry) : "";
}

std::string made_upright(std::string_view data) {
  const Reader reader(data);
  std::string upright(data);
  for (const Entry& entry : reader.directory(reader.first_at())) {
    if (entry.tag == tag::orientation) upright.replace(entry.at, entry_bytes, reader.entry_of(entry.tag, 1));
  }
  return upright;
}

std::string of_orientation(int orientation) {
  constexpr std::string_view header = "II*\0\x08\0\0\0"sv;
  const Reader reader(header);
  return std::string(header) + reader.bytes(1, 2) + reader.entry_of(tag::orientation, orientation) +
         reader.bytes(0, 4);
}

bool holds_other_metadata(std::string_view data) {
  return !field(data, tag::xmp).empty() || !field(data, tag::photoshop).empty();
}

std::string for_picture(std::string_view data, int width, int height, Resolution resolution) {
  return Copier(data, width, height, resolution).copy();
}

}  // namespace pf::io::exif
