// The bytes of a file in memory, or of a pipe that is waited on only for as many as are asked for.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include "io/binary.hpp"

namespace pf::io {

/// Hears of memory that is about to be allocated, and may wait until there is room for it.
using Reserve = std::function<void(std::size_t bytes)>;

/// A view of its bytes lasts until it reads more.
class ByteSource {
 public:
  explicit ByteSource(std::string_view bytes) : bytes_(bytes) {}
  /// The file should have no buffer, or it is read in small pieces.
  ByteSource(std::FILE* file, Reserve reserve) : file_(file), reserve_(std::move(reserve)) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  /// Those that have been read, and not dropped.
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Reads until there are that many. False if the file ends first.
  bool has(std::uint64_t size);
  bool read_more() { return has(bytes_.size() + 1); }

  /// Fewer near the end of the file, and none past it.
  std::string_view at(std::uint64_t at, std::uint64_t size) {
    has(at + size);
    return bytes_at(bytes_, at, size);
  }

  /// Gives `parser` the bytes, and more of them for as long as it throws `CutShort`.
  auto parse(const auto& parser) {
    while (true) {
      try {
        return parser(bytes_);
      } catch (const CutShort&) {
        if (!read_more()) throw;
      }
    }
  }

  /// Forgets the first bytes, so that offsets count from the one after them.
  void drop(std::size_t size) { bytes_.remove_prefix(size); }

 private:
  std::string_view bytes_;
  std::FILE* file_ = nullptr;
  Reserve reserve_;
  std::string buffer_;  ///< Ends with `bytes_`, if they come from a file.
};

/// How many bytes from `at` are zeros, white space or 0xFF, with which writers fill blocks. A long run may
/// come in several parts.
std::size_t padding_at(ByteSource& source, std::size_t at);

/// False if nothing else is left.
bool drop_padding(ByteSource& source);

}  // namespace pf::io
