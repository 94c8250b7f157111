// Reads and writes the headers of a BMP file.
#include "io/bmp_header.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "base/fail.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/codec.hpp"

namespace pf::io {
namespace {

constexpr std::size_t file_header_bytes = 14;
/// The second header's size tells its version. OS/2 2.0 may cut its own anywhere from 16 bytes on.
constexpr std::size_t core_bytes = 12, info_bytes = 40, with_alpha_bytes = 56, os2_bytes = 64, v4_bytes = 108,
                      v5_bytes = 124;

enum Compression : std::uint32_t { none, rle8, rle4, bit_fields, jpeg, png, alpha_bit_fields };

constexpr std::uint32_t srgb_space = 0x73524742, embedded_space = 0x4D424544;  // "sRGB" and "MBED".
constexpr std::uint32_t calibrated_space = 0, linked_space = 0x4C494E4B;       // "LINK".
constexpr std::uint32_t perceptual_intent = 4;

std::uint32_t little_at(std::string_view bytes, std::size_t at, std::size_t size = 4) {
  return number_at(bytes, at, size, std::endian::little);
}

std::string_view part_of(std::string_view bytes, std::size_t at, std::size_t size) {
  const std::string_view part = bytes_at(bytes, at, size);
  if (part.size() < size) throw CutShort();
  return part;
}

/// The second header, in which the fields that a version lacks are 0.
class Info {
 public:
  explicit Info(std::string_view file) {
    const std::size_t size = little_at(file, file_header_bytes);
    if (size != core_bytes && size != v4_bytes && size != v5_bytes && (size < 16 || size > os2_bytes)) {
      fail(Error::Kind::file, "bad BMP: no version has a header of {} bytes", size);
    }
    bytes_ = part_of(file, file_header_bytes, size);
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] bool is_core() const { return size() == core_bytes; }
  [[nodiscard]] bool is_os2() const { return size() < info_bytes || size() == os2_bytes; }

  [[nodiscard]] std::int64_t width() const { return is_core() ? field(4, 2) : signed_field(4); }
  [[nodiscard]] std::int64_t height() const { return is_core() ? field(6, 2) : signed_field(8); }
  [[nodiscard]] int depth() const { return field(is_core() ? 10 : 14, 2); }
  [[nodiscard]] std::uint32_t compression() const { return field(16); }
  [[nodiscard]] double dpi_x() const { return std::max<double>(signed_field(24), 0) * metres_per_inch; }
  [[nodiscard]] double dpi_y() const { return std::max<double>(signed_field(28), 0) * metres_per_inch; }
  [[nodiscard]] std::size_t colors() const { return field(32); }

  [[nodiscard]] std::string_view profile(std::string_view file) const {
    if (size() != v5_bytes || field(56) != embedded_space) return "";
    return part_of(file, file_header_bytes + field(112), field(116));
  }

  /// Whether it gives primaries and gammas of its own, or the name of a profile.
  [[nodiscard]] bool has_other_space() const {
    if (size() < v4_bytes) return false;
    return field(56) == linked_space || (field(56) == calibrated_space && !is_zeros(bytes_.substr(60, 36)));
  }

 private:
  [[nodiscard]] std::uint32_t field(std::size_t at, std::size_t size = 4) const {
    return at + size <= bytes_.size() ? little_at(bytes_, at, size) : 0;
  }
  [[nodiscard]] std::int64_t signed_field(std::size_t at) const {
    return static_cast<std::int32_t>(field(at));
  }

