// What the options say of the formats of frames.
#pragma once

#include <string>

#include "pixfuse/file_options.hpp"

namespace pf::io {

bool has_tags(const auto& options) {
  return options.matrix != YuvMatrix::unspecified || options.range != YuvRange::unspecified;
}

/// The format as the options about the input amend it.
Format with_meaning(Format format, const InputOptions& options);

/// `options.raw`, likewise amended, and checked.
Shape raw_shape(const InputOptions& options);

/// For frames that are written: `natural` or the options' format, with the tags that they or else `input`
/// give.
Format frame_format(const Format& natural, const Format& input, const OutputOptions& options);

/// "assuming BT.709 and limited range; ...", for YUV that lacks either tag. Empty for anything else.
/// `prefix` is that of the options which would say otherwise.
std::string assumption(const Shape& shape, std::string_view prefix);

}  // namespace pf::io
