// The declaration has to spell its types out: macros, templates and aliases are not followed.
#include "ops/cuda_source.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <set>
#include <span>

#include "base/arithmetic.hpp"
#include "base/characters.hpp"
#include "base/strings.hpp"

namespace pf::ops {
namespace {

using Type = ir::DeviceFunction::Type;
/// A name, a number or one other character. It is a view into the source.
using Token = std::string_view;
using Tokens = std::span<const Token>;

bool is_number(Token token) { return token.find_first_of("0123456789") == (token[0] == '.' ? 1 : 0); }
bool is_name(Token token) { return name_length(token) > 0; }

/// Of the comment or the quoted text that it starts with, or 0.
std::size_t skipped_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text[0] != '"' && text[0] != '\'') return 0;
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

std::size_t token_length(std::string_view text) {
  if (!is_number(text.substr(0, 2))) return std::max<std::size_t>(name_length(text), 1);
  std::size_t end = 1;
  while (end < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '.' || text[end] == '\'' ||
          (is_among(text.substr(end, 1), {"+", "-"}) && is_among(text.substr(end - 1, 1), {"e", "E"}))))
    ++end;
  return end;
}

class Scanner {
 public:
  explicit Scanner(std::shared_ptr<const Source> source) : source_(std::move(source)) {
    function_.source = source_->text;
    for (std::string_view rest = source_->text; !rest.empty();) {
      std::size_t length = std::max(skipped_length(rest), invisible_length(rest));
      if (rest[0] == '#') length = read_directive(rest);
      if (length == 0) length = token_length(rest);
      if (rest[0] > ' ' && rest[0] != '#' && skipped_length(rest) == 0)
        tokens_.push_back(rest.substr(0, length));
      rest.remove_prefix(length);
    }
    if (function_.source.starts_with(byte_order_mark)) function_.source.erase(0, byte_order_mark.size());
  }

  Declaration find(const std::string& name, const Location& where) && {
    std::optional<int> found;
    int start = 0;  // Of the declaration.
    for (int at = 0, first = 0; at < count(tokens_); ++at) {
      const bool is_declared = at > 0 && tokens_[at - 1] == name && tokens_[at] == "(";
      const int opening = at;
      if (is_among(tokens_[at], {"(", "{"})) at = closing(at);
      if (is_among(tokens_[at], {";", "}"})) first = at + 1;
      if (!is_declared || at + 1 == count(tokens_) || !is_among(tokens_[at + 1], {"{", "noexcept"})) continue;
      if (found)
        at_token(tokens_[opening - 1])
            .fail("{} is defined twice; give the one for pixfuse a name of its own", name);
      std::tie(found, start) = std::pair(opening, first);
    }
    if (!found) where.fail("{} defines no function '{}' outside all braces", source_->origin, name);

    function_.name = name;
    Declaration declaration{.function = {}, .cost = cost(), .where = at_token(tokens_[*found - 1])};
    const Tokens all = tokens_, parameters = all.subspan(*found + 1, closing(*found) - *found - 1);
    for (auto first = parameters.begin(); first < parameters.end();) {
      const auto end = std::find(first, parameters.end(), ",");
      declaration.parameter_names.emplace_back(
          read_parameter({first, std::find(first, end, "=")}, declaration.where));
      first = end == parameters.end() ? end : end + 1;
    }
    if (function_.parameters.empty())
      declaration.where.fail("{} has to take a pixel first, such as a float3", name);
    const Tokens lead = all.subspan(start, *found - 1 - start);
    function_.works_in_place = std::ranges::count(lead, "void") != 0;
    const Tokens pixel{parameters.begin(), std::ranges::find(parameters, ",")};
    if (std::ranges::count(lead, "__global__") != 0)
      declaration.where.fail("{} is a kernel; move what it does to one pixel into a __device__ function",
                             name);
    if (function_.works_in_place &&
        (std::ranges::count(pixel, "&") == 0 || std::ranges::count(pixel, "const") != 0))
      declaration.where.fail("{} has to return a pixel, or to take one by reference", name);
    function_.result = function_.works_in_place ? function_.parameters[0] : type_of(lead, declaration.where);
    list_names_and_doubles();
    declaration.function = std::move(function_);
    return declaration;
  }

 private:
  [[nodiscard]] Location at_token(Token token) const {
    return {source_, static_cast<std::size_t>(token.data() - source_->text.data())};
  }

  std::size_t read_directive(std::string_view text) {
    std::size_t end = text.find('\n');
    while (end != std::string_view::npos && text[text.find_last_not_of('\r', end - 1)] == '\\')
      end = text.find('\n', end + 1);
    const std::string_view line = text.substr(0, end);
    const auto after = [](std::string_view part, std::size_t at) {
      return part.substr(std::min(part.find_first_not_of(" \t<\"", at), part.size()));
    };
    const std::string_view command = after(line, 1), operand = after(command, name_length(command));
    if (command.starts_with("define") && name_length(operand) > 0)
      function_.macros.emplace_back(operand.substr(0, name_length(operand)));
    if (command.starts_with("include") &&
        is_among(operand.substr(0, operand.find_first_of(">\"")),
                 {"cuda.h", "cuda_runtime.h", "device_launch_parameters.h", "vector_types.h", "math.h",
                  "cmath", "stdint.h", "cstdint", "float.h", "cfloat", "math_constants.h", "algorithm",
                  "cuda_runtime_api.h"}))
      function_.source.replace(at_token(line).offset, line.size(), line.size(), ' ');
    return line.size();
  }

