// Arithmetic on numbers and lists, as Scalars, so that params stay symbolic.
#include "text/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"

namespace pf::text {
namespace {

using ir::HostOp;
using ir::Scalar;
using ops::Arg;

/// Lists of lists are flattened, so without this a few params could make one of any length.
constexpr std::size_t max_list_size = std::size_t{1} << 18U;

struct Constant {
  std::string_view name;
  Arg::Kind kind;
  double value;
};

constexpr auto constants =
    std::to_array<Constant>({{"true", Arg::Kind::flag, 1},
                             {"false", Arg::Kind::flag, 0},
                             {"pi", Arg::Kind::number, std::numbers::pi},
                             {"inf", Arg::Kind::number, std::numeric_limits<double>::infinity()}});

template <HostOp op>
Scalar host(const Scalar& a, const Scalar& b) {
  return Scalar::apply(op, a, b);
}

/// These go element by element. `sum` alone takes a list as a whole.
struct Function {
  std::string_view name;
  std::size_t arity;
  Scalar (*apply)(const Scalar&, const Scalar&);
};

constexpr auto functions = std::to_array<Function>({
    {"+", 2, host<HostOp::add>},
    {"-", 2, host<HostOp::sub>},
    {"*", 2, host<HostOp::mul>},
    {"/", 2, host<HostOp::div>},
    {"abs", 1, [](const Scalar& a, const Scalar&) { return abs(a); }},
    {"ceil", 1, [](const Scalar& a, const Scalar&) { return ceil(a); }},
    {"cos", 1, host<HostOp::cos>},
    {"exp", 1, host<HostOp::exp>},
    {"floor", 1, host<HostOp::floor>},
    {"max", 2, host<HostOp::max>},
    {"min", 2, host<HostOp::min>},
    {"pow", 2, host<HostOp::pow>},
    {"round", 1, host<HostOp::round>},
    {"sin", 1, host<HostOp::sin>},
    {"sqrt", 1, [](const Scalar& a, const Scalar&) { return host<HostOp::pow>(a, 0.5); }},
    {"sum", 1, nullptr},
});

void check_length(const Arg& list, const Location& where) {
  if (list.numbers.size() > max_list_size)
    where.fail("a list has at most {} numbers", with_commas(max_list_size));
}

Arg look_up(const Expression& name, const Scope& scope) {
  if (const auto param = scope.find(name.name); param != scope.end()) {
    check_length(param->second, name.where);
    Budget::spend(Resource::numbers, param->second.numbers.size());
    return {.kind = param->second.kind,
            .numbers = param->second.numbers,
            .word = name.name,
            .where = name.where,
            .picture = param->second.picture};
  }
  if (const auto* constant = std::ranges::find(constants, lowercase(name.name), &Constant::name);
      constant != constants.end()) {
    return {.kind = constant->kind, .numbers = {constant->value}, .where = name.where};
  }
  if (lowercase(name.name) == "nan")
    return {.numbers = {NAN}, .where = name.where};  // A param may be so called.
  std::vector<std::string_view> names;
  for (const auto& [known, value] : scope) {
    if (value.kind != Arg::Kind::image) names.push_back(known);
  }
  for (const Constant& constant : constants) names.push_back(constant.name);
  const std::string hint = suggestion(name.name, names);
  name.where.fail("unknown name '{}'{}", name.name,
                  hint.ends_with('?') ? hint : "; give a number, or declare it with param");
}

Arg evaluate_numbers(const Expression& expression, const Scope& scope) {
  Arg arg = evaluate(expression, scope);
  if (arg.kind != Arg::Kind::number && arg.kind != Arg::Kind::list) {
    expression.where.fail("expected a number or a list, not {}", describe(arg.kind));
  }
  return arg;
}

Arg make_list(const Expression& list, const Scope& scope) {
  Arg result{.kind = Arg::Kind::list, .where = list.where};
  for (const Expression& item : list.operands) {
    const std::vector<Scalar> numbers = evaluate_numbers(item, scope).numbers;
    Budget::spend(Resource::numbers, numbers.size());
    result.numbers.insert(result.numbers.end(), numbers.begin(), numbers.end());
    check_length(result, list.where);
  }
  return result;
}

const Function& function_of(const Expression& call) {
  const auto* function = std::ranges::find(functions, lowercase(call.name), &Function::name);
  if (function == functions.end()) {
    std::vector<std::string_view> names;
    for (const Function& known : functions) {
      if (known.name.size() > 1) names.push_back(known.name);
    }
    call.where.fail("unknown function '{}'{}", call.name, suggestion(call.name, names));
  }
  if (call.operands.size() != function->arity) {
    call.where.fail("{} takes {}, not {}", function->name,
                    function->arity == 1 ? "1 argument" : "2 arguments", call.operands.size());
  }
  return *function;
}

Arg make_call(const Expression& call, const Scope& scope) {
  const Function& function = function_of(call);
  const Arg a = evaluate_numbers(call.operands.front(), scope);
  const Arg b = function.arity == 2 ? evaluate_numbers(call.operands.back(), scope) : a;
  const Location& start = a.where.offset < call.where.offset ? a.where : call.where;
  if (function.apply == nullptr) return {.numbers = {sum(a.numbers)}, .where = start};

  const bool a_is_list = a.kind == Arg::Kind::list;
  const bool b_is_list = b.kind == Arg::Kind::list;
  if (a_is_list && b_is_list && a.numbers.size() != b.numbers.size()) {
    call.where.fail("these lists have {} and {} numbers", a.numbers.size(), b.numbers.size());
  }
  Arg result = a_is_list ? a : b;
  result.where = start;
  Budget::spend(Resource::numbers, result.numbers.size());
  for (std::size_t i = 0; i < result.numbers.size(); ++i) {
    result.numbers[i] = function.apply(a.numbers[a_is_list ? i : 0], b.numbers[b_is_list ? i : 0]);
  }
  return result;
}

Arg as_word(const Expression& expression) {
  return {.kind = Arg::Kind::word, .word = ops::standard_word(expression.name), .where = expression.where};
}

/// A bare name means what the parameter takes.
Arg evaluate_as(ops::Parameter::Type type, const Expression& given, const Scope& scope) {
  using Type = ops::Parameter::Type;
  const bool is_name = given.kind == Expression::Kind::name;
  if (type == Type::word && is_name) return as_word(given);
  if (type == Type::text && (is_name || given.kind == Expression::Kind::string)) {
    return {.kind = Arg::Kind::word, .word = given.name, .where = given.where};
  }
  if (type == Type::image && is_name && !scope.contains(given.name)) {
    const std::string hint = suggestion(given.name, image_names(scope));
    given.where.fail(
        "unknown image '{}'{}", given.name,
        hint.ends_with('?') ? hint : fmt::format("; declare it first, as in: input {};", given.name));
  }
  return evaluate(given, scope);
}

}  // namespace

bool is_constant(std::string_view name) {
  return std::ranges::count(constants, lowercase(name), &Constant::name) != 0;
}

Arg evaluate(const Expression& expression, const Scope& scope) {
  switch (expression.kind) {
    case Expression::Kind::number: return {.numbers = {expression.number}, .where = expression.where};
    case Expression::Kind::name: return look_up(expression, scope);
    case Expression::Kind::string: return as_word(expression);
    case Expression::Kind::code:
      return {.kind = Arg::Kind::code, .word = expression.name, .where = expression.where};
    case Expression::Kind::list: return make_list(expression, scope);
    case Expression::Kind::call: return make_call(expression, scope);
  }
  internal_error("unknown kind of expression");
}

Arg param_value(const Expression& expression) {
  Arg value = evaluate(expression, {});
  if (value.kind == Arg::Kind::word) value.where.fail("a param is a number, a list, true or false");
  return value;
}

ops::Args evaluate(const Stage& stage, const Scope& scope) {
  std::vector<std::optional<Arg>> values(stage.args.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Expression>& given = stage.args[i];
    if (!given) continue;
    const ops::Parameter& parameter = stage.op->args[i];
    parameter.check(values[i].emplace(evaluate_as(parameter.type, *given, scope)));
  }
  ops::Args args(stage.op->args, std::move(values), stage.where);
  if (stage.op->check != nullptr) stage.op->check(args);
  if (stage.file) args.set_file(stage.file->content);
  if (stage.code) {
    Scope used;
    for (const auto& [inner, outer] : stage.uses) {
      Budget::spend(Resource::numbers, scope.at(outer).numbers.size());
      used.emplace(inner, scope.at(outer));
    }
    args.set_code(*stage.code, std::move(used));
  }
  return args;
}

std::vector<std::string_view> image_names(const Scope& scope) {
  std::vector<std::string_view> names;
  for (const auto& [name, value] : scope) {
    if (value.kind == Arg::Kind::image) names.push_back(name);
  }
  return names;
}

}  // namespace pf::text
