// Matches the arguments of a call to the parameters of its op.
#include "text/binding.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"

namespace pf::text {
namespace {

using ops::Parameter;
using Bound = std::vector<std::optional<Expression>>;

std::size_t index_by_name(const ops::Op& op, const GivenArgument& argument) {
  const auto found = std::ranges::find(op.args, lowercase(argument.name), &Parameter::name);
  if (found == op.args.end()) {
    std::vector<std::string_view> names;
    for (const Parameter& parameter : op.args) names.push_back(parameter.name);
    argument.where.fail("{} has no argument '{}'{}", op.name, argument.name,
                        suggestion(argument.name, names));
  }
  return found - op.args.begin();
}

/// Words may come in any order: one goes to the parameter that lists it, or else to one that takes any.
std::optional<std::size_t> index_by_word(const ops::Op& op, const Expression& value, std::size_t position) {
  if (value.kind != Expression::Kind::name && value.kind != Expression::Kind::string) return std::nullopt;
  const auto lists_it = [&](const Parameter& p) {
    return std::ranges::count(p.words, ops::standard_word(value.name)) != 0;
  };
  const auto takes_any = [](const Parameter& p) {
    return p.type == Parameter::Type::word && p.words.empty();
  };
  if (position < op.args.size() && lists_it(op.args[position])) return position;
  auto found = std::ranges::find_if(op.args, lists_it);
  if (found == op.args.end()) found = std::ranges::find_if(op.args, takes_any);
  return found == op.args.end() ? std::nullopt : std::optional<std::size_t>(found - op.args.begin());
}

/// A param or a constant that stands where a value belongs is one, even if the op has such a word.
std::size_t index_by_position(const ops::Op& op, const Expression& value, std::size_t position,
                              const Scope& scope) {
  const Parameter::Type wanted =
      position < op.own_args().size() ? op.args[position].type : Parameter::Type::word;
  if (wanted == Parameter::Type::image || wanted == Parameter::Type::text) return position;
  const bool names_value =
      value.kind == Expression::Kind::name && (scope.contains(value.name) || is_constant(value.name));
  return wanted != Parameter::Type::word && names_value
             ? position
             : index_by_word(op, value, position).value_or(position);
}

/// Whether a bare name stands in place of the parameter's numbers. No later declaration changes that.
bool is_word(const Parameter& parameter, const Expression& value, const Scope& scope) {
  if (value.kind != Expression::Kind::name || parameter.or_word == Parameter::OrWord::none) return false;
  if (parameter.or_word == Parameter::OrWord::listed)
    return !scope.contains(value.name) && std::ranges::count(parameter.words, lowercase(value.name)) != 0;
  return parameter.or_word == Parameter::OrWord::letters ||
         (!scope.contains(value.name) && !is_constant(value.name) && lowercase(value.name) != "nan");
}

void mark_images(Expression& expression, const Scope& scope) {
  const auto named = expression.kind == Expression::Kind::name ? scope.find(expression.name) : scope.end();
  if (named != scope.end() && named->second.kind == ops::Arg::Kind::image)
    expression.kind = Expression::Kind::image;
  for (Expression& operand : expression.operands) mark_images(operand, scope);
}

/// Turns the leading positional arguments into one list.
void gather(std::vector<GivenArgument>& given) {
  const auto end =
      std::ranges::find_if(given, [](const GivenArgument& argument) { return !argument.name.empty(); });
  if (end - given.begin() < 2) return;
  Expression list{.kind = Expression::Kind::list, .where = given.front().where};
  for (auto item = given.begin(); item != end; ++item) list.operands.push_back(std::move(item->value));
  given.erase(given.begin() + 1, end);
  given.front().value = std::move(list);
}

}  // namespace

Bound match_arguments(const ops::Op& op, std::vector<GivenArgument> given, const Scope& scope) {
  if (!op.args.empty() && op.args.front().type == Parameter::Type::gathered) gather(given);
  Bound bound(op.args.size());
  std::size_t position = 0;
  bool named = false;
  for (GivenArgument& argument : given) {
    if (named && argument.name.empty())
      argument.where.fail("an argument without a name cannot follow a named one");
    named = !argument.name.empty();
    const std::size_t index =
        named ? index_by_name(op, argument) : index_by_position(op, argument.value, position, scope);
    if (!named && index >= op.own_args().size())
      argument.where.fail("too many arguments: {} takes {}", op.name, op.own_args().size());
    if (bound[index]) argument.where.fail("{} is given twice", op.args[index].name);
    if (is_word(op.args[index], argument.value, scope)) argument.value.kind = Expression::Kind::string;
    if (op.args[index].type != Parameter::Type::word && op.args[index].type != Parameter::Type::text)
      mark_images(argument.value, scope);
    bound[index] = std::move(argument.value);
    position = std::max(position, index + 1);
  }
  return bound;
}

}  // namespace pf::text
