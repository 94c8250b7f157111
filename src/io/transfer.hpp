// The steps of `read` and `write`, for a caller that chooses the codec itself or uses standard streams.
#pragma once

#include <new>
#include <string_view>
#include <utility>

#include "base/fail.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"

namespace pf::io {

/// Throws the error of options that make no sense.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  fail(Error::Kind::pipeline, message, std::forward<Args>(args)...);
}

/// Does `work`, and puts the place's name before any error's message.
auto naming(const Place& place, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", place.name, error.what());
  } catch (const std::bad_alloc&) {
    fail(Error::Kind::memory, "{}: out of host memory", place.name);
  }
}

/// Puts the place's name before each note. Without a handler, notes go to standard error.
NoteHandler notes_about(const Place& place, const NoteHandler& on_note);

/// Puts a note on standard error.
void print_note(const std::string& note);

/// Throws early for a file of no kind that is read, and for a large one that is over the limits.
std::string read_whole(std::FILE* file, const Decoding& decoding);

/// All that `load` does with the bytes of a file. Its errors and notes name none.
Decoded load_bytes(std::string_view bytes, const Decoding& decoding);

/// Decodes a file, turns it upright, and notes its further pages.
Decoded load(const Place& place, const Decoding& decoding);
/// Of a place that is open already.
Decoded load(const Place& place, std::FILE* file, const Decoding& decoding);

}  // namespace pf::io
