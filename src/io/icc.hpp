// Turns ICC profiles into curves, matrices and tables of our own. An empty profile is sRGB.
#pragma once

#include <optional>
#include <string_view>

#include "pixfuse/pipeline.hpp"

namespace pf::io::icc {

/// "GRAY", "RGB ", "CMYK" and so on. Empty if these bytes are no whole profile.
std::string_view color_space(std::string_view profile);

inline bool is_for_inks(std::string_view profile) { return color_space(profile) == "CMYK"; }

/// The four bytes of its tag cicp, as a PNG's cICP has them, or none.
std::string cicp_of(std::string_view profile);

/// With the perceptual intent, for straight alpha. Nothing if no 8-bit colour would move by a whole code.
std::optional<Pipeline> conversion(std::string_view from, std::string_view to, bool is_grey);

}  // namespace pf::io::icc
