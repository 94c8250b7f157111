// Finds the commas that may have been meant as decimal points.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pf::text {

inline constexpr std::string_view point_hint = "decimals take a point, not a comma";

/// The offsets of those that join just two runs of digits, as in `0,5` but not in `1,2,1` or `0.5,1`.
std::vector<std::size_t> doubtful_commas(std::string_view text);

/// With a point in place of each of those.
std::string with_points(std::string_view text);

/// Whether no number has a point, and other commas between numbers have a space, as in `0,5, 1`.
bool spaces_other_commas(std::string_view text);

}  // namespace pf::text
