// Joins scripts, and writes them as text.
#include "text/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "text/lexer.hpp"

namespace pf::text {
namespace {

std::string number_text(double number) { return std::isnan(number) ? "0/0" : fmt::format("{}", number); }

struct ValueText {
  std::string operator()(std::monostate) const { return ""; }
  std::string operator()(double number) const { return number_text(number); }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(const std::string& word) const {
    if (word.find_first_of("\"\n") != std::string::npos) {
      fail(Error::Kind::pipeline, "a word cannot hold a double quote or a line break: {}", word);
    }
    return fmt::format("\"{}\"", word);
  }
  std::string operator()(const std::vector<double>& list) const {
    std::vector<std::string> items(list.size());
    std::ranges::transform(list, items.begin(), number_text);
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
};

bool same_value(const ops::Arg& a, const ops::Arg& b) {
  return a.kind == b.kind && std::ranges::equal(a.numbers, b.numbers, {}, &ir::Scalar::pin, &ir::Scalar::pin);
}

/// The stage as it was written, but for quotes around each word that a param would shadow.
std::string stage_text(const Stage& stage, const std::vector<Param>& params) {
  std::map<std::size_t, std::string_view, std::greater<>> shadowed;  // Last first, so that offsets hold.
  for (std::size_t i = 0; i < stage.args.size(); ++i) {
    const std::optional<Expression>& arg = stage.args[i];
    const bool is_bare_word = stage.op->args[i].type == ops::Parameter::Type::word && arg &&
                              arg->kind == Expression::Kind::name && arg->where.source == stage.where.source;
    if (is_bare_word && std::ranges::count(params, arg->name, &Param::name) != 0) {
      shadowed[arg->where.offset - stage.where.offset] = arg->name;
    }
  }
  std::string text(stage.text);
  for (const auto& [offset, word] : shadowed) text.replace(offset, word.size(), fmt::format("\"{}\"", word));
  return text;
}

/// An empty name is none at all.
void check_name(std::string_view name, std::string_view of) {
  if (name_length(name) == name.size()) return;
  fail(Error::Kind::pipeline, "'{}' cannot name {}; use letters, digits and _, with no digit first", name,
       of);
}

}  // namespace

bool takes_input(const Script& script) {
  return script.stages.empty() || script.stages.front()->op->takes != ops::Takes::nothing;
}

void check_can_follow(const Stage& stage) {
  if (stage.op->takes == ops::Takes::nothing) {
    stage.where.fail("{} makes an image of its own, so it has to come first", stage.op->name);
  }
}

Script join(const Script& first, const Script& second) {
  if (!first.stages.empty() && !second.stages.empty()) check_can_follow(*second.stages.front());
  Script both = first;
  both.stages.insert(both.stages.end(), second.stages.begin(), second.stages.end());
  for (const Param& param : second.params) {
    const auto earlier = std::ranges::find(first.params, param.name, &Param::name);
    if (earlier == first.params.end()) {
      both.params.push_back(param);
    } else if (!same_value(earlier->initial, param.initial)) {
      param.initial.where.fail("both pipelines declare '{}', with different values", param.name);
    }
  }
  return both;
}

std::string to_text(const Script& script) {
  std::string text;
  for (const Param& param : script.params) text += fmt::format("{};\n", param.text);
  std::vector<std::string> stages;
  for (const auto& stage : script.stages) stages.push_back(stage_text(*stage, script.params));
  return text + fmt::format("{}", fmt::join(stages, " | "));
}

std::string call_text(std::string_view op, const std::vector<NamedArgument>& arguments) {
  if (ops::find_op(op) == nullptr) throw Error(Error::Kind::pipeline, ops::unknown_op(op));
  std::vector<std::string> declarations;
  std::vector<std::string> given;
  for (const auto& [name, argument] : arguments) {
    check_name(name, "an argument");
    check_name(argument.param_name(), "a param");
    std::string value = std::visit(ValueText{}, argument.value());
    if (const std::string& param = argument.param_name(); !param.empty()) {
      const std::string declaration = fmt::format("param {} = {}; ", param, std::exchange(value, param));
      if (std::ranges::count(declarations, declaration) == 0) declarations.push_back(declaration);
    }
    if (!value.empty()) given.push_back(name.empty() ? value : fmt::format("{}={}", name, value));
  }
  const std::string list = given.empty() ? "" : fmt::format("({})", fmt::join(given, ", "));
  return fmt::format("{}{}{}", fmt::join(declarations, ""), op, list);
}

}  // namespace pf::text
