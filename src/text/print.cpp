// Writes scripts, and calls made from code, as text.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/param_name.hpp"
#include "base/strings.hpp"
#include "text/reader.hpp"
#include "text/script.hpp"

namespace pf::text {
namespace {

using Type = ops::Parameter::Type;
using OrWord = ops::Parameter::OrWord;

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

/// Of the name, or the string in quotes, that the text starts with.
std::size_t word_length(std::string_view text) {
  return text[0] == '"' || text[0] == '\'' ? text.find(text[0], 1) + 1 : name_length(text);
}

/// The stage as it was written, but with the present names of its images and its file, and with quotes around
/// each word that a declaration would shadow.
std::string stage_text(const Stage& stage, const Script& script) {
  std::map<std::size_t, std::string, std::greater<>> changes;  // Last first, so that offsets hold.
  for (std::size_t i = 0; i < stage.args.size(); ++i) {
    const std::optional<Expression>& arg = stage.args[i];
    if (!arg || arg->where.source != stage.where.source) continue;
    const Type type = stage.op->args[i].type;
    const std::size_t offset = arg->where.offset - stage.where.offset;
    if (stage.file && stage.op->args[i].name == "file" && arg->name != stage.file_name)
      changes[offset] = fmt::format("{0}{1}{0}", stage.text[offset] == '\'' ? '\'' : '"', stage.file_name);
    const bool is_bare_word = stage.op->args[i].or_word != OrWord::none &&
                              arg->kind == Expression::Kind::string &&
                              name_length(stage.text.substr(offset)) > 0;
    if (arg->kind != Expression::Kind::name && !is_bare_word) continue;
    if ((type == Type::word || is_bare_word) && declares(script, arg->name))
      changes[offset] = ValueText{}(arg->name);
  }
  for_each_image(
      stage, [&](const Expression& image) { changes[image.where.offset - stage.where.offset] = image.name; });
  std::string text(stage.text);
  for (const auto& [offset, name] : changes)
    text.replace(offset, word_length(stage.text.substr(offset)), name);
  std::vector<std::string> aliases;
  for (const auto& [inner, outer] : stage.uses) {
    if (inner != outer) aliases.push_back(fmt::format("{}={}", inner, outer));
  }
  return aliases.empty() ? text : fmt::format("{} with({})", text, fmt::join(aliases, ", "));
}

/// Where images have names, one could shadow the first op, so `in` is spelled out.
std::string chain_text(const Chain& chain, const Script& script) {
  std::vector<std::string> parts;
  if (!chain.source.empty() && !script.images.empty()) parts.push_back(chain.source);
  for (const auto& stage : chain.stages) parts.push_back(stage_text(*stage, script));
  return fmt::format("{}", fmt::join(parts, " | "));
}

/// An empty name is none at all.
void check_name(std::string_view name, std::string_view of) {
  if (name_length(name) == name.size()) return;
  fail(Error::Kind::pipeline, "'{}' cannot name {}; use letters, digits and _, with no digit first", name,
       of);
}

/// An expression or statements, as a block.
std::string code_text(const std::string& code) {
  const std::string line =
      code.find("//") == std::string::npos && code.find('#') == std::string::npos ? code : code + "\n";
  return code.find(';') == std::string::npos ? fmt::format("{{ return {}; }}", line)
                                             : fmt::format("{{ {} }}", line);
}

void declare(const std::string& declaration, std::vector<std::string>& declarations) {
  if (std::ranges::count(declarations, declaration) == 0) declarations.push_back(declaration);
}

/// It declares the params that the argument names.
std::string value_text(const Argument& argument, std::vector<std::string>& declarations) {
  if (const std::string& name = param_name(argument); !name.empty()) {
    check_name(name, "a param");
    declare(declaration_text(argument), declarations);
    return name;
  }
  const std::string& expression = ArgumentAccess::expression(argument);
  if (expression.empty()) return std::visit(ValueText{}, argument.value());
  Reader(expression, "expression").lone_expression();  // So that it cannot end its stage.
  for (const Argument& param : ArgumentAccess::params(argument)) value_text(param, declarations);
  return expression.find('#') == std::string::npos ? expression : expression + "\n";
}

/// One that takes a number, if the op has none such. The parser then says what is wrong.
ops::Parameter parameter_at(const ops::Op& op, std::string_view name, std::size_t position) {
  if (!name.empty())
    position = std::ranges::find(op.args, lowercase(name), &ops::Parameter::name) - op.args.begin();
  return position < op.args.size() ? op.args[position] : ops::Parameter{};
}

}  // namespace

std::string to_text(const Script& script) {
  std::string text;
  for (const Param& param : script.params) text += fmt::format("{};\n", param.text);
  for (const auto& [role, name, where, chain] : script.images) {
    text += role == NamedImage::Role::input
                ? fmt::format("input {};\n", name)
                : fmt::format("{}{} = {};\n", role == NamedImage::Role::output ? "out " : "", name,
                              chain_text(chain, script));
  }
  return text + chain_text(script, script);
}

std::string declaration_text(const Argument& param) {
  return fmt::format("param {} = {}; ", param_name(param), std::visit(ValueText{}, param.value()));
}

std::string constant_text(const Argument& value) { return std::visit(ValueText{}, value.value()); }

Argument list_of(const std::vector<Argument>& items) {
  std::vector<std::string> texts, declarations;
  for (const Argument& item : items) {
    const bool* const flag = std::get_if<bool>(&item.value());
    texts.push_back(flag != nullptr && param_name(item).empty() ? (*flag ? "1" : "0")
                                                                : value_text(item, declarations));
  }
  return expression(fmt::format("[{}]", fmt::join(texts, ", ")), items);
}

std::string conditional_text(const Script& script, const Argument& condition) {
  const std::vector<const Stage*> stages = all_stages(script);
  if (stages.size() != 1 || script.stages.empty())
    fail(Error::Kind::pipeline, "when takes a pipeline of one op, not of {}", stages.size());
  const Stage& stage = *stages.front();
  std::string_view call = stage.text.substr(0, stage.call_length);
  const bool has_brackets = call.ends_with(')');
  if (has_brackets) call = call.substr(0, call.find_last_not_of(" \t", call.size() - 2) + 1);
  std::vector<std::string> declarations;
  for (const Param& param : script.params) declarations.push_back(fmt::format("{}; ", param.text));
  const std::string value = value_text(condition, declarations);
  for (const std::string& name : input_names(script)) declarations.push_back(fmt::format("input {}; ", name));
  const std::string_view start =
      !has_brackets ? "(" : (call.ends_with('(') || call.ends_with(',') ? "" : ", ");
  return fmt::format("{}{}{}when={}){}", fmt::join(declarations, ""), call, start, value,
                     stage_text(stage, script).substr(stage.call_length));
}

std::string call_text(std::string_view op, const std::vector<NamedArgument>& arguments) {
  const ops::Op* const found = ops::find_op(op);
  if (found == nullptr) throw Error(Error::Kind::pipeline, ops::unknown_op(op));
  std::vector<std::string> declarations;
  std::vector<std::string> given;
  for (const auto& [name, argument] : arguments) {
    check_name(name, "an argument");
    const auto* const word = std::get_if<std::string>(&argument.value());
    const ops::Parameter parameter = parameter_at(*found, name, given.size());
    const bool is_code = word != nullptr && parameter.type == Type::code;
    std::string value = is_code && param_name(argument).empty() ? "" : value_text(argument, declarations);
    if (!param_name(argument).empty()) {
      if (parameter.or_word == OrWord::letters) value = fmt::format("[{}]", value);
    } else if (is_code) {
      value = code_text(*word);
    } else if (word != nullptr && parameter.type == Type::image) {
      check_name(*word, "an image");
      value = *word;
      if (lowercase(value) != main_input) declare(fmt::format("input {}; ", value), declarations);
    }
    if (!value.empty()) given.push_back(name.empty() ? value : fmt::format("{}={}", name, value));
  }
  const std::string list = given.empty() ? "" : fmt::format("({})", fmt::join(given, ", "));
  return fmt::format("{}{}{}", fmt::join(declarations, ""), op, list);
}

}  // namespace pf::text
