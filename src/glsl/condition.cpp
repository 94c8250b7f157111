// Evaluates the condition of an #if.
#include <bit>

#include "glsl/preprocessor.hpp"

namespace pf::glsl {
namespace {

/// In 32 bits that wrap, with 0 for a division by 0, as in the language itself.
std::int32_t apply(std::string_view op, std::int64_t a, std::int64_t b) {
  if (op == "+") return static_cast<std::int32_t>(a + b);
  if (op == "-") return static_cast<std::int32_t>(a - b);
  if (op == "*") return static_cast<std::int32_t>(a * b);
  if (op == "/") return static_cast<std::int32_t>(b == 0 ? 0 : a / b);
  if (op == "%") return static_cast<std::int32_t>(b == 0 ? a : a % b);
  if (op == "<<") return static_cast<std::int32_t>(a << (b & 31));
  if (op == ">>") return static_cast<std::int32_t>(a >> (b & 31));
  if (op == "&") return static_cast<std::int32_t>(a & b);
  if (op == "|") return static_cast<std::int32_t>(a | b);
  if (op == "^") return static_cast<std::int32_t>(a ^ b);
  if (op == "&&") return a != 0 && b != 0 ? 1 : 0;
  if (op == "||") return a != 0 || b != 0 ? 1 : 0;
  if (op == "^^") return (a != 0) != (b != 0) ? 1 : 0;
  if (op == "!=") return a != b ? 1 : 0;
  return op.find(a < b ? '<' : a > b ? '>' : '=') != std::string_view::npos ? 1 : 0;
}

class Condition {
 public:
  Condition(std::span<const Token> tokens, const Location& where) : rest_(tokens), where_(where) {}

  std::int32_t whole() {
    const std::int32_t value = operations(1, 0);
    if (!rest_.empty()) refuse(take());
    return value;
  }

 private:
  std::int32_t operations(int lowest, int depth) {
    std::int32_t left = operand(depth);
    while (!rest_.empty() && precedence(rest_.front().text) >= lowest) {
      const std::string_view op = take().text;
      left = apply(op, left, operations(precedence(op) + 1, depth + 1));
    }
    return left;
  }

  std::int32_t operand(int depth) {
    check_nesting(depth, where_);
    const Token& token = take();
    if (token.kind == Token::Kind::name) return token.text == "true" ? 1 : 0;
    if (token.kind == Token::Kind::number)
      return std::bit_cast<std::int32_t>(integer_value(token.text, {where_.source, token.offset}));
    if (token.text == "+" || token.text == "-") return apply(token.text, 0, operand(depth + 1));
    if (token.text == "!") return operand(depth + 1) == 0 ? 1 : 0;
    if (token.text == "~") return ~operand(depth + 1);
    if (token.text != "(") refuse(token);
    const std::int32_t value = operations(1, depth + 1);
    if (const Token& closer = take(); closer.text != ")") refuse(closer);
    return value;
  }

  const Token& take() {
    if (rest_.empty()) where_.fail("this condition ends too soon");
    const Token& token = rest_.front();
    rest_ = rest_.subspan(1);
    return token;
  }

  [[noreturn]] void refuse(const Token& token) const {
    Location{where_.source, token.offset}.fail("unexpected '{}' in a condition", token.text.substr(0, 40));
  }

  std::span<const Token> rest_;
  const Location& where_;
};

}  // namespace

std::int64_t condition_value(std::span<const Token> tokens, const Location& where) {
  return Condition(tokens, where).whole();
}

}  // namespace pf::glsl
