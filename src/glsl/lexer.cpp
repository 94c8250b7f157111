// Cuts GLSL into tokens, and finds where it ends within pipeline text.
#include "glsl/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/characters.hpp"
#include "base/strings.hpp"

namespace pf::glsl {
namespace {

constexpr auto npos = std::string_view::npos;

/// The length of the comment that `rest` starts with, if any.
std::size_t comment_length(std::string_view rest, const Location& where) {
  if (rest.starts_with("//")) return first_line(rest).size();
  if (!rest.starts_with("/*")) return 0;
  const std::size_t close = rest.find("*/", 2);
  if (close == npos) where.fail("this comment has no closing */");
  return close + 2;
}

/// The length of a blank that ends no line.
std::size_t blank_length(std::string_view rest, const Location& where) {
  for (const std::string_view continuation : {"\\\r\n", "\\\r", "\\\n"}) {
    if (rest.starts_with(continuation)) return continuation.size();
  }
  if (const std::size_t invisible = invisible_length(rest); invisible > 0) return invisible;
  return std::string_view(" \t\f\v").find(rest.front()) != npos ? 1 : comment_length(rest, where);
}

/// It takes in whatever letters follow, for the parser to judge.
std::size_t number_length(std::string_view rest) {
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t n = 1;
  for (; n < rest.size(); ++n) {
    const char c = rest[n];
    const bool signs_exponent =
        !is_hex && (c == '+' || c == '-') && (rest[n - 1] == 'e' || rest[n - 1] == 'E');
    if (!is_digit(c) && !is_letter(c) && c != '.' && !signs_exponent) break;
  }
  return n;
}

std::size_t symbol_length(std::string_view rest) {
  constexpr auto long_symbols =
      std::to_array<std::string_view>({"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^",
                                       "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"});
  for (const std::string_view symbol : long_symbols) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  std::size_t n = 1;  // All of a UTF-8 character.
  while (n < rest.size() && !starts_character(rest[n])) ++n;
  return n;
}

Token read_token(std::string_view rest) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1])))
    return {Token::Kind::number, rest.substr(0, number_length(rest))};
  if (!is_letter(rest[0])) return {Token::Kind::symbol, rest.substr(0, symbol_length(rest))};
  return {Token::Kind::name, rest.substr(0, name_length(rest))};
}

}  // namespace

Tokens tokenize(std::string_view text, const Location& start) {
  Tokens tokens;
  Location where = start;
  bool starts_line = true;
  while (!text.empty()) {
    std::size_t length = blank_length(text, where);
    if (text.front() == '\n' || text.front() == '\r') {
      starts_line = true;
      length = 1;
    } else if (length == 0) {
      if (tokens.size() == max_tokens)
        where.fail("pixel code has at most {} tokens", with_commas(max_tokens));
      Token& token = tokens.emplace_back(read_token(text));
      token.offset = where.offset;
      token.starts_line = std::exchange(starts_line, false);
      length = token.text.size();
    }
    text.remove_prefix(length);
    where.offset += length;
  }
  return tokens;
}

std::size_t code_length(const Location& start, std::string_view closers) {
  const std::string_view text = start.source->text;
  const std::string_view brackets = closers == "}" ? "{}" : "()";
  Location where = start;
  for (int depth = 0; where.offset < text.size();) {
    const char c = text[where.offset];
    if (depth == 0 && closers.find(c) != npos) break;
    depth += c == brackets[0] ? 1 : c == brackets[1] ? -1 : 0;
    where.offset += std::max<std::size_t>(comment_length(text.substr(where.offset), where), 1);
  }
  return where.offset - start.offset;
}

int precedence(std::string_view symbol) {
  constexpr auto levels = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                           {"^^", 2},
                                                                           {"&&", 3},
                                                                           {"|", 4},
                                                                           {"^", 5},
                                                                           {"&", 6},
                                                                           {"==", 7},
                                                                           {"!=", 7},
                                                                           {"<", 8},
                                                                           {">", 8},
                                                                           {"<=", 8},
                                                                           {">=", 8},
                                                                           {"<<", 9},
                                                                           {">>", 9},
                                                                           {"+", 10},
                                                                           {"-", 10},
                                                                           {"*", 11},
                                                                           {"/", 11},
                                                                           {"%", 11}});
  for (const auto& [known, level] : levels) {
    if (known == symbol) return level;
  }
  return 0;
}

std::uint32_t integer_value(std::string_view digits, const Location& where) {
  const std::string_view written = digits.substr(0, 40);
  if (digits.ends_with('u') || digits.ends_with('U')) digits.remove_suffix(1);
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (is_hex) digits.remove_prefix(2);
  std::uint32_t value = 0;
  const char* const first = digits.data();
  const char* const last = first + digits.size();
  const auto [end, error] = std::from_chars(first, last, value, is_hex ? 16 : written[0] == '0' ? 8 : 10);
  if (error == std::errc::result_out_of_range) where.fail("{} does not fit in 32 bits", written);
  if (error != std::errc() || end != last) where.fail("malformed number '{}'", written);
  return value;
}

}  // namespace pf::glsl