  std::string_view bytes_;
};

void check_form(const Info& info) {
  const auto refuse = [](std::string_view form) {
    fail(Error::Kind::file, "a BMP {} is not read; convert it to PNG", form);
  };
  const int depth = info.depth();
  const std::uint32_t compression = info.compression();
  if (info.is_os2() && compression == bit_fields && depth == 1) refuse("with Huffman coding");
  if (info.is_os2() && compression == jpeg) refuse("with RLE24 coding");
  if (compression == jpeg) refuse("that wraps a JPEG");
  if (compression == png) refuse("that wraps a PNG");
  if (compression > alpha_bit_fields) refuse(fmt::format("with compression {}", compression));
  if (std::ranges::count(std::array{1, 2, 4, 8, 16, 24, 32}, depth) == 0) {
    refuse(fmt::format("with {} bits a pixel", depth));
  }
  const bool suits = compression == rle8   ? depth == 8
                     : compression == rle4 ? depth == 4
                                           : compression == none || depth >= 16;
  if (!suits) {
    fail(Error::Kind::file, "bad BMP: compression {} does not go with {} bits a pixel", compression, depth);
  }
}

/// Some writers store fewer colours than they declare, so the pixels end it too.
std::vector<BmpHeader::Color> read_palette(std::string_view bytes, const Info& info, std::size_t pixels_at) {
  const std::size_t at = file_header_bytes + info.size();
  const std::size_t entry_bytes = info.is_core() ? 3 : 4;
  const std::size_t most = std::min(std::size_t{1} << info.depth(), (pixels_at - at) / entry_bytes);
  std::vector<BmpHeader::Color> palette(info.colors() == 0 ? most : std::min(info.colors(), most));
  for (std::size_t i = 0; i < palette.size(); ++i) {
    for (std::size_t c = 0; c < 3; ++c) palette[i][c] = little_at(bytes, at + i * entry_bytes + 2 - c, 1);
  }
  return palette;
}

/// They follow the first 40 bytes of the header, as part of it or not.
std::array<std::uint32_t, 4> read_masks(std::string_view bytes, const Info& info) {
  const bool has_alpha = info.compression() == alpha_bit_fields || info.size() >= with_alpha_bytes;
  std::array<std::uint32_t, 4> masks{};
  for (std::size_t c = 0; c < (has_alpha ? 4 : 3); ++c) {
    const std::uint64_t mask = masks[c] = little_at(bytes, file_header_bytes + info_bytes + 4 * c);
    if (mask != 0 &&
        (!std::has_single_bit((mask >> std::countr_zero(mask)) + 1) || mask >> info.depth() != 0)) {
      fail(Error::Kind::file, "bad BMP: the mask {:#x} is not one run of bits in a pixel of {}", mask,
           info.depth());
    }
  }
  if ((masks[0] | masks[1] | masks[2]) == 0) fail(Error::Kind::file, "bad BMP: its masks hold no colour");
  return masks;
}

}  // namespace

BmpHeader read_bmp_header(std::string_view bytes) {
  const Info info(bytes);
  check_form(info);
  const std::int64_t height = std::abs(info.height());
  if (std::min(info.width(), height) < 1 || std::max(info.width(), height) > max_side) {
    fail(Error::Kind::file, "bad BMP: its size is {}x{}", info.width(), height);
  }
  BmpHeader header{.width = static_cast<int>(info.width()),
                   .height = static_cast<int>(height),
                   .is_top_down = info.height() < 0,
                   .depth = info.depth(),
                   .has_runs = info.compression() == rle8 || info.compression() == rle4,
                   .pixels_at = little_at(bytes, 10),
                   .metadata = {std::string(info.profile(bytes)), "", info.dpi_x(), info.dpi_y()},
                   .has_other_space = info.has_other_space()};
  if (const std::string_view profile = info.profile(bytes); !profile.empty())
    header.profile_end = profile.end() - bytes.begin();
  if (header.pixels_at < file_header_bytes + info.size()) {
    fail(Error::Kind::file, "bad BMP: its pixels start within its header");
  }

  if (header.depth <= 8) {
    header.palette = read_palette(bytes, info, header.pixels_at);
  } else if (info.compression() != none) {
    header.masks = read_masks(bytes, info);
  } else if (header.depth == 16) {
    header.masks = {0x7C00, 0x3E0, 0x1F};
  } else {
    header.has_spare_byte = header.depth == 32;
    header.masks = {0xFF0000, 0xFF00, 0xFF, header.has_spare_byte ? 0xFF000000 : 0};
  }
  return header;
}

std::string to_bytes(const BmpHeader& header) {
  const Metadata& metadata = header.metadata;
  const bool has_alpha = header.depth == 32;
  const std::size_t size = has_alpha || !metadata.icc.empty() ? v5_bytes : info_bytes;
  const std::size_t pixels_at = file_header_bytes + size + 4 * header.palette.size();
  const std::uint64_t profile_at = pixels_at + header.row_bytes() * header.height;
  if (profile_at + metadata.icc.size() > UINT32_MAX) {
    fail(Error::Kind::file, "a BMP holds at most 4 GiB, and {}x{} takes more; write .png", header.width,
         header.height);
  }

  std::string bytes(bmp_magic);
  const auto add = [&](std::uint64_t number, std::size_t width = 4) {
    bytes += bytes_of(number, width, std::endian::little);
  };
  add(profile_at + metadata.icc.size());
  add(0);
  add(pixels_at);

  add(size);
  add(header.width);
  add(header.height);
  add(1, 2);  // Planes.
  add(header.depth, 2);
  add(has_alpha ? bit_fields : none);
  add(profile_at - pixels_at);
  for (const double dpi : {metadata.dpi_x, metadata.dpi_y}) add(std::lround(dpi / metres_per_inch));
  add(header.palette.size());
  add(0);  // All colours are important.
  if (size == v5_bytes) {
    for (const std::uint32_t mask : header.masks) add(mask);
    add(metadata.icc.empty() ? srgb_space : embedded_space);
    bytes.resize(file_header_bytes + v4_bytes);
    add(perceptual_intent);
    add(metadata.icc.empty() ? 0 : profile_at - file_header_bytes);
    add(metadata.icc.size());
    add(0);
  }
  for (const auto [red, green, blue] : header.palette) add(red << 16U | green << 8U | blue);
  return bytes;
}

}  // namespace pf::io
