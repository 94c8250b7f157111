// Colours as CSS writes them.
#pragma once

#include <array>
#include <string_view>

#include "base/location.hpp"

namespace pf::ops {

/// R, G, B and alpha from 0 to 1, for a name or for "#" and 3, 4, 6 or 8 hex digits, in lower case. Throws
/// for any other word.
std::array<double, 4> color_named(std::string_view word, const Location& where);

}  // namespace pf::ops
