// The steps of `read` and `write`, for a caller that chooses the codec itself or uses standard streams.
#pragma once

#include <new>
#include <string_view>

#include "base/fail.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"

namespace pf::io {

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

Decoded load(const Place& place, const ReadOptions& options);
/// Of a place that is open already.
Decoded load(const Place& place, std::FILE* file, const ReadOptions& options);

/// The format that `save` takes for such an image.
Format stored_format(const Place& place, const Codec& codec, const Shape& shape, const NoteHandler& on_note);

/// Takes a host view in its stored format.
void save(const Place& place, const Codec& codec, const ConstView& view, std::string_view source_axes = {});

}  // namespace pf::io
