// Each codec tells where its picture ends. Padding may lie between two pictures.
#include "io/sequence.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

constexpr std::size_t opening_bytes = 16;

/// A tiny picture may be shorter than the longest signature, so this reads no more than it has to.
const Codec& codec_of(ByteSource& source) {
  source.has(1);
  while (true) {
    try {
      return codec_by_content(source.bytes().substr(0, signature_bytes));
    } catch (const Error&) {
      if (source.bytes().size() >= signature_bytes || !source.read_more()) throw;
    }
  }
}

/// Whole or not.
bool starts_picture(const ByteSource& source) {
  return foreign_kind(source.bytes().substr(0, signature_bytes)).name.empty();
}

/// 0 unless a whole picture comes next.
std::size_t next_length(ByteSource& source, const Codec& first) {
  if (!starts_picture(source)) return 0;
  try {
    return codec_of(source).length(source);
  } catch (const Error&) {
    if (first.holds_sequence) throw;
    return 0;
  }
}

}  // namespace

void add_trailer(std::uint64_t bytes, Decoded& decoded) {
  decoded.unread.add(counted(bytes, "byte") + " after its end");
}

std::string trailer_note(std::uint64_t bytes) {
  return fmt::format("{} after the image {} ignored", counted(bytes, "byte"), bytes == 1 ? "is" : "are");
}

void account_for_rest(std::string_view file, Decoded& decoded, const Decoding& decoding) {
  const Codec& codec = *decoded.codec;
  ByteSource rest(file);
  for (std::size_t length = codec.length(rest); length != 0;) {
    rest.drop(length);
    const std::size_t left = rest.bytes().size();
    if (!drop_padding(rest)) return;
    length = next_length(rest, codec);
    if (length != 0) {
      ++(codec.holds_sequence ? decoded.pages : decoded.further_pictures);
    } else {
      add_trailer(left, decoded);
      if (codec.notes_trailer) decoding.note(trailer_note(left));
    }
  }
}

Decoded PictureStream::next(const Decoding& decoding) {
  if (has_garbage_ || (pictures_ > 0 && !starts_picture(source_))) {
    fail(Error::Kind::file, "no picture starts where the one before ends, so the stream is damaged");
  }
  const std::size_t length = codec_of(source_).length(source_);
  const std::string_view picture = source_.bytes().substr(0, length);
  Decoded decoded = load_bytes(picture, decoding);
  if (pictures_++ == 0) opening_ = picture.substr(0, opening_bytes);
  source_.drop(length);
  return decoded;
}

bool PictureStream::has_next() {
  if (has_garbage_) return true;
  if (!drop_padding(source_)) return false;
  if (pictures_ > 1) return true;
  if (starts_picture(source_)) return true;
  do {
    has_garbage_ = source_.bytes().find(opening_) != std::string_view::npos;
    const std::size_t passed = source_.bytes().size() - std::min(source_.bytes().size(), opening_.size());
    trailer_bytes_ += passed;
    source_.drop(passed);
  } while (!has_garbage_ && source_.read_more());
  trailer_bytes_ += source_.bytes().size();
  source_.drop(source_.bytes().size());
  return has_garbage_;
}

}  // namespace pf::io
