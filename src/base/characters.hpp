// The characters that editors and web pages slip into pipelines, pixel code and LUTs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/location.hpp"

namespace pf {

/// The length of the character that `text` starts with, if it is beyond ASCII and shows nothing: a
/// no-break, thin or zero-width space, a byte order mark or a mark of direction.
std::size_t invisible_length(std::string_view text);

/// Up to the first CR or LF.
std::string_view first_line(std::string_view text);

/// If `text` holds a typographic quote, dash or the like: which, and what to type instead.
std::optional<std::string> typographic_fault(std::string_view text);

/// Why the character that `text` starts with is refused.
std::string unexpected_character(std::string_view text);

/// Throws if the source is UTF-16 or binary.
void check_encoding(const Source& source);

}  // namespace pf
