// Lifts EXIF data out of a TIFF file, and sets them into a new one.
#include "io/tiff_exif.hpp"

#include <algorithm>
#include <vector>

#include "io/binary.hpp"
#include "io/exif.hpp"

namespace pf::io::tiff {
namespace {

/// What a page's own directory says of the photograph, and not of how it is stored.
constexpr auto text_tags =
    std::to_array<std::uint16_t>({TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_SOFTWARE,
                                  TIFFTAG_DATETIME, TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT});
constexpr auto directory_tags =
    std::to_array<std::uint16_t>({TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD, TIFFTAG_INTEROPERABILITYIFD});
constexpr std::size_t header_bytes = 8, entry_bytes = 12;

/// tifffile, ImageJ and OME keep the array's shape in the description, and would apply it to another image.
bool describes_layout(std::string_view text) {
  return text.starts_with("{\"") || text.starts_with("ImageJ=") || text.starts_with("<?xml");
}

/// Packs directories and their values, which lie anywhere in the file, behind a header of their own.
class Lifter {
 public:
  /// Editors often keep the offset of a directory that they did not copy, and it then points into pixels.
  struct Damaged {};

  explicit Lifter(std::string_view file) : file_(file), order_(order_of(file)) {}

  std::string lift(std::size_t page_at) {
    out_ = std::string(file_.substr(0, 4)) + bytes_of(header_bytes, 4, order_);
    const std::vector<Field> fields = fields_at(page_at, true);
    if (fields.empty()) return "";
    append_directory(fields);
    return out_;
  }

 private:
  struct Field {
    std::uint16_t tag;
    std::string_view entry, value;
  };

  [[nodiscard]] std::string_view piece(std::uint64_t at, std::uint64_t size) const {
    if (at + size > file_.size()) fail_cut_short();
    return file_.substr(at, size);
  }

  [[nodiscard]] std::vector<Field> fields_at(std::size_t at, bool of_page) const {
    std::vector<Field> fields;
    const std::size_t count = number_at(piece(at, 2), 0, 2, order_);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view entry = piece(at + 2 + i * entry_bytes, entry_bytes);
      const std::uint16_t tag = number_at(entry, 0, 2, order_), type = number_at(entry, 2, 2, order_);
      const bool is_among = std::ranges::count(text_tags, tag) + std::ranges::count(directory_tags, tag) != 0;
      if (of_page && !is_among && tag != TIFFTAG_ORIENTATION) continue;
      if (type < TIFF_BYTE || type > TIFF_IFD) throw Damaged();
      const std::uint64_t size =
          std::uint64_t{number_at(entry, 4, 4, order_)} * TIFFDataWidth(static_cast<TIFFDataType>(type));
      const std::string_view value =
          size <= 4 ? entry.substr(8, size) : piece(number_at(entry, 8, 4, order_), size);
      if (tag != TIFFTAG_IMAGEDESCRIPTION || !describes_layout(value)) fields.push_back({tag, entry, value});
    }
    return fields;
  }

  void append_directory(const std::vector<Field>& fields) {
    out_ += bytes_of(fields.size(), 2, order_);
    std::size_t entry_at = out_.size();
    for (const Field& field : fields) out_ += field.entry;
    out_.append(4, '\0');  // No directory follows.
    for (const Field& field : fields) {
      const bool leads_on = std::ranges::count(directory_tags, field.tag) != 0 && field.value.size() == 4;
      if (leads_on || field.value.size() > 4) {
        out_.resize(out_.size() + out_.size() % 2);
        out_.replace(entry_at + 8, 4, bytes_of(out_.size(), 4, order_));
        // Loops and values that overlap would make it grow without bound.
        if (out_.size() > 2 * file_.size() || (leads_on && ++further_ > directory_tags.size()))
          throw Damaged();
        leads_on ? append_directory(fields_at(number_at(field.value, 0, 4, order_), false))
                 : void(out_ += field.value);
      }
      entry_at += entry_bytes;
    }
  }

  std::string_view file_;
  std::endian order_;
  std::string out_;
  std::size_t further_ = 0;  ///< Directories besides the page's.
};

}  // namespace

std::string read_exif(const Session& tiff, std::string_view file, const Decoding& decoding) {
  if (number_at(file, 2, 2, order_of(file)) == TIFF_VERSION_BIG) {
    if (tiff.find<toff_t>(TIFFTAG_EXIFIFD) || tiff.find<toff_t>(TIFFTAG_GPSIFD))
      decoding.note("the EXIF data are dropped: those of a BigTIFF are not read");
    return "";
  }
  try {
    return Lifter(file).lift(TIFFCurrentDirOffset(tiff));
  } catch (const Lifter::Damaged&) {
    decoding.note("the EXIF data are dropped: they are damaged");
    return "";
  }
}

void write_exif(Session& tiff, std::FILE* file, std::string_view data) {
  // Right behind the header, every offset in them holds, even within a maker's note.
  put_bytes(file, data.substr(header_bytes));
  for (const std::uint16_t tag : text_tags) {
    const std::string text(exif::field(data, tag));
    if (!text.empty()) tiff.set(tag, text.c_str());
  }
  for (const std::uint16_t tag : {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD}) {
    const std::string_view offset = exif::field(data, tag);
    if (offset.size() == 4) tiff.set(tag, toff_t{number_at(offset, 0, 4, order_of(data))});
  }
  tiff.set(TIFFTAG_ORIENTATION, exif::orientation(data));
}

}  // namespace pf::io::tiff
