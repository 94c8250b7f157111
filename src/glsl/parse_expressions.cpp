// Parses expressions.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <utility>

#include "glsl/parser.hpp"

namespace pf::glsl {
namespace {

using Kind = Expression::Kind;

Expression literal(const Location& where, Base base, std::uint32_t bits) {
  return {.where = where, .type = {.builtin = {base}}, .bits = bits};
}

Expression number(std::string_view text, const Location& where) {
  if (text.find_first_of("xX") == 1 || text.find_first_of(".eEfF") == std::string_view::npos) {
    const bool is_unsigned = text.ends_with('u') || text.ends_with('U');
    return literal(where, is_unsigned ? Base::u32 : Base::i32, integer_value(text, where));
  }
  if (text.ends_with("lf") || text.ends_with("LF")) where.fail("double is not supported: there is no f64");
  const char* const first = text.data();
  const char* const last = first + text.size() - (text.ends_with('f') || text.ends_with('F') ? 1 : 0);
  float value = 0;
  const auto [end, error] = std::from_chars(first, last, value);
  if (end != last) where.fail("malformed number '{}'", text.substr(0, 40));
  if (error != std::errc()) {  // Beyond the range of a float, on one side or the other.
    const bool is_tiny =
        text.find('-') != std::string_view::npos ||
        (text.find_first_of("eE") == std::string_view::npos && text.find_first_not_of('0') == text.find('.'));
    value = is_tiny ? 0 : INFINITY;
  }
  return literal(where, Base::f32, std::bit_cast<std::uint32_t>(value));
}

/// A run of operators grows a tree without deepening the parser's own recursion.
void adopt(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  check_nesting(parent.height, parent.where);
  parent.operands.push_back(std::move(operand));
}

Expression with(Expression parent, Expression first, Expression second) {
  adopt(parent, std::move(first));
  adopt(parent, std::move(second));
  return parent;
}

Expression increment(Expression node, Expression target, bool yields_old) {
  Expression one = literal(node.where, Base::i32, 1);
  node.text.remove_suffix(1);
  node.yields_old = yields_old;
  return with(std::move(node), std::move(target), std::move(one));
}

/// The value of an int that is written out, perhaps with a sign.
std::optional<std::int64_t> written_integer(const Expression& expression) {
  if (expression.kind == Kind::unary && expression.text == "-") {
    const auto magnitude = written_integer(expression.operands[0]);
    return magnitude ? std::optional(-*magnitude) : std::nullopt;
  }
  const Base base = expression.type.builtin.base;
  if (expression.kind != Kind::literal || (base != Base::i32 && base != Base::u32)) return std::nullopt;
  return expression.bits;
}

/// Pipeline text computes 114/255 as a fraction, so the same in pixel code must not quietly be 0.
void refuse_inexact(const Expression& division) {
  const auto a = written_integer(division.operands[0]);
  const auto b = written_integer(division.operands[1]);
  if (!a || !b || (*b != 0 && *a % *b == 0)) return;
  if (*b == 0) division.where.fail("this divides an integer by 0");
  division.where.fail("{0}/{1} divides integers, which gives {2}; write {0}.0/{1} for the fraction", *a, *b,
                      *a / *b);
}

}  // namespace

/// A node for the next token, which it takes.
Expression Parser::node(Kind kind) {
  Expression node{.kind = kind, .where = here(), .text = peek().text};
  ++next_;
  return node;
}

Expression Parser::choice(Expression node, Expression condition, Expression if_true, Expression if_false) {
  node.kind = Kind::choice;
  node.variable = unit_.variables++;
  adopt(node, std::move(condition));
  return with(std::move(node), std::move(if_true), std::move(if_false));
}

std::shared_ptr<const Expression> Parser::full_expression() {
  return std::make_shared<Expression>(expression());
}

Expression Parser::expression() {
  Expression first = assignment();
  if (peek().text != ",") return first;
  Expression sequence{.kind = Kind::comma, .where = here()};
  adopt(sequence, std::move(first));
  while (accept(",")) {
    refuse_decimal_comma(next_ - 1);
    adopt(sequence, assignment());
  }
  return sequence;
}

Expression Parser::assignment() {
  const Level level(*this);
  Expression left = operations(1);
  const std::string_view op = peek().text;
  if (op == "?") {
    Expression mark = node(Kind::choice);
    Expression if_true = expression();
    expect(":");
    return choice(std::move(mark), std::move(left), std::move(if_true), assignment());
  }
  if (!op.ends_with('=') || precedence(op) != 0) return left;
  Expression assign = node(Kind::assign);
  assign.text.remove_suffix(1);
  return with(std::move(assign), std::move(left), assignment());
}

Expression Parser::initializer(const TypeName& type) {
  if (peek().text != "{") return assignment();
  Expression list = node(Kind::construct);
  list.type = type;
  arguments(list, "}");
  return list;
}

Expression Parser::operations(int lowest) {
  Expression left = unary();
  while (precedence(peek().text) >= lowest) {
    Expression op = node(Kind::binary);
    const Level level(*this);
    Expression right = operations(precedence(op.text) + 1);
    if (op.text == "&&" || op.text == "||") {
      const bool is_or = op.text == "||";
      Expression settled = literal(op.where, Base::boolean, is_or ? ~0U : 0U);
      if (is_or) std::swap(right, settled);
      left = choice(std::move(op), std::move(left), std::move(right), std::move(settled));
    } else {
      left = with(std::move(op), std::move(left), std::move(right));
      if (left.text == "/" && unit_.form != Form::shader) refuse_inexact(left);
    }
  }
  return left;
}

Expression Parser::unary() {
  const std::string_view op = peek().text;
  const bool increments = op == "++" || op == "--";
  if (!increments && op != "-" && op != "+" && op != "!" && op != "~") return postfix(primary());
  const Level level(*this);
  Expression result = node(increments ? Kind::assign : Kind::unary);
  if (increments) return increment(std::move(result), unary(), false);
  adopt(result, unary());
  return result;
}

Expression Parser::postfix(Expression operand) {
  while (true) {
    if (peek().text == "[") {
      Expression index = node(Kind::index);
      operand = with(std::move(index), std::move(operand), expression());
      expect("]");
    } else if (accept(".")) {
      if (peek().kind != Token::Kind::name) unexpected("a field or a swizzle");
      Expression field = node(Kind::field);
      if (field.text == "length" && accept("(")) {
        expect(")");
        field.kind = Kind::length;
      }
      adopt(field, std::move(operand));
      operand = std::move(field);
    } else if (peek().text == "++" || peek().text == "--") {
      operand = increment(node(Kind::assign), std::move(operand), true);
    } else {
      return operand;
    }
  }
}

Expression Parser::primary() {
  const Token& token = peek();
  const Location where = here();
  if (accept("(")) {
    if (is_type(peek()) && peek(1).text == ")")
      here().fail("a cast is not supported; write {}(value)", peek().text);
    Expression inner = expression();
    expect(")");
    return inner;
  }
  if (accept("true") || accept("false"))
    return literal(where, Base::boolean, token.text == "true" ? ~0U : 0U);
  if (token.kind == Token::Kind::number) return number(tokens_[next_++].text, where);
  if (token.kind != Token::Kind::name) unexpected("a value");
  if (!is_type(token)) return peek(1).text == "(" ? call() : variable();
  Expression construct{.kind = Kind::construct, .where = where, .type = type_name()};
  expect("(");
  arguments(construct, ")");
  return construct;
}

Expression Parser::variable() {
  const Meaning* const meaning = find(peek().text);
  const std::optional<External> known = meaning == nullptr ? known_.find(peek().text) : std::nullopt;
  if (meaning == nullptr && !known) unknown_name();
  const int external = known ? use_external(*known, true) : 0;
  if (known && (peek(1).text == "[" || (peek(1).text == "." && peek(2).text == "length")))
    unit_.externals[external].is_indexed = true;
  const VariableId id = known ? unit_.external_variables[external] : meaning->id;
  Expression variable = node(Kind::variable);
  variable.variable = id;
  return variable;
}

Expression Parser::call() {
  const bool is_users = unit_.overloads.contains(peek().text);
  if (!is_users) refuse_unsupported();
  Expression call = node(Kind::call);
  expect("(");
  if (peek(1).text == ")") accept("void");
  if (!is_users && unit_.form != Form::shader &&
      (call.text == "at" || call.text == "sample" || call.text == "size"))
    image_argument(call);
  arguments(call, ")");
  return call;
}

/// Takes the name of an image, if the arguments start with one.
void Parser::image_argument(Expression& call) {
  std::optional<External> image = find(peek().text) == nullptr ? known_.find(peek().text) : std::nullopt;
  const bool is_named = image && image->is_image && peek(1).text == (call.text == "size" ? ")" : ",");
  if (!is_named) image = known_.find(own_pixel);
  if (!image || !image->is_image) {
    if (peek().kind == Token::Kind::name && peek(1).text == ",") variable();  // For a misspelt name.
    call.where.fail("there is no image p here, so {} needs the name of one first", call.text);
  }
  call.kind = Kind::image_call;
  call.variable = use_external(*image, false);
  if (is_named) next_ += call.text == "size" ? 1 : 2;
}

void Parser::arguments(Expression& call, std::string_view closer) {
  while (!accept(closer)) {
    if (!call.operands.empty() && !accept(",")) unexpected(fmt::format("',' or '{}'", closer));
    if (closer == "}" && accept(closer)) return;
    adopt(call, assignment());
  }
}

}  // namespace pf::glsl
