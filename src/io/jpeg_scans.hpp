// Tells stray bytes behind a whole scan from the remains of a scan that damage has ended early.
#pragma once

// clang-format off
#include <cstdio>  // Before jpeglib.h, which needs FILE and does not include it.
#include <jpeglib.h>
// clang-format on

#include <string_view>

namespace pf::io::jpeg {

/// Whether each scan of a Huffman-coded picture ends as an encoder ends one, whatever follows it.
/// `frame` has decoded the picture, and is not finished yet.
bool are_scans_whole(std::string_view picture, const jpeg_decompress_struct& frame);

}  // namespace pf::io::jpeg
