// Cuts pipeline text into tokens, and names the characters that editors slip into it.
#include "text/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/strings.hpp"

namespace pf::text {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{4} << 20U;
constexpr std::string_view no_break_space = "\u00A0";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// The length of the white space or comment that `rest` starts with.
std::size_t blank_length(std::string_view rest) {
  if (rest.front() == '#') return std::min(rest.find_first_of("\r\n"), rest.size());
  for (const std::string_view blank : {byte_order_mark, no_break_space}) {
    if (rest.starts_with(blank)) return blank.size();
  }
  return std::min(rest.find_first_not_of(" \t\r\n\f"), rest.size());
}

[[noreturn]] void refuse_character(std::string_view rest, const Location& where) {
  constexpr auto lookalikes = std::to_array<std::pair<std::string_view, char>>({{"\u2212", '-'},
                                                                                {"\u2013", '-'},
                                                                                {"\u2014", '-'},
                                                                                {"\u201C", '"'},
                                                                                {"\u201D", '"'},
                                                                                {"\u2018", '\''},
                                                                                {"\u2019", '\''},
                                                                                {"\u00D7", '*'}});
  for (const auto& [typographic, plain] : lookalikes) {
    if (rest.starts_with(typographic))
      where.fail("{} is a typographic character; type {}", typographic, plain);
  }
  if (rest.starts_with("\xFF\xFE") || rest.starts_with("\xFE\xFF")) {
    Location{std::make_shared<Source>(Source{"", where.source->origin})}.fail(
        "the text is UTF-16; save it as UTF-8");
  }
  if (rest.front() > ' ' && rest.front() <= '~') where.fail("unexpected '{}'", rest.front());
  where.fail("unexpected byte {:#04x}", static_cast<unsigned char>(rest.front()));
}

Token read_number(std::string_view rest, const Location& where) {
  double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  const std::string_view digits = rest.substr(0, end - rest.data());
  if (error != std::errc()) where.fail("{} is beyond the range of a double", digits);
  const char next = digits.size() < rest.size() ? rest[digits.size()] : ' ';
  if (is_letter(next) || next == '.') {
    where.fail("malformed number; a word that starts with a digit needs quotes, and a size is two arguments");
  }
  return {Token::Kind::number, digits, number};
}

Token read_token(std::string_view rest, const Location& where) {
  const char first = rest.front();
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1])))
    return read_number(rest, where);
  if (is_letter(first)) return {Token::Kind::name, rest.substr(0, name_length(rest))};
  if (first == '"' || first == '\'') {
    const std::size_t close = rest.find_first_of(std::string{first, '\n'}, 1);
    if (close == std::string_view::npos || rest[close] != first)
      where.fail("this string has no closing quote");
    return {Token::Kind::string, rest.substr(0, close + 1)};
  }
  if (std::string_view("|()[],;=+-*/").find(first) == std::string_view::npos) refuse_character(rest, where);
  return {Token::Kind::symbol, rest.substr(0, 1)};
}

}  // namespace

std::size_t name_length(std::string_view text) {
  if (text.empty() || !is_letter(text.front())) return 0;
  return std::ranges::find_if_not(text, [](char c) { return is_letter(c) || is_digit(c); }) - text.begin();
}

std::vector<Token> tokenize(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  Location where{source, 0};
  if (text.size() > max_text_bytes)
    where.fail("pipeline text is limited to {} bytes", with_commas(max_text_bytes));

  std::vector<Token> tokens;
  std::size_t end_of_last = 0;
  while (where.offset < text.size()) {
    const std::string_view rest = text.substr(where.offset);
    if (const std::size_t blank = blank_length(rest); blank > 0) {
      where.offset += blank;
    } else {
      where.offset += tokens.emplace_back(read_token(rest, where)).text.size();
      end_of_last = where.offset;
    }
  }
  tokens.push_back({Token::Kind::end, text.substr(end_of_last, 0)});
  return tokens;
}

}  // namespace pf::text
