// Evaluates expressions, always from left to right.
#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "glsl/tracer.hpp"

namespace pf::glsl {
namespace {

using Kind = Expression::Kind;

/// About how many instructions it takes to read one channel at one pixel.
constexpr int load_cost = 4;

bool is_sum(const Expression& operation) { return operation.text == "+" || operation.text == "-"; }
bool is_product(const Expression& expression) {
  return expression.kind == Kind::binary && expression.text == "*";
}

int cost_of(std::string_view op, const Type& a, const Type& b) {
  const int each = op == "/" || op == "%" ? 5 : op == "*" && a.is_matrix() && b.is_matrix() ? b.rows : 1;
  return each * std::max(a.size(), b.size());
}

Value literal(Base base, std::uint32_t bits) {
  if (base == Base::boolean) return ir::boolean(bits != 0);
  return base == Base::f32 ? Value(std::bit_cast<float>(bits)) : Value(std::bit_cast<std::int32_t>(bits));
}

}  // namespace

Datum Tracer::evaluate(const Expression& expression) {
  const Visit visit(*this, expression.where);
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Kind::literal:
      return {expression.type.builtin, {literal(expression.type.builtin.base, expression.bits)}};
    case Kind::variable:
    case Kind::field:
    case Kind::index: return load(locate(expression));
    case Kind::length: {
      const Type type = locate(operands[0]).type;
      if (type.elements() == 0) expression.where.fail("{} has no length()", to_text(type));
      return {{Base::i32}, {type.elements()}};
    }
    case Kind::unary: {
      const Datum operand = evaluate(operands[0]);
      if (operands[0].kind != Kind::literal) spend(operand.type.size(), expression.where);
      return unary(expression.text, operand, expression.where);
    }
    case Kind::binary: return evaluate_binary(expression);
    case Kind::choice: return choice(expression);
    case Kind::assign: return assign(expression);
    case Kind::comma:
      for (const Expression& operand : std::span(operands).first(operands.size() - 1)) evaluate(operand);
      return evaluate(operands.back());
    case Kind::call: return call(expression);
    case Kind::construct: return evaluate_construct(expression);
    case Kind::image_call: return image_call(expression);
  }
  internal_error("unknown kind of expression");
}

Place Tracer::locate(const Expression& expression) {
  const Location& where = expression.where;
  if (expression.kind == Kind::variable) {
    const Symbol& symbol = symbols_[expression.variable];
    if (symbol.slots.empty())
      where.fail("'{}' is needed before its declaration is reached; move that up", expression.text);
    return whole(expression, symbol.type);
  }
  if (expression.kind != Kind::field && expression.kind != Kind::index) return whole(evaluate(expression));
  const Visit visit(*this, where);
  Place outer = locate(expression.operands[0]);
  if (expression.kind == Kind::field) return field_of(std::move(outer), expression.text, where);
  const Datum index = evaluate(expression.operands[1]);
  const Type type = outer.type;
  Place element = element_of(std::move(outer), index, where);
  if (expression.operands[1].kind == Kind::literal &&
      index[0].imm() >= static_cast<std::uint32_t>(type.elements()))
    expression.operands[1].where.fail("{} has no element {}", to_text(type), index[0].imm());
  return element;
}

Value Tracer::condition(const Expression& expression) {
  return coerce(evaluate(expression), {Base::boolean}, expression.where)[0];
}

/// A product that is written as a term of a sum is not rounded. If both terms are, that goes for the first.
Datum Tracer::evaluate_binary(const Expression& expression) {
  const Expression& left = expression.operands[0];
  if (!is_sum(expression) || !is_product(left)) return combine(evaluate(left), expression);
  const Datum a = evaluate(left.operands[0]);
  const Datum b = evaluate(left.operands[1]);
  const Datum c = evaluate(expression.operands[1]);
  spend(cost_of("*", a.type, b.type), expression.where);
  return multiply_add(a, b, left.where, expression.text, c, true, expression.where);
}

