// Tells decimal commas from those between arguments, as far as their neighbours show.
#include "text/commas.hpp"

#include "base/characters.hpp"

namespace pf::text {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_in_word(char c) { return c == '.' || is_letter(c); }

/// Beyond either end, a space. An offset below 0 has wrapped.
char at(std::string_view text, std::size_t offset) { return offset < text.size() ? text[offset] : ' '; }

}  // namespace

std::vector<std::size_t> doubtful_commas(std::string_view text) {
  std::vector<std::size_t> commas;
  for (std::size_t comma = text.find(','); comma != npos; comma = text.find(',', comma + 1)) {
    std::size_t before = comma - 1;
    std::size_t after = comma + 1;
    while (is_digit(at(text, before))) --before;
    while (is_digit(at(text, after))) ++after;
    if (before == comma - 1 || after == comma + 1) continue;
    const bool has_third = (at(text, before) == ',' && is_digit(at(text, before - 1))) ||
                           (at(text, after) == ',' && is_digit(at(text, after + 1)));
    if (!has_third && !is_in_word(at(text, before)) && at(text, after) != '.') commas.push_back(comma);
  }
  return commas;
}

std::string with_points(std::string_view text) {
  std::string pointed(text);
  for (const std::size_t comma : doubtful_commas(text)) pointed[comma] = '.';
  return pointed;
}

bool spaces_other_commas(std::string_view text) {
  bool spaced = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '.' && is_digit(at(text, i + 1))) return false;
    if (text[i] != ',' || !is_digit(at(text, i - 1))) continue;
    const std::size_t next = text.find_first_not_of(" \t\r\n", i + 1);
    spaced |= next > i + 1 && (is_digit(at(text, next)) || at(text, next) == '-');
  }
  return spaced;
}

}  // namespace pf::text
