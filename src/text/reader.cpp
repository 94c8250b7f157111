// Reads expressions by recursive descent.
#include "text/reader.hpp"

#include <algorithm>
#include <utility>

#include "base/budget.hpp"
#include "base/strings.hpp"
#include "text/commas.hpp"
#include "text/evaluate.hpp"

namespace pf::text {
namespace {

/// Brackets and operators above one operand. It bounds every recursion over an expression.
constexpr int max_depth = 256;

[[noreturn]] void too_deep(const Location& where) {
  where.fail("an expression nests at most {} brackets and operators", max_depth);
}

/// A run of operators grows a tree without deepening the parser's own recursion.
void adopt(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > max_depth) too_deep(parent.where);
  parent.operands.push_back(std::move(operand));
}

}  // namespace

Reader::Reader(std::string_view text, std::string_view origin)
    : source_(std::make_shared<Source>(Source{std::string(text), std::string(origin)})),
      tokens_(tokenize(source_)) {}

Expression Reader::lone_expression() {
  Expression value = expression();
  if (peek().kind != Token::Kind::end) {
    if (!doubtful_commas(source_->text).empty()) here().fail("{}, and a list needs [brackets]", point_hint);
    unexpected("the end of the value; a list needs [brackets]");
  }
  return value;
}

Expression Reader::expression(int depth) { return operations(depth, {"<", ">", "<=", ">="}, &Reader::sum); }
Expression Reader::sum(int depth) { return operations(depth, {"+", "-"}, &Reader::product); }
Expression Reader::product(int depth) { return operations(depth, {"*", "/"}, &Reader::factor); }

Expression Reader::operations(int depth, std::initializer_list<std::string_view> operators,
                              Expression (Reader::*operand)(int)) {
  Expression left = (this->*operand)(depth);
  while (std::ranges::count(operators, peek().text) != 0) {
    Expression operation{.kind = Expression::Kind::call, .where = here(), .name = std::string(peek().text)};
    ++next_;
    adopt(operation, std::move(left));
    adopt(operation, (this->*operand)(depth));
    left = std::move(operation);
  }
  return left;
}

Expression Reader::factor(int depth) {
  if (depth > max_depth) too_deep(here());
  const Token& token = peek();
  Expression result{.where = here(), .number = token.number};
  const auto add_operand = [&] { adopt(result, expression(depth + 1)); };
  if (accept("+")) return factor(depth + 1);
  if (accept("-")) {
    adopt(result, {.where = result.where, .number = -1});
    adopt(result, factor(depth + 1));
    result.kind = Expression::Kind::call;
    result.name = "*";
  } else if (accept("(")) {
    result = expression(depth + 1);
    expect(")", "')'");
  } else if (accept("[")) {
    result.kind = Expression::Kind::list;
    separated("]", add_operand);
  } else if (accept(Token::Kind::string)) {
    result.kind = Expression::Kind::string;
    result.name = token.text.substr(1, token.text.size() - 2);
  } else if (accept(Token::Kind::name)) {
    result.name = image_name(token.text);
    result.kind = accept("(") ? Expression::Kind::call : Expression::Kind::name;
    if (result.kind == Expression::Kind::call) separated(")", add_operand);
  } else if (!accept(Token::Kind::number)) {
    unexpected("a value");
  }
  return result;
}

Location Reader::here() const {
  return {source_, static_cast<std::size_t>(peek().text.data() - source_->text.data())};
}

std::string_view Reader::text_since(const Token& first) const {
  return {first.text.begin(), tokens_[next_ - 1].text.end()};
}

bool Reader::advance_if(bool matches) {
  if (matches) ++next_;
  return matches;
}

bool Reader::accept_keyword(std::string_view keyword) {
  return advance_if(lowercase(peek().text) == keyword);
}

void Reader::expect(std::string_view symbol, std::string_view what) {
  if (!accept(symbol)) unexpected(what);
}

std::string_view Reader::expect_name(std::string_view what) {
  if (!accept(Token::Kind::name)) unexpected(what);
  return tokens_[next_ - 1].text;
}

void Reader::unexpected(std::string_view wanted) const {
  if (peek().kind == Token::Kind::end) here().fail("expected {}, but the text ends", wanted);
  here().fail("expected {}, not '{}'", wanted, peek().text.substr(0, 40));
}

std::string Reader::image_name(std::string_view written) {
  return std::string(lowercase(written) == main_input ? main_input : written);
}

Argument parse_value(std::string_view text, std::string_view origin) {
  const Budget budget;
  const Expression expression = Reader(text, origin).lone_expression();
  Budget::reach(expression.where);
  return to_argument(param_value(expression));
}

}  // namespace pf::text