/// Applies the operator to `left` and its own second operand.
Datum Tracer::combine(const Datum& left, const Expression& operation) {
  const Expression& right = operation.operands[1];
  if (is_sum(operation) && is_product(right)) {
    const Datum a = evaluate(right.operands[0]);
    const Datum b = evaluate(right.operands[1]);
    spend(cost_of("*", a.type, b.type), operation.where);
    return multiply_add(a, b, right.where, operation.text, left, false, operation.where);
  }
  const Datum b = evaluate(right);
  spend(cost_of(operation.text, left.type, b.type), operation.where);
  return binary(operation.text, left, b, operation.where);
}

Datum Tracer::assign(const Expression& expression) {
  const Place place = locate(expression.operands[0]);
  const bool is_plain = expression.text.empty();
  const Datum old = is_plain ? Datum() : load(place);
  const Datum value = coerce(is_plain ? evaluate(expression.operands[1]) : combine(old, expression),
                             place.type, expression.where);
  store(place, value, expression.where);
  return expression.yields_old ? old : value;
}

Datum Tracer::choice(const Expression& expression) {
  const std::vector<Expression>& operands = expression.operands;
  const Location& where = expression.where;
  const Value test = condition(operands[0]);
  const VariableId result = expression.variable;
  if (!checking()) {
    const Type type = choice_types_.at(&expression);
    const auto arm = [&](int side) { set(result, coerce(evaluate(operands[side]), type, where).values); };
    declare(result, zero(type));
    fork(&expression, test, where, [&] { arm(1); }, [&] { arm(2); });
    return value_of(result);
  }
  Data sides;
  const auto arm = [&](int side) {
    sides.push_back(expression.text == "?" ? evaluate(operands[side])
                                           : Datum{{Base::boolean}, {condition(operands[side])}});
  };
  fork(&expression, test, where, [&] { arm(1); }, [&] { arm(2); });
  const Type type = converts(sides[0].type, sides[1].type) ? sides[1].type : sides[0].type;
  if (!converts(sides[1].type, type))
    where.fail("the two sides of ?: are {} and {}", to_text(sides[0].type), to_text(sides[1].type));
  choice_types_[&expression] = type;
  if (type.size() > 0) effects_[&expression].add_write(result, {0, type.size() - 1});
  spend(type.size(), where);
  return is_constant(test) ? coerce(sides[test.imm() != 0 ? 0 : 1], type, where) : unknown(type);
}

Datum Tracer::evaluate_construct(const Expression& expression) {
  Data arguments;
  for (const Expression& operand : expression.operands) arguments.push_back(evaluate(operand));
  return construct(resolve(expression.type, count(arguments)), arguments, expression.where);
}

Datum Tracer::image_call(const Expression& call) {
  const int image = call.variable;
  if (call.text == "size") {
    if (!call.operands.empty()) call.where.fail("size takes the name of an image");
    const Type pair{Base::f32, 2};
    return checking() ? unknown(pair) : Datum{pair, environment_->size(image)};
  }
  const bool is_sample = call.text == "sample";
  Pixel place;
  bool suits = true;
  for (const Expression& operand : call.operands) {
    const Datum given = evaluate(operand);
    suits &= given.type.is_numeric();
    if (!suits) break;
    for (const Value value : is_sample ? convert(given, Base::f32).values : given.values)
      place.push_back(value);
  }
  if (!suits || place.size() != 2) {
    call.where.fail("{0} takes {1}, as two numbers or a vector, perhaps after the name of an image",
                    call.text, is_sample ? "a position" : "an offset");
  }
  const Type type = externals_[image].length > 0 ? Type{Base::f32} : externals_[image];
  spend(std::int64_t{load_cost} * type.size() * (is_sample ? 6 : 1), call.where);
  if (checking()) return unknown(type);
  return {type, is_sample ? environment_->sample(image, place[0], place[1])
                          : environment_->at(image, place[0], place[1])};
}

}  // namespace pf::glsl
