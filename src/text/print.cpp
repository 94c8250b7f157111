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
    if (type == Type::image) changes[offset] = arg->name;
    if ((type == Type::word || is_bare_word) && declares(script, arg->name))
      changes[offset] = ValueText{}(arg->name);
  }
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

std::string call_text(std::string_view op, const std::vector<NamedArgument>& arguments) {
  const ops::Op* const found = ops::find_op(op);
  if (found == nullptr) throw Error(Error::Kind::pipeline, ops::unknown_op(op));
  std::vector<std::string> declarations;
  const auto declare = [&](const std::string& declaration) {
    if (std::ranges::count(declarations, declaration) == 0) declarations.push_back(declaration);
  };
  std::vector<std::string> given;
  for (const auto& [name, argument] : arguments) {
    check_name(name, "an argument");
    check_name(param_name(argument), "a param");
    const auto* const word = std::get_if<std::string>(&argument.value());
    const ops::Parameter parameter = parameter_at(*found, name, given.size());
    const bool is_code = word != nullptr && parameter.type == Type::code;
    std::string value = is_code ? "" : std::visit(ValueText{}, argument.value());
    if (const std::string& param = param_name(argument); !param.empty()) {
      declare(declaration_text(argument));
      value = parameter.or_word == OrWord::letters ? fmt::format("[{}]", param) : param;
    } else if (is_code) {
      value = code_text(*word);
    } else if (word != nullptr && parameter.type == Type::image) {
      check_name(*word, "an image");
      value = *word;
      if (lowercase(value) != main_input) declare(fmt::format("input {}; ", value));
    }
    if (!value.empty()) given.push_back(name.empty() ? value : fmt::format("{}={}", name, value));
  }
  const std::string list = given.empty() ? "" : fmt::format("({})", fmt::join(given, ", "));
  return fmt::format("{}{}{}", fmt::join(declarations, ""), op, list);
}

}  // namespace pf::text
