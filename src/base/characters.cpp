// Finds names and the characters that show nothing, and tells of those that only look right.
#include "base/characters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace pf {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t length = 0;  ///< 0 where the bytes are not UTF-8.
};

/// For a text that starts beyond ASCII.
Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(text.size(), 4)) return {};
  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  return {code, length};
}

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80U; }

}  // namespace

std::size_t name_length(std::string_view text) {
  if (text.empty() || !is_letter(text.front())) return 0;
  return std::ranges::find_if_not(text, [](char c) { return is_letter(c) || is_digit(c); }) - text.begin();
}

std::size_t invisible_length(std::string_view text) {
  constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{0x00A0, 0x00A0},
                                                                        {0x2000, 0x200F},
                                                                        {0x202A, 0x202F},
                                                                        {0x205F, 0x2060},
                                                                        {0x2066, 0x2069},
                                                                        {0x3000, 0x3000},
                                                                        {0xFEFF, 0xFEFF}});
  if (text.empty() || is_ascii(text.front())) return 0;
  const Character first = first_character(text);
  for (const auto& [low, high] : ranges) {
    if (first.code >= low && first.code <= high) return first.length;
  }
  return 0;
}

std::string_view first_line(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; })};
}

std::optional<std::string> typographic_fault(std::string_view text) {
  constexpr auto lookalikes = std::to_array<std::pair<std::u32string_view, char>>(
      {{U"\u2212\u2010\u2011\u2012\u2013\u2014\u00AD", '-'},
       {U"\u201C\u201D\u201E\u00AB\u00BB\u2033", '"'},
       {U"\u2018\u2019\u201A\u00B4\u2032", '\''},
       {U"\u00D7", '*'},
       {U"\u00F7", '/'}});
  constexpr char32_t full_width_offset = 0xFEE0;  // From ASCII to the forms of East Asian keyboards.
  for (; !text.empty(); text.remove_prefix(1)) {
    if (is_ascii(text.front())) continue;
    const auto [code, length] = first_character(text);
    char plain = '\0';
    if (code > full_width_offset + ' ' && code <= full_width_offset + '~')
      plain = static_cast<char>(code - full_width_offset);
    for (const auto& [codes, meant] : lookalikes) {
      if (codes.find(code) != std::u32string_view::npos) plain = meant;
    }
    if (plain != '\0')
      return fmt::format("{} is a typographic character; type {}", text.substr(0, length), plain);
  }
  return std::nullopt;
}

std::string unexpected_character(std::string_view text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte > ' ' && byte <= '~') return fmt::format("unexpected '{}'", text.front());
  if (byte == '\x1B') return "unexpected byte 0x1b, which starts a terminal's colour code; remove it";
  if (is_ascii(text.front())) return fmt::format("unexpected byte {:#04x}", byte);
  const auto [code, length] = first_character(text);
  if (length == 0)
    return fmt::format("unexpected byte {:#04x}, which is not UTF-8; retype it in ASCII", byte);
  return typographic_fault(text.substr(0, length))
      .value_or(fmt::format("unexpected '{}' (U+{:04X}); names and numbers are written in ASCII",
                            text.substr(0, length), std::uint32_t{code}));
}

void check_encoding(const Source& source) {
  const std::string_view start = std::string_view(source.text).substr(0, 2);
  if (start != "\xFF\xFE" && start != "\xFE\xFF" && start.find('\0') == std::string_view::npos) return;
  Location{std::make_shared<Source>(Source{"", source.origin})}.fail(
      "the text is UTF-16 or binary; save it as UTF-8");
}

}  // namespace pf
