// The directories of a classic TIFF or a BigTIFF, read from its bytes. libtiff hides tags that it does not
// know, and where each value lies.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/byte_source.hpp"

namespace pf::io::tiff {

struct Field {
  std::uint16_t tag, type;
  std::uint64_t count, value_at;
  std::uint64_t value_bytes;  ///< 0 if the type is unknown.
};

struct Directory {
  std::vector<Field> fields;
  std::uint64_t end, next;

  [[nodiscard]] const Field* find(std::uint16_t tag) const;
};

/// Each function throws `CutShort` for what lies past the end of the file.
class Directories {
 public:
  explicit Directories(ByteSource& source);

  [[nodiscard]] std::uint64_t first_at() const { return number_at(is_big_ ? 8 : 4, offset_bytes()); }
  [[nodiscard]] Directory at(std::uint64_t offset) const;

  [[nodiscard]] std::string_view value(const Field& field) const {
    return piece(field.value_at, field.value_bytes);
  }
  /// Of a field of whole numbers.
  [[nodiscard]] std::uint64_t number(const Field& field, std::uint64_t index = 0) const;
  /// Of a field of doubles.
  [[nodiscard]] double real(const Field& field, std::uint64_t index) const;
  /// 0 if the directory has no such field.
  [[nodiscard]] std::uint64_t number(const Directory& directory, std::uint16_t tag) const;

  [[nodiscard]] std::endian order() const { return order_; }

 private:
  [[nodiscard]] std::size_t offset_bytes() const { return is_big_ ? 8 : 4; }
  [[nodiscard]] std::string_view piece(std::uint64_t at, std::uint64_t size) const;
  [[nodiscard]] std::uint64_t number_at(std::uint64_t at, std::size_t size) const;
  [[nodiscard]] std::uint64_t bits_at(std::uint64_t at, std::size_t size) const;

  ByteSource& source_;
  std::endian order_;
  bool is_big_;
};

/// What all the directories of a file hold, those that others point to included.
struct Inventory {
  std::uint64_t bytes = 0;  ///< Up to the last one that any of them points to.
  bool is_raw = false;      ///< Whether it is a camera's raw file.
  /// The pixels of the largest picture in a SubIFD, and how many of those are not marked as previews.
  std::uint64_t largest_sub_picture = 0, sub_pictures = 0;
  /// ImageJ may store a stack with one directory, and all further pictures right behind the first.
  std::uint64_t stacked_pictures = 0;
};

/// Leaves it to the decoder to find a file cut short.
Inventory take_inventory(ByteSource& source);

}  // namespace pf::io::tiff
