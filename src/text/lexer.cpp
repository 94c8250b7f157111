// Cuts pipeline text into tokens, and names the characters that editors slip into it.
#include "text/lexer.hpp"

#include <algorithm>
#include <charconv>

#include "base/characters.hpp"
#include "base/strings.hpp"
#include "glsl/lexer.hpp"
#include "ops/op.hpp"

namespace pf::text {
namespace {

constexpr std::size_t max_text_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_tokens = 300'000;

/// The length of the white space or comment that `rest` starts with.
std::size_t blank_length(std::string_view rest) {
  if (rest.front() == '#') return first_line(rest).size();
  if (const std::size_t invisible = invisible_length(rest); invisible > 0) return invisible;
  return std::min(rest.find_first_not_of(" \t\r\n\f\v"), rest.size());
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

std::string_view past_blanks(std::string_view rest) {
  while (!rest.empty() && blank_length(rest) > 0) rest.remove_prefix(blank_length(rest));
  return rest;
}

/// The length of a first line that is a title, or else 0. Since a mistyped stage must not pass for one, it
/// starts with TITLE, or reads as prose: two words, of which the first has a capital and is no op or keyword.
std::size_t title_length(std::string_view rest) {
  const std::string_view line = first_line(rest);
  const std::string first = lowercase(line.substr(0, name_length(line)));
  const std::string_view tail = past_blanks(line.substr(first.size()));
  if (tail.empty() || name_length(past_blanks(rest.substr(line.size()))) == 0) return 0;
  if (first == "title")
    return std::string_view("=|;").find(tail.front()) == std::string_view::npos ? line.size() : 0;
  const bool is_taken = ops::find_op(first) != nullptr || first == "in" || first == "out" ||
                        first == "param" || first == "input";
  const bool is_prose = line.front() >= 'A' && line.front() <= 'Z' && name_length(tail) > 0 &&
                        line.find_first_of("|=;{") == std::string_view::npos;
  return is_prose && !is_taken ? line.size() : 0;
}

/// Whether `rest` starts with the EXPR of `map(EXPR)`, given the tokens before it.
bool starts_expression_code(const std::vector<Token>& tokens, std::string_view rest, const Location& where) {
  if (tokens.size() < 2 || tokens.back().text != "(" || rest.front() == ')' || rest.front() == '{')
    return false;
  const Token& name = tokens[tokens.size() - 2];
  const ops::Op* const op = name.kind == Token::Kind::name ? ops::find_op(name.text) : nullptr;
  if (op == nullptr || op->args.empty() || op->args.front().type != ops::Parameter::Type::code) return false;
  const std::string_view after_name = past_blanks(rest.substr(name_length(rest)));
  if (after_name.starts_with('=') && !after_name.starts_with("==")) return false;
  const std::size_t inside = glsl::code_length(where, ")");
  return inside == rest.size() || !past_blanks(rest.substr(inside + 1)).starts_with('{');
}

Token read_block(std::string_view rest, const Location& where) {
  const std::size_t length = glsl::code_length({where.source, where.offset + 1}, "}") + 2;
  if (length > rest.size()) where.fail("this '{{' has no '}}'");
  return {Token::Kind::code, rest.substr(0, length)};
}

Token read_token(std::string_view rest, const Location& where) {
  const char first = rest.front();
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1])))
    return read_number(rest, where);
  if (is_letter(first)) return {Token::Kind::name, rest.substr(0, name_length(rest))};
  if (first == '{') return read_block(rest, where);
  if (first == '"' || first == '\'') {
    const std::size_t close = rest.find_first_of(std::string{first, '\r', '\n'}, 1);
    if (close == std::string_view::npos || rest[close] != first) {
      const auto fault = typographic_fault(first_line(rest));
      where.fail("this string has no closing quote{}", fault ? "; " + *fault : "");
    }
    return {Token::Kind::string, rest.substr(0, close + 1)};
  }
  if (first == '<' || first == '>')
    return {Token::Kind::symbol, rest.substr(0, rest.substr(1).starts_with('=') ? 2 : 1)};
  if (std::string_view("|()[],;=+-*/").find(first) == std::string_view::npos)
    where.raise(unexpected_character(rest));
  return {Token::Kind::symbol, rest.substr(0, 1)};
}

}  // namespace

std::vector<Token> tokenize(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  Location where{source, 0};
  if (text.size() > max_text_bytes)
    where.fail("pipeline text is limited to {} bytes", with_commas(max_text_bytes));
  check_encoding(*source);
  const std::string_view start = past_blanks(text);
  where.offset = text.size() - start.size() + title_length(start);

  std::vector<Token> tokens;
  std::size_t end_of_last = 0;
  while (where.offset < text.size()) {
    const std::string_view rest = text.substr(where.offset);
    if (const std::size_t blank = blank_length(rest); blank > 0) {
      where.offset += blank;
      continue;
    }
    if (tokens.size() == max_tokens)
      where.fail("pipeline text is limited to {} tokens", with_commas(max_tokens));
    tokens.push_back(rest.front() != ',' && starts_expression_code(tokens, rest, where)
                         ? Token{Token::Kind::code, rest.substr(0, glsl::code_length(where, ",)"))}
                         : read_token(rest, where));
    end_of_last = where.offset += tokens.back().text.size();
  }
  tokens.push_back({Token::Kind::end, text.substr(end_of_last, 0)});
  return tokens;
}

}  // namespace pf::text
