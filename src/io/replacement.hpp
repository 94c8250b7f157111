// A result that takes the place of its own input, which may be the only copy.
#pragma once

#include "io/codec.hpp"

namespace pf::io {

/// The file's real kind, whatever its extension says. `named` is the codec of that extension, or null.
const Codec& codec_in_place(const Decoded& file, const Codec* named);

/// Adds the depth or the alpha that both the file and its result have, and `stored` has not. What the
/// pipeline itself takes away was asked for.
void add_format_losses(const Format& file, const Format& result, const Format& stored, Losses& losses);

}  // namespace pf::io
