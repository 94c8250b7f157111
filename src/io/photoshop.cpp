// A resource is a signature, a number, a name and a body. The last two are padded to even lengths.
#include "io/photoshop.hpp"

#include <algorithm>
#include <array>

#include "base/arithmetic.hpp"
#include "io/binary.hpp"

namespace pf::io::photoshop {
namespace {

constexpr std::uint16_t iptc_id = 0x0404;
/// The resolution, the JPEG quality, and two forms of thumbnail.
constexpr auto of_the_old_picture = std::to_array<std::uint16_t>({0x03ED, 0x0406, 0x0409, 0x040C});
/// A profile, two forms of EXIF data, and XMP. Files have better places for them, which are the ones read.
constexpr auto misplaced = std::to_array<std::uint16_t>({0x040F, 0x0422, 0x0423, 0x0424});

struct Resource {
  std::uint16_t id;
  std::string_view whole, body;
};

Resource take_resource(std::string_view& rest) {
  if (!rest.starts_with(signature)) throw CutShort();
  const std::size_t size_at = 6 + round_up(1 + big_at(rest, 6, 1), 2);
  const std::size_t end = size_at + 4 + big_at(rest, size_at, 4);
  if (end > rest.size()) throw CutShort();
  const Resource resource{static_cast<std::uint16_t>(big_at(rest, 4, 2)), rest.substr(0, end),
                          rest.substr(0, end).substr(size_at + 4)};
  rest = bytes_at(rest, round_up(end, 2));
  return resource;
}

std::string padded(std::string_view bytes) { return std::string(bytes).append(bytes.size() % 2, '\0'); }

}  // namespace

void read_resources(std::string_view resources, Decoded& decoded) try {
  while (!is_zeros(resources)) {
    const auto [id, whole, body] = take_resource(resources);
    if (id == iptc_id) {
      if (decoded.metadata.iptc.empty()) decoded.metadata.iptc = body;
    } else if (std::ranges::count(misplaced, id) != 0) {
      decoded.unread.add(fmt::format("the Photoshop resource {:#06x}", id));
    } else if (std::ranges::count(of_the_old_picture, id) == 0) {
      decoded.extras.photoshop += padded(whole);
    }
  }
} catch (const CutShort&) {
  decoded.unread.add("damaged Photoshop resources");
}

std::string resources_of(const Encoding& encoding) {
  const std::string& iptc = encoding.metadata.iptc;
  if (iptc.empty()) return encoding.extras.photoshop;
  const std::string no_name(2, '\0');
  return std::string(signature) + bytes_of(iptc_id, 2, std::endian::big) + no_name +
         bytes_of(iptc.size(), 4, std::endian::big) + padded(iptc) + encoding.extras.photoshop;
}

std::string iptc_without_preview(std::string_view iptc) try {
  // The record and the number of a preview's format and of its data. Its version lies between them.
  constexpr std::uint32_t first_of_preview = 2 << 8 | 200, last_of_preview = 2 << 8 | 202;
  constexpr std::size_t long_form = 0x8000;
  std::string kept;
  while (!is_zeros(iptc)) {
    std::size_t body_at = 5, size = iptc.size() < 5 ? 0 : big_at(iptc, 3, 2);
    if (size > long_form && size <= long_form + 4) {
      body_at += size - long_form;
      size = big_at(iptc, 5, size - long_form);
    }
    if (iptc.front() != '\x1C') throw CutShort();
    const std::uint32_t id = iptc.size() < 3 ? 0 : big_at(iptc, 1, 2);
    if (id < first_of_preview || id > last_of_preview) kept += iptc.substr(0, body_at + size);
    iptc = bytes_at(iptc, body_at + size);
  }
  return kept;
} catch (const CutShort&) {
  fail(Error::Kind::file, "they are damaged");
}

}  // namespace pf::io::photoshop
