// Chooses among overloads, and inlines calls.
#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "glsl/tracer.hpp"
#include "ir/elementary.hpp"
#include "ir/random.hpp"

namespace pf::glsl {
namespace {

using Kind = Statement::Kind;

/// Loops and switches are given the benefit of the doubt.
bool may_fall_through(const Statement& statement) {
  const std::vector<Statement>& body = statement.body;
  switch (statement.kind) {
    case Kind::yield: return false;
    case Kind::block:
    case Kind::labelled: return std::ranges::all_of(body, may_fall_through);
    case Kind::branch: return body.size() == 1 || std::ranges::any_of(body, may_fall_through);
    case Kind::loop: return statement.value && statement.value->kind != Expression::Kind::literal;
    case Kind::selection:
      return std::ranges::none_of(body, &Statement::is_default) || may_fall_through(body.back());
    default: return true;
  }
}

bool ends_in_return(const Statement& statement) {
  if (statement.kind != Kind::block) return statement.kind == Kind::yield;
  return !statement.body.empty() && ends_in_return(statement.body.back());
}

}  // namespace

/// A user's function that fits exactly comes first, then a built-in, then a user's that needs conversions.
Datum Tracer::call(const Expression& call) {
  std::vector<Place> places;
  Data arguments;
  std::vector<Type> given;
  for (const Expression& operand : call.operands) {
    places.push_back(locate(operand));
    arguments.push_back(load(places.back()));
    given.push_back(places.back().type);
  }
  const Function* function = best_overload(call, given, true);
  if (function == nullptr) {
    if (std::optional<Datum> result = call_builtin(call, places, arguments)) return std::move(*result);
    function = best_overload(call, given, false);
  }
  if (function == nullptr) refuse_call(call, given);
  return call_function(*function, call, places, arguments);
}

const std::vector<Type>& Tracer::parameter_types(const Function& function) {
  if (const auto known = parameter_types_.find(&function); known != parameter_types_.end())
    return known->second;
  std::vector<Type> types;
  for (const Declaration& parameter : function.parameters) types.push_back(variable_type(parameter));
  return parameter_types_[&function] = std::move(types);
}

const Function* Tracer::best_overload(const Expression& call, const std::vector<Type>& given,
                                      bool must_be_exact) {
  const auto named = unit_.overloads.find(call.text);
  if (named == unit_.overloads.end()) return nullptr;
  steps_ += count(named->second);
  std::multimap<int, const Function*> by_conversions;
  for (const Function* function : named->second) {
    if (function->parameters.size() != given.size()) continue;
    const std::vector<Type>& wanted = parameter_types(*function);
    int conversions = 0;
    bool fits = true;
    for (int i = 0; i < count(given); ++i) {
      const Declaration& parameter = function->parameters[i];
      fits &= (!parameter.is_in || converts(given[i], wanted[i])) &&
              (!parameter.is_out || converts(wanted[i], given[i]));
      conversions += given[i] != wanted[i] ? 1 : 0;
    }
    if (fits && (conversions == 0 || !must_be_exact)) by_conversions.emplace(conversions, function);
  }
  if (by_conversions.empty()) return nullptr;
  const auto [fewest, best] = *by_conversions.begin();
  if (fewest > 0 && by_conversions.count(fewest) > 1)
    call.where.fail("several functions {} fit ({}) equally well; convert the arguments", call.text,
                    to_text(given));
  return best;
}

std::optional<Datum> Tracer::call_builtin(const Expression& call, const std::vector<Place>& places,
                                          const Data& arguments) {
  if (arguments.empty() && (call.text == "random" || call.text == "random_normal")) return noise(call);
  for (const Builtin& builtin : builtins()) {
    if (builtin.name != call.text || builtin.arity != count(arguments)) continue;
    std::optional<Datum> result = builtin.apply(arguments);
    if (!result) break;
    int widest = 0;
    for (const Datum& argument : arguments) widest = std::max(widest, argument.type.size());
    spend(std::int64_t{builtin.cost} * widest, call.where);
    if (call.text != "modf") return result;
    store(places[1], *result, call.operands[1].where);
    return binary("-", arguments[0], *result, call.where);
  }
  return std::nullopt;
}

Datum Tracer::noise(const Expression& call) {
  constexpr int cost = 150;
  spend(cost, call.where);
  if (checking()) return unknown({Base::f32});
  const std::array<Value, 2> words = environment_->random_words();
  return {{Base::f32}, {call.text == "random" ? ir::fraction_from(words[0]) : ir::normals_from(words)[0]}};
}

void Tracer::refuse_call(const Expression& call, const std::vector<Type>& given) {
  if (const auto named = unit_.overloads.find(call.text); named != unit_.overloads.end()) {
    if (named->second.empty()) call.where.fail("{} is declared, but never defined", call.text);
    std::string forms;
    for (const Function* function : named->second)
      forms += fmt::format("{}({})", forms.empty() ? "" : " or ", to_text(parameter_types(*function)));
    call.where.fail("{} takes {}, not ({})", call.text, forms, to_text(given));
  }
  std::vector<std::string_view> names{"random", "random_normal"};
  for (const Builtin& builtin : builtins()) names.push_back(builtin.name);
  if (std::ranges::count(names, call.text) != 0)
    call.where.fail("{} does not take ({})", call.text, to_text(given));
  for (const auto& [name, overloads] : unit_.overloads) names.push_back(name);
  using Habit = std::pair<std::string_view, std::string_view>;
  std::string hint = suggestion(call.text, names);
  for (const auto& [theirs, ours] : {Habit{"lerp", "mix"},
                                     {"frac", "fract"},
                                     {"atan2", "atan"},
                                     {"fmod", "mod"},
                                     {"rsqrt", "inversesqrt"},
                                     {"saturate", "clamp"},
                                     {"fabs", "abs"}}) {
    if (call.text == theirs) hint = fmt::format("; did you mean '{}'?", ours);
  }
  call.where.fail("unknown function '{}'{}", call.text.substr(0, 80), hint.ends_with('?') ? hint : "");
}

Datum Tracer::call_function(const Function& function, const Expression& call,
                            const std::vector<Place>& places, const Data& arguments) {
  const std::vector<Type>& types = parameter_types(function);
  if (checking()) {
    Effects effects = check_function(function, call.where);
    effects.jumps = {};
    effects.writes.erase(function.result.variable);
    for (const Declaration& parameter : function.parameters) effects.writes.erase(parameter.variable);
    ++effects.cost;
    add_effects(effects, call.where);
  } else {
    declare(function.result.variable, zero(resolve(function.result.type)));
    for (int i = 0; const Declaration& parameter : function.parameters) {
      declare(parameter.variable,
              parameter.is_in ? coerce(arguments[i], types[i], call.where) : zero(types[i]));
      ++i;
    }
    run_body(function);
  }
  for (int i = 0; i < count(types); ++i) {
    if (function.parameters[i].is_out)
      store(places[i], value_of(function.parameters[i].variable), call.operands[i].where);
  }
  return value_of(function.result.variable);
}

const Effects& Tracer::check_function(const Function& function, const Location& call) {
  if (const auto known = effects_.find(&function); known != effects_.end()) return known->second;
  if (!begun_.insert(&function).second)
    call.fail("recursion is not supported: this call of {} is inside itself; use a loop",
              function.result.name);
  const std::vector<Type>& types = parameter_types(function);
  // The function's own variables are declared in a recording of their own, so its effects do not drop them.
  Effects effects;
  record([&] {
    declare(function.result.variable, unknown(resolve(function.result.type)));
    for (int i = 0; i < count(types); ++i)
      declare(function.parameters[i].variable, unknown(types[i]), function.parameters[i].is_const);
    effects = record([&] { run_body(function); });
  });
  for (const Declaration& parameter : function.parameters) {
    effects.reads.erase(parameter.variable);
    if (!parameter.is_out) effects.writes.erase(parameter.variable);
  }
  if (effects.count(Jump::yield) == 0 && symbols_[function.result.variable].type.base != Base::none)
    function.result.where.fail("{} never returns its value", function.result.name);
  return effects_[&function] = std::move(effects);
}

void Tracer::check_all_functions() {
  std::set<std::pair<std::string_view, std::string>> signatures;
  for (const Function& function : unit_.functions) {
    if (!signatures.emplace(function.result.name, to_text(parameter_types(function))).second)
      function.result.where.fail("{}({}) is defined twice", function.result.name,
                                 to_text(parameter_types(function)));
    check_function(function, function.result.where);
  }
  if (pixel_type_.base == Base::none || may_fall_through(unit_.main.body)) {
    const std::vector<Statement>& body = unit_.main.body.body;
    (body.empty() ? unit_.main.body : body.back())
        .where.fail("the code must end by returning the pixel, as in: return p;");
  }
}

void Tracer::run_body(const Function& function) {
  const Function* const caller = std::exchange(function_, &function);
  const Action body = [&] { execute(function.body); };
  if (checking()) {
    body();
  } else if (const Effects& effects = effects_.at(&function);
             effects.count(Jump::yield) == 1 && ends_in_return(function.body)) {
    control_.region(Jump::yield, {}, Control::Region::straight, body);
  } else {
    run_region(effects, Jump::yield, body);
  }
  function_ = caller;
}

void Tracer::yield(const Statement& statement) {
  Datum value = statement.value ? evaluate(*statement.value) : Datum();
  const Location& where = statement.value ? statement.value->where : statement.where;
  const VariableId result = function_->result.variable;
  if (function_ == &unit_.main) {
    if (!value.type.is_scalar_or_vector())
      where.fail("a pixel is a float or a vector, not {}", to_text(value.type));
    value = convert(value, Base::f32);
    if (pixel_type_.base == Base::none) pixel_type_ = value.type;
    if (value.type != pixel_type_)
      where.fail("this returns {}, but an earlier return gives {}", to_text(value.type),
                 to_text(pixel_type_));
  } else {
    value = coerce(value, symbols_[result].type, where);
  }
  set(result, value.values);
  jump(Jump::yield);
}

}  // namespace pf::glsl
