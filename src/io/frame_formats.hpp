// What the options say of sizes and formats.
#pragma once

#include <string>

#include "commands.hpp"
#include "pixfuse/view.hpp"

namespace pf::cli {

/// -1 unless all of `digits` is a number.
int whole_number(std::string_view digits);

Shape parse_size(const std::string& size, std::string_view option, std::string_view example);

/// The format as the options about the input amend it.
Format with_meaning(Format format, const JobArgs& args);

/// Of one frame of this WxH and FMT, likewise amended.
Shape frame_shape(const std::string& size, const std::string& format, const JobArgs& args);

/// For raw frames: `natural`, or --out-format, with the tags that the options or else `input` give it.
Format frame_format(const Format& natural, const Format& input, const JobArgs& args);

/// "assuming BT.709 and limited range; ...", for YUV that lacks either tag. Empty for anything else.
/// `prefix` is that of the options which would say otherwise.
std::string assumption(const Shape& shape, std::string_view prefix);

}  // namespace pf::cli
