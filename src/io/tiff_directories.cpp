// Follows every offset in a TIFF, within a cost that its size bounds.
#include "io/tiff_directories.hpp"

#include <tiffio.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "io/tiff_session.hpp"

namespace pf::io::tiff {
namespace {

/// Beyond any file, and so far from overflow that a few such numbers can be added.
constexpr std::uint64_t far = std::uint64_t{1} << 56U;
constexpr std::uint64_t photometric_linear_raw = 34892;

class Stocktaker {
 public:
  explicit Stocktaker(ByteSource& source) : source_(source), directories_(source) {}

  Inventory take() {
    inventory_.is_raw = source_.at(8, 3) == "CR\2";
    pending_.push_back({directories_.first_at(), Role::page});
    while (!pending_.empty()) {
      const auto [at, role] = pending_.back();
      pending_.pop_back();
      try {
        if (at != 0 && visited_.insert(at).second) visit(directories_.at(at), role);
      } catch (const CutShort&) {
        if (role != Role::metadata) reach(far);
      }
    }
    source_.has(inventory_.bytes);
    inventory_.bytes = std::min<std::uint64_t>(inventory_.bytes, source_.bytes().size());
    return inventory_;
  }

 private:
  enum class Role : std::uint8_t { page, sub_picture, metadata };

  void reach(std::uint64_t end) { inventory_.bytes = std::max(inventory_.bytes, end); }

  void spend(std::uint64_t steps) {
    steps_ += steps;
    if (steps_ > source_.bytes().size()) fail(Error::Kind::file, "bad TIFF: its directories overlap");
  }

  void visit(const Directory& directory, Role role) {
    spend(directory.fields.size() + 1);
    // Editors often keep the offset of a directory that they did not copy, and it then points into pixels.
    const auto is_unknown = [](const Field& field) { return field.value_bytes == 0 && field.count != 0; };
    if (role != Role::page && std::ranges::any_of(directory.fields, is_unknown)) return;
    reach(directory.end);
    for (const Field& field : directory.fields) {
      if (field.value_bytes != 0) reach(field.value_at + field.value_bytes);
      if (field.tag == TIFFTAG_SUBIFD) follow(field, Role::sub_picture);
      if (field.tag == TIFFTAG_EXIFIFD || field.tag == TIFFTAG_GPSIFD ||
          field.tag == TIFFTAG_INTEROPERABILITYIFD)
        follow(field, Role::metadata);
    }
    if (role == Role::metadata) return;
    pending_.push_back({directory.next, role});
    visit_picture(directory, role);
  }

  void follow(const Field& offsets, Role role) {
    if (directories_.value(offsets).empty()) return;
    spend(offsets.count);
    for (std::uint64_t i = 0; i < offsets.count; ++i)
      pending_.push_back({directories_.number(offsets, i), role});
  }

