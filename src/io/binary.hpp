// Whole numbers in the bytes of files.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "base/fail.hpp"

namespace pf::io {

/// The bytes ran out. More of them may be yet to come down a pipe.
struct CutShort : Error {
  explicit CutShort(const std::string& message = "the file is cut short") : Error(Kind::file, message) {}
};

/// The unsigned number in the first `size` bytes from `at`, which are at most 4. Throws past the end.
inline std::uint32_t number_at(std::string_view bytes, std::size_t at, std::size_t size, std::endian order) {
  if (at > bytes.size() || bytes.size() - at < size) throw CutShort();
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < size; ++i) {
    number =
        number << 8U | static_cast<std::uint8_t>(bytes[at + (order == std::endian::big ? i : size - 1 - i)]);
  }
  return number;
}

inline std::uint32_t big_at(std::string_view bytes, std::size_t at, std::size_t size) {
  return number_at(bytes, at, size, std::endian::big);
}

/// Also if there are none.
inline bool is_zeros(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos;
}

/// Of data that start with a TIFF header.
inline std::endian order_of(std::string_view data) {
  return data.starts_with("MM") ? std::endian::big : std::endian::little;
}

/// The low `size` bytes of a number.
inline std::string bytes_of(std::uint32_t number, std::size_t size, std::endian order) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) {
    bytes[order == std::endian::big ? size - 1 - i : i] = static_cast<char>(number >> 8 * i);
  }
  return bytes;
}

/// Up to `size` bytes from `at`: fewer near the end, and none past it.
inline std::string_view bytes_at(std::string_view bytes, std::size_t at,
                                 std::size_t size = std::string_view::npos) {
  return at < bytes.size() ? bytes.substr(at, size) : "";
}

/// `code` out of `max`, as the nearest code out of `full`. Halves round up.
constexpr std::uint32_t rescaled(std::uint32_t code, std::uint32_t max, std::uint32_t full) {
  return (std::uint64_t{code} * full + max / 2) / max;
}

inline void put_bytes(std::FILE* file, std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) {
    fail(Error::Kind::file, "cannot write");
  }
}

}  // namespace pf::io