  [[nodiscard]] int closing(int opening) const {
    for (int at = opening, depth = 0; at < count(tokens_); ++at) {
      depth += (is_among(tokens_[at], {"(", "{"}) ? 1 : 0) - (is_among(tokens_[at], {")", "}"}) ? 1 : 0);
      if (depth == 0) return at;
    }
    at_token(tokens_[opening]).fail("this is never closed");
  }

  [[nodiscard]] Type type_of(Tokens tokens, const Location& otherwise) const {
    static const std::map<std::string, std::string> spellings{
        {"unsigned char", "uchar"}, {"uint8_t", "uchar"}, {"unsigned short", "ushort"},
        {"uint16_t", "ushort"},     {"unsigned", "uint"}, {"unsigned int", "uint"},
        {"uint32_t", "uint"},       {"int32_t", "int"}};
    std::string name;
    for (const Token token : tokens) {
      if (!token.starts_with("__") &&
          !is_among(token, {"const", "constexpr", "static", "inline", "extern", "&", "*"}))
        name += (name.empty() ? "" : " ") + std::string(token);
    }
    if (spellings.contains(name)) name = spellings.at(name);
    const bool is_vector = !name.empty() && name.back() >= '1' && name.back() <= '4';
    const std::string scalar = name.substr(0, name.size() - (is_vector ? 1 : 0));
    if (!is_among(scalar, {"float", "double", "uchar", "ushort", "int", "uint"}) && name != "bool") {
      (tokens.empty() ? otherwise : at_token(tokens.front()))
          .fail(
              "pixfuse cannot pass the type '{}'; use float, uchar, ushort, int or a vector of one, such as "
              "float3",
              name);
    }
    return {name, scalar, is_vector ? Type::Form::vector : Type::Form::scalar,
            is_vector ? name.back() - '0' : 1};
  }

  /// Gives its name. It is an array if it has a star or brackets.
  Token read_parameter(Tokens tokens, const Location& otherwise) {
    const auto bracket = std::ranges::find(tokens, "[");
    const auto name = std::find_if(std::reverse_iterator(bracket), tokens.rend(), is_name);
    if (name == tokens.rend()) otherwise.fail("each parameter needs a type and a name");
    Type type = type_of({tokens.begin(), std::find(tokens.begin(), name.base() - 1, "(")}, otherwise);
    if (bracket != tokens.end() || std::ranges::count(tokens, "*") != 0) {
      if (type.form != Type::Form::scalar || std::ranges::count(tokens, "[") > 1)
        at_token(*name).fail("an array has to be one row of single numbers, such as float m[9]");
      type.form = Type::Form::array;
      type.values = 0;
      if (tokens.end() - bracket > 1)
        std::from_chars(std::to_address(bracket[1].begin()), std::to_address(bracket[1].end()), type.values);
    }
    function_.parameters.push_back(std::move(type));
    return *name;
  }

  /// Of the whole source, as any of it may be called.
  [[nodiscard]] int cost() const {
    constexpr int of_a_call = 12, of_a_loop = 100;
    int total = 0;
    for (int at = 1; at < count(tokens_); ++at) {
      const bool is_call = tokens_[at] == "(" && is_name(tokens_[at - 1]) && tokens_[at - 1].ends_with('f') &&
                           !tokens_[at - 1].starts_with("fm");
      total += is_call ? of_a_call
                       : (is_among(tokens_[at], {"for", "while"})
                              ? of_a_loop
                              : (is_among(tokens_[at], {"+", "-", "*", "/", "?"}) ? 1 : 0));
    }
    return total;
  }

  void list_names_and_doubles() {
    std::set<Token> names;
    for (int at = 0; at < count(tokens_); ++at) {
      const Token token = tokens_[at];
      if (is_name(token)) names.insert(token);
      const bool is_double = is_number(token) && token.find_first_of(".eE") != Token::npos &&
                             token.find_first_of("xXfF") == Token::npos;
      const auto meets_variable = [&](int side) {
        const int other = at + 2 * side;
        return other >= 0 && other < count(tokens_) &&
               is_among(tokens_[at + side], {"+", "-", "*", "/", "<", ">"}) &&
               (is_name(tokens_[other]) || is_among(tokens_[other], {"]", side < 0 ? ")" : "("})) &&
               tokens_[other] != "return";
      };
      if (is_double && (meets_variable(-1) || meets_variable(1)))
        function_.double_lines.push_back(
            1 + static_cast<int>(std::count(source_->text.data(), &token.front(), '\n')));
    }
    function_.identifiers.assign(names.begin(), names.end());
  }

  std::shared_ptr<const Source> source_;
  std::vector<Token> tokens_;
  ir::DeviceFunction function_;
};

}  // namespace

Declaration find_function(const std::shared_ptr<const Source>& source, const std::string& name,
                          const Location& where) {
  return Scanner(source).find(name, where);
}

}  // namespace pf::ops