  void visit_picture(const Directory& directory, Role role) {
    const auto number = [&](std::uint16_t tag) { return directories_.number(directory, tag); };
    const std::uint64_t photometric = number(TIFFTAG_PHOTOMETRIC);
    inventory_.is_raw |= directory.find(TIFFTAG_DNGVERSION) != nullptr || photometric == PHOTOMETRIC_CFA ||
                         photometric == photometric_linear_raw;
    if (role == Role::sub_picture) {
      const std::uint64_t pixels = number(TIFFTAG_IMAGEWIDTH) * number(TIFFTAG_IMAGELENGTH);
      inventory_.largest_sub_picture = std::max(inventory_.largest_sub_picture, pixels);
      if (pixels != 0 && (number(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
        ++inventory_.sub_pictures;
    }

    reach_blocks(directory, TIFFTAG_TILEOFFSETS, TIFFTAG_TILEBYTECOUNTS);
    reach_blocks(directory, TIFFTAG_JPEGIFOFFSET, TIFFTAG_JPEGIFBYTECOUNT);
    const std::uint64_t bytes = reach_blocks(directory, TIFFTAG_STRIPOFFSETS, TIFFTAG_STRIPBYTECOUNTS);
    const std::uint64_t stacked =
        visited_.size() == 1 && directory.next == 0 ? imagej_pictures(directory) : 0;
    if (stacked > 1 && bytes < far / stacked) {
      inventory_.stacked_pictures = stacked - 1;
      reach(number(TIFFTAG_STRIPOFFSETS) + stacked * bytes);
    }
  }

  /// Gives the bytes that the blocks take. Without their sizes, they may reach to the end of the file.
  std::uint64_t reach_blocks(const Directory& directory, std::uint16_t offsets_tag, std::uint16_t sizes_tag) {
    const Field *offsets = directory.find(offsets_tag), *sizes = directory.find(sizes_tag);
    if (offsets == nullptr || directories_.value(*offsets).empty()) return 0;
    spend(offsets->count);
    std::uint64_t bytes = 0;
    for (std::uint64_t i = 0; i < offsets->count; ++i) {
      const std::uint64_t size = sizes != nullptr && i < sizes->count ? directories_.number(*sizes, i) : far;
      reach(directories_.number(*offsets, i) + size);
      bytes = std::min(bytes + size, far);
    }
    return bytes;
  }

  [[nodiscard]] std::uint64_t imagej_pictures(const Directory& directory) const {
    constexpr std::string_view key = "\nimages=";
    const Field* description = directory.find(TIFFTAG_IMAGEDESCRIPTION);
    const std::string_view text = description != nullptr ? directories_.value(*description) : "";
    std::uint64_t pictures = 0;
    if (const std::size_t at = text.find(key); text.starts_with("ImageJ=") && at != std::string_view::npos)
      std::from_chars(text.data() + at + key.size(), text.data() + text.size(), pictures);
    return pictures;
  }

  struct Pending {
    std::uint64_t at;
    Role role;
  };

  ByteSource& source_;
  Directories directories_;
  Inventory inventory_{.bytes = 8};  // The header.
  std::vector<Pending> pending_;
  std::set<std::uint64_t> visited_;
  std::uint64_t steps_ = 0;
};

}  // namespace

const Field* Directory::find(std::uint16_t tag) const {
  const auto field = std::ranges::find(fields, tag, &Field::tag);
  return field == fields.end() ? nullptr : &*field;
}

Directories::Directories(ByteSource& source)
    : source_(source), order_(order_of(source.at(0, 2))), is_big_(number_at(2, 2) == TIFF_VERSION_BIG) {}

Directory Directories::at(std::uint64_t offset) const {
  const std::size_t count_bytes = is_big_ ? 8 : 2, entry_bytes = 4 + 2 * offset_bytes();
  const std::uint64_t count = number_at(offset, count_bytes);
  const std::uint64_t next_at = offset + count_bytes + count * entry_bytes;
  Directory directory{.fields = {}, .end = next_at + offset_bytes(), .next = 0};
  if (!source_.has(next_at)) fail_cut_short();
  if (source_.has(directory.end)) directory.next = number_at(next_at, offset_bytes());
  for (std::uint64_t entry = offset + count_bytes; entry < next_at; entry += entry_bytes) {
    Field field{.tag = static_cast<std::uint16_t>(number_at(entry, 2)),
                .type = static_cast<std::uint16_t>(number_at(entry + 2, 2)),
                .count = number_at(entry + 4, offset_bytes()),
                .value_at = entry + 4 + offset_bytes(),
                .value_bytes = 0};
    if (field.type != TIFF_NOTYPE && field.type <= TIFF_IFD8)
      field.value_bytes = field.count * TIFFDataWidth(static_cast<TIFFDataType>(field.type));
    if (field.value_bytes > offset_bytes()) field.value_at = number_at(field.value_at, offset_bytes());
    directory.fields.push_back(field);
  }
  return directory;
}

std::uint64_t Directories::number(const Field& field, std::uint64_t index) const {
  if (field.value_bytes == 0) return 0;
  const std::size_t size = field.value_bytes / field.count;
  return number_at(field.value_at + index * size, size);
}

std::uint64_t Directories::number(const Directory& directory, std::uint16_t tag) const {
  const Field* field = directory.find(tag);
  return field != nullptr ? number(*field) : 0;
}

std::string_view Directories::piece(std::uint64_t at, std::uint64_t size) const {
  if (!source_.has(at + size)) fail_cut_short();
  return source_.bytes().substr(at, size);
}

double Directories::real(const Field& field, std::uint64_t index) const {
  return std::bit_cast<double>(bits_at(field.value_at + 8 * index, 8));
}

std::uint64_t Directories::number_at(std::uint64_t at, std::size_t size) const {
  return std::min(bits_at(at, size), far);
}

std::uint64_t Directories::bits_at(std::uint64_t at, std::size_t size) const {
  const std::string_view bytes = piece(at, size);
  if (size <= 4) return io::number_at(bytes, 0, size, order_);
  const std::size_t high_at = order_ == std::endian::big ? 0 : 4;
  const std::uint64_t high = io::number_at(bytes, high_at, 4, order_);
  return high << 32U | io::number_at(bytes, 4 - high_at, 4, order_);
}

Inventory take_inventory(ByteSource& source) { return Stocktaker(source).take(); }

}  // namespace pf::io::tiff
