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
#include "ops/device_numbers.hpp"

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
Scalar step(ir::HostProgram& /*host*/, const Scalar& a, const Scalar& b) {
  return Scalar::apply(op, a, b);
}

Scalar is_at_most(ir::HostProgram& /*host*/, const Scalar& a, const Scalar& b) {
  return is_number(a) * is_number(b) - (b < a);
}

/// These go element by element. `sum` alone takes a list as a whole.
struct Function {
  std::string_view name;
  std::size_t arity;
  Scalar (*apply)(ir::HostProgram&, const Scalar&, const Scalar&);
};

constexpr auto functions = std::to_array<Function>({
    {"+", 2, step<HostOp::add>},
    {"-", 2, step<HostOp::sub>},
    {"*", 2, step<HostOp::mul>},
    {"/", 2, step<HostOp::div>},
    {"<", 2, step<HostOp::less>},
    {">", 2, [](ir::HostProgram&, const Scalar& a, const Scalar& b) { return b < a; }},
    {"<=", 2, is_at_most},
    {">=", 2, [](ir::HostProgram& host, const Scalar& a, const Scalar& b) { return is_at_most(host, b, a); }},
    {"abs", 1, [](ir::HostProgram&, const Scalar& a, const Scalar&) { return abs(a); }},
    {"ceil", 1, [](ir::HostProgram&, const Scalar& a, const Scalar&) { return ceil(a); }},
    {"cos", 1, step<HostOp::cos>},
    {"exp", 1, step<HostOp::exp>},
    {"floor", 1, step<HostOp::floor>},
    {"max", 2, step<HostOp::max>},
    {"min", 2, step<HostOp::min>},
    {"pow", 2, step<HostOp::pow>},
    {"random", 2, ops::draw_uniform},
    {"random_int", 2, ops::draw_whole},
    {"random_normal", 2, ops::draw_normal},
    {"round", 1, step<HostOp::round>},
    {"sin", 1, step<HostOp::sin>},
    {"sqrt", 1, step<HostOp::sqrt>},
    {"sum", 1, nullptr},
});

/// What an expression's value depends on.
struct Context {
  const Scope& scope;
  ir::HostProgram& host;
};

Arg evaluate(const Expression& expression, const Context& context);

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

/// While text is parsed, an image has no pixels yet, and stands for one unknown number.
Arg numbers_of_image(const Expression& name, const Context& context) {
  const ops::Picture& picture = context.scope.at(name.name).picture;
  const std::vector numbers =
      picture.node < 0 ? std::vector{context.host.draw()} : numbers_of(picture, name.name, name.where);
  return {.kind = numbers.size() > 1 ? Arg::Kind::list : Arg::Kind::number,
          .numbers = numbers,
          .where = name.where};
}

Arg evaluate_numbers(const Expression& expression, const Context& context) {
  Arg arg = evaluate(expression, context);
  if (arg.kind != Arg::Kind::number && arg.kind != Arg::Kind::list) {
    expression.where.fail("expected a number or a list, not {}", describe(arg.kind));
  }
  return arg;
}

Arg make_list(const Expression& list, const Context& context) {
  Arg result{.kind = Arg::Kind::list, .where = list.where};
  for (const Expression& item : list.operands) {
    const std::vector<Scalar> numbers = evaluate_numbers(item, context).numbers;
    if (!numbers.empty() && numbers[0].layers() > 1)
      item.where.fail("an image of {} channels cannot be a part of a list", numbers[0].layers());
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
      if (known.name.size() > 2) names.push_back(known.name);
    }
    call.where.fail("unknown function '{}'{}", call.name, suggestion(call.name, names));
  }
  if (call.operands.size() != function->arity) {
    call.where.fail("{} takes {}, not {}", function->name,
                    function->arity == 1 ? "1 argument" : "2 arguments", call.operands.size());
  }
  return *function;
}

Arg make_call(const Expression& call, const Context& context) {
  const Function& function = function_of(call);
  const Arg a = evaluate_numbers(call.operands.front(), context);
  const Arg b = function.arity == 2 ? evaluate_numbers(call.operands.back(), context) : a;
  const Location& start = a.where.offset < call.where.offset ? a.where : call.where;
  if (function.apply == nullptr) return {.numbers = {sum(a.numbers)}, .where = start};

  const bool a_is_list = a.kind == Arg::Kind::list;
  const bool b_is_list = b.kind == Arg::Kind::list;
  if (a_is_list && b_is_list && a.numbers.size() != b.numbers.size()) {
    call.where.fail("these lists have {} and {} numbers", a.numbers.size(), b.numbers.size());
  }
  const auto layers_of = [](const Arg& arg) { return arg.numbers.empty() ? 1 : arg.numbers[0].layers(); };
  const auto [fewer, more] = std::minmax({layers_of(a), layers_of(b)});
  if (more > 1 && (a_is_list || b_is_list || (fewer > 1 && fewer != more)))
    call.where.fail("an image of {} channels goes only with one number, or with an image of as many", more);
  const bool compares = call.name.starts_with('<') || call.name.starts_with('>');
  if (compares && (a_is_list || b_is_list)) call.where.fail("{} compares two numbers, not lists", call.name);
  Arg result = a_is_list ? a : b;
  if (compares) result.kind = Arg::Kind::flag;
  result.where = start;
  Budget::spend(Resource::numbers, result.numbers.size());
  for (std::size_t i = 0; i < result.numbers.size(); ++i) {
    result.numbers[i] =
        function.apply(context.host, a.numbers[a_is_list ? i : 0], b.numbers[b_is_list ? i : 0]);
  }
  return result;
}

