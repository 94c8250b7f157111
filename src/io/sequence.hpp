// Pictures that follow each other in one file or pipe, as `ffmpeg -f image2pipe` writes them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string_view>

#include "io/codec.hpp"

namespace pf::io {

/// Adds to `decoded` whatever follows the picture that a file starts with.
void account_for_rest(std::string_view file, Decoded& decoded, const Decoding& decoding);

/// Decodes the pictures of a pipe one at a time, and holds the bytes of one. Errors give the cause alone.
class PictureStream {
 public:
  /// Nothing may have been read from the file, but for one byte that was put back.
  PictureStream(std::FILE* file, Reserve reserve) : source_(file, std::move(reserve)) {}

  Decoded next(const Decoding& decoding);

  /// Waits until it can tell. If no other picture follows the first, then whatever does is part of that
  /// one's file, and is read to its end.
  bool has_next();

  /// The bytes of that kind, once `has_next` has said no.
  [[nodiscard]] std::uint64_t trailer_bytes() const { return trailer_bytes_; }
  /// Whether some of the next picture has been read already.
  [[nodiscard]] bool is_ahead() const { return !source_.bytes().empty(); }

 private:
  ByteSource source_;
  std::uint64_t pictures_ = 0, trailer_bytes_ = 0;
  std::string opening_;  ///< The first picture's first bytes, by which later ones are found among garbage.
  bool has_garbage_ = false;
};

/// Lists the bytes after a picture among what was not read.
void add_trailer(std::uint64_t bytes, Decoded& decoded);

/// "12 bytes after the image are ignored"
std::string trailer_note(std::uint64_t bytes);

}  // namespace pf::io
