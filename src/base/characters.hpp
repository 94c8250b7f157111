// The characters of pipelines, pixel code and LUTs, with those that editors and web pages slip in.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/location.hpp"

namespace pf {

// Unlike those of <cctype>, these ignore the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// Of those that a name may start with, so _ too.
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// False of the bytes that continue a character in UTF-8.
constexpr bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// The length of the name that `text` starts with, if any.
std::size_t name_length(std::string_view text);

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
