// The halves of the codecs for HEIC and AVIF.
#pragma once

#include "io/codec.hpp"

namespace pf::io::heif {

Decoded decode(std::string_view bytes, const Decoding& decoding);

void encode_avif(const ConstView& view, const Encoding& encoding, std::FILE* file);
void encode_heic(const ConstView& view, const Encoding& encoding, std::FILE* file);

}  // namespace pf::io::heif
