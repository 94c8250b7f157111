// What the header of a JPEG tells of the picture, and of how a GPU would decode it.
#pragma once

#include <optional>
#include <string_view>

#include "base/jpeg_scan.hpp"
#include "io/codec.hpp"

namespace pf::io::jpeg {

struct Outline {
  Shape shape;  ///< As the codec decodes it, before it is turned upright.
  int orientation = 1;
  std::optional<JpegScan> scan{};  ///< If it is of the kind that a GPU decodes.
};

/// Nothing for any other file, nor for a header in which the codec would find a fault or give a note. It does
/// not look past the header.
std::optional<Outline> read_outline(std::string_view bytes, const Decoding& decoding);

}  // namespace pf::io::jpeg
