// What becomes of a file's metadata once it is decoded. `metadata_for` is their way back into a file.
#pragma once

#include "io/codec.hpp"

namespace pf::io {

/// Drops, with a note, what is damaged or cannot hold for the image, and turns the image upright.
void settle_metadata(Decoded& decoded, const Decoding& decoding);

}  // namespace pf::io