Arg as_word(const Expression& expression) {
  return {.kind = Arg::Kind::word, .word = ops::standard_word(expression.name), .where = expression.where};
}

/// A bare name means what the parameter takes.
Arg evaluate_as(ops::Parameter::Type type, const Expression& given, const Context& context) {
  using Type = ops::Parameter::Type;
  const Scope& scope = context.scope;
  if (type == Type::image && given.kind == Expression::Kind::image) return look_up(given, scope);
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
  return evaluate(given, context);
}

Arg evaluate(const Expression& expression, const Context& context) {
  switch (expression.kind) {
    case Expression::Kind::number: return {.numbers = {expression.number}, .where = expression.where};
    case Expression::Kind::name: return look_up(expression, context.scope);
    case Expression::Kind::image: return numbers_of_image(expression, context);
    case Expression::Kind::string: return as_word(expression);
    case Expression::Kind::code:
      return {.kind = Arg::Kind::code, .word = expression.name, .where = expression.where};
    case Expression::Kind::list: return make_list(expression, context);
    case Expression::Kind::call: return make_call(expression, context);
  }
  internal_error("unknown kind of expression");
}

/// Whether an image stands for numbers of which it is not yet known how many they are.
bool awaits_numbers(const Stage& stage, const Scope& scope, const ops::Args& args) {
  int images = 0;
  for_each_image(stage,
                 [&](const Expression& name) { images += scope.at(name.name).picture.node < 0 ? 1 : 0; });
  return images > std::ranges::count_if(args.values(),
                                        [](const auto& arg) { return arg && arg->kind == Arg::Kind::image; });
}

[[noreturn]] void refuse_device_number(std::string_view name, const Location& where) {
  where.fail("here {} shapes the work, so it cannot be random, a pixel of an image or an array on a device",
             name);
}

}  // namespace

void refuse_device_number(const ir::NotOnHost& needed, const Stage& stage, const ops::Args& args,
                          ir::HostProgram& host) {
  const std::vector<int> causes = host.device_numbers_behind({&needed.slot, 1});
  const auto is_cause = [&](const Scalar& number) {
    return std::ranges::binary_search(causes, host.slot_of(number));
  };
  for (std::size_t i = 0; const std::optional<Arg>& arg : args.values()) {
    if (arg && std::ranges::any_of(arg->numbers, is_cause))
      refuse_device_number(stage.op->args[i].name, arg->where);
    ++i;
  }
  refuse_device_number("a number", stage.where);
}

bool is_constant(std::string_view name) {
  return std::ranges::count(constants, lowercase(name), &Constant::name) != 0;
}

Arg param_value(const Expression& expression) {
  ir::HostProgram draws;
  Arg value = evaluate(expression, {{}, draws});
  if (std::ranges::any_of(value.numbers, &Scalar::is_on_device))
    value.where.fail("a param's value is a constant, so it cannot be random");
  if (value.kind == Arg::Kind::word) value.where.fail("a param is a number, a list, true or false");
  return value;
}

ops::Args evaluate(const Stage& stage, const Scope& scope, ir::HostProgram& host) {
  std::vector<std::optional<Arg>> values(stage.args.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::optional<Expression>& given = stage.args[i];
    if (!given) continue;
    const ops::Parameter& parameter = stage.op->args[i];
    Arg& value = values[i].emplace(evaluate_as(parameter.type, *given, {scope, host}));
    if (parameter.domain == ops::Domain::counting &&
        std::ranges::any_of(value.numbers, &Scalar::is_on_device))
      refuse_device_number(parameter.name, value.where);
    parameter.check(value);
    parameter.make_safe(value);
  }
  ops::Args args(stage.op->args, std::move(values), stage.where);
  try {
    if (stage.op->check != nullptr && !awaits_numbers(stage, scope, args)) stage.op->check(args);
  } catch (const ir::NotOnHost& needed) {
    refuse_device_number(needed, stage, args, host);
  }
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
