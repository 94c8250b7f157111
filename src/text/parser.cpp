// Reads the statements of pipeline text, by recursive descent. reader.hpp has `expression`.
//
//   script     = { statement ";" } [ chain [ ";" ] ]
//   statement  = "param" NAME "=" expression | "input" NAME | [ "out" ] NAME "=" chain
//   chain      = ( "in" | NAME | stage ) { "|" stage }
//   stage      = NAME [ "(" [ NAME "=" ] ( expression | CODE ) { "," ... } ")" ] [ CODE ] [ with ]
//   with       = "with" "(" NAME "=" NAME { "," ... } ")"
#include <algorithm>
#include <optional>
#include <utility>

#include "base/budget.hpp"
#include "base/fork_guard.hpp"
#include "base/strings.hpp"
#include "glsl/glsl.hpp"
#include "pixfuse/error.hpp"
#include "text/binding.hpp"
#include "text/commas.hpp"
#include "text/evaluate.hpp"
#include "text/file_cache.hpp"
#include "text/reader.hpp"
#include "text/script.hpp"

namespace pf::text {
namespace {

using Role = NamedImage::Role;

/// Gives a scope further names for as long as it lives, which spares each stage a copy of the scope.
class Overlay {
 public:
  Overlay(Scope& scope, const std::map<std::string, std::string>& aliases)
      : scope_(scope), aliases_(aliases) {
    Scope added;
    for (const auto& [inner, outer] : aliases) added.emplace(inner, scope.at(outer));
    for (const auto& [inner, outer] : aliases) hidden_.insert(scope.extract(inner));
    scope.merge(added);
  }
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay() {
    for (const auto& [inner, outer] : aliases_) scope_.erase(inner);
    scope_.merge(hidden_);
  }

 private:
  Scope& scope_;
  const std::map<std::string, std::string>& aliases_;
  Scope hidden_;
};

class Parser : Reader {
 public:
  Parser(std::string_view text, std::string_view origin, FileCache& files)
      : Reader(text, origin),
        files_(files),
        scope_{{std::string(main_input), {.kind = ops::Arg::Kind::image}}} {}

  Script script() {
    while (statement()) {
    }
    if (peek().kind == Token::Kind::end) {
      for (const NamedImage& image : script_.images) {
        if (image.role != Role::input) script_.source = image.name;
      }
      return script_;
    }
    static_cast<Chain&>(script_) = chain();
    if (peek().kind != Token::Kind::end) {
      here().fail(
          "the chain has ended; params are declared before it, as are inputs, named images and further "
          "outputs");
    }
    return script_;
  }

 private:
  /// Whether there was one.
  bool statement() {
    if (peek().kind == Token::Kind::name && tokens_[next_ + 1].text == "=" &&
        lowercase(peek().text) != "param") {
      script_.images.push_back(named_image(Role::local));
    } else if (lowercase(peek().text) == "param") {
      spend(Resource::names);
      const Param& added = script_.params.emplace_back(minding_commas(&Parser::param));
      scope_.emplace(added.name, added.initial);
    } else if (accept_keyword("input")) {
      script_.images.push_back(named_image(Role::input));
    } else if (accept_keyword(main_output)) {
      script_.images.push_back(named_image(Role::output));
    } else {
      return false;
    }
    return true;
  }

  std::string new_name(std::string_view what, std::initializer_list<std::string_view> reserved) {
    const Location where = here();
    std::string name(expect_name(what));
    if (is_constant(name) || std::ranges::count(reserved, lowercase(name)) != 0)
      where.fail("'{}' is reserved", name);
    if (scope_.contains(name)) where.fail("'{}' is declared twice", name);
    return name;
  }

  NamedImage named_image(Role role) {
    spend(Resource::names);
    const Location where = here();
    NamedImage image{role, new_name("the image's name", {main_input, main_output, "input", "param"}), where};
    if (role == Role::input) {
      expect(";", "';' after the input's name");
    } else {
      expect("=", "'=' and a chain");
      image.chain = chain();
    }
    scope_[image.name].kind = ops::Arg::Kind::image;
    return image;
  }

  Chain chain() {
    Chain chain;
    if (starts_with_image()) {
      chain.source = image_name(tokens_[next_++].text);
    } else {
      chain.stages.push_back(next_stage());
      if (chain.stages.back()->op->takes == ops::Takes::nothing) chain.source.clear();
    }
    while (accept("|")) {
      chain.stages.push_back(next_stage());
      check_can_follow(*chain.stages.back());
    }
    if (!accept(";") && peek().kind != Token::Kind::end) unexpected("'|' before the next stage");
    return chain;
  }

  std::shared_ptr<const Stage> next_stage() {
    spend(Resource::stages);
    return minding_commas(&Parser::stage);
  }

  void spend(Resource resource) const {
    Budget::reach(here());
    Budget::spend(resource);
  }

  /// An image shadows an op, unless brackets follow. Throws if the name is neither.
  [[nodiscard]] bool starts_with_image() const {
    if (peek().kind != Token::Kind::name || tokens_[next_ + 1].text == "(") return false;
    const auto named = scope_.find(image_name(peek().text));
    if (named != scope_.end() && named->second.kind == ops::Arg::Kind::image) return true;
    if (ops::find_op(peek().text) != nullptr) return false;
    std::vector<std::string_view> names = image_names(scope_);
    if (names.size() == 1) return false;
    for (const ops::Op& op : ops::registry()) names.push_back(op.name);
    const std::string hint = suggestion(peek().text, names);
    here().fail("unknown image or op '{}'{}", peek().text,
                hint.ends_with('?') ? hint : "; an image is declared before it is used");
  }

  /// The stage or the param that comes next, with spaces in place of its comments.
  [[nodiscard]] std::string next_part() const {
    std::string part;
    for (std::size_t i = next_; tokens_[i].kind != Token::Kind::end; ++i) {
      part.resize(tokens_[i].text.data() - peek().text.data(), ' ');
      part += tokens_[i].text;
      if (tokens_[i].text == "|" || tokens_[i].text == ";") break;
    }
    return part;
  }

  /// Whether the next stage starts like gaussian(1,5), where the op needs only the first of the two.
  [[nodiscard]] bool splits_sole_argument(std::size_t comma) const {
    const ops::Op* const op = ops::find_op(peek().text);
    const auto is_needed = [](const ops::Parameter& p) { return !p.optional && p.fallback.empty(); };
    return op != nullptr && op->args.size() > 1 && is_needed(op->args[0]) && !is_needed(op->args[1]) &&
           next_ + 3 < tokens_.size() && tokens_[next_ + 3].text.data() == peek().text.data() + comma;
  }

  template <class Result>
  bool reads_with_points(Result (Parser::*read)(), std::string_view part) {
    std::optional<Parser> other;
    bool reads = true;
    try {
      std::swap(scope_, other.emplace(with_points(part), source_->origin, files_).scope_);
      (*other.*read)();
    } catch (const Error&) {
      reads = false;
    }
    if (other) std::swap(scope_, other->scope_);
    return reads;
  }

  /// Reads a stage or a param. Where it makes sense with points for its commas, those are named as the
  /// cause of an error, and are refused if they look like decimal commas.
  template <class Result>
  Result minding_commas(Result (Parser::*read)()) {
    const std::string part = next_part();
    const std::vector<std::size_t> commas = doubtful_commas(part);
    if (commas.empty()) return (this->*read)();
    const Location first{source_, here().offset + commas.front()};
    const bool looks_decimal = spaces_other_commas(part) || splits_sole_argument(commas.front());
    Result result;
    try {
      result = (this->*read)();
    } catch (const Error& error) {
      std::string message = error.what();
      if (message.find(point_hint) != std::string::npos || !reads_with_points(read, part)) throw;
      throw Error(error.kind(), message.insert(std::min(message.find('\n'), message.size()),
                                               fmt::format("; {}", point_hint)));
    }
    if (looks_decimal && !holds_code(result) && reads_with_points(read, part)) {
      first.fail("{}; if these are two numbers, put a space after the comma", point_hint);
    }
    return result;
  }

  static bool holds_code(const Param&) { return false; }
  static bool holds_code(const std::shared_ptr<const Stage>& stage) { return stage->code != nullptr; }

  Param param() {
    const Token& keyword = tokens_[next_++];
    const std::string name = new_name("the param's name", {main_input});
    expect("=", "'=' and the param's value");
    const Expression value = expression();
    refuse_params_in(value);
    Param param{name, param_value(value), text_since(keyword)};
    expect(";", "';' after the param's value");
    return param;
  }

  void refuse_params_in(const Expression& expression) const {
    if (expression.kind == Expression::Kind::name && scope_.contains(expression.name)) {
      expression.where.fail("a param's value is a constant, so it cannot follow '{}'", expression.name);
    }
    for (const Expression& operand : expression.operands) refuse_params_in(operand);
  }

  std::shared_ptr<const Stage> stage() {
    const Token& first = peek();
    Stage stage{.where = here()};
    const std::string_view name = expect_name("an op");
    stage.op = ops::find_op(name);
    if (stage.op == nullptr && std::ranges::count(image_names(scope_), name) != 0) {
      stage.where.fail(
          "'{}' is an image, so it can start a chain or be an op's argument, but cannot follow '|'", name);
    }
    if (stage.op == nullptr) stage.where.raise(ops::unknown_op(name));

    std::vector<GivenArgument> given;
    if (accept("(")) separated(")", [&] { given.push_back(argument()); });
    stage.call_length = text_since(first).size();
    if (peek().kind == Token::Kind::code) {
      if (!has_inline_code(*stage.op))
        here().fail("{} takes no pixel code; map and generate do", stage.op->name);
      given.push_back({"code", here(), code()});
    }
    stage.text = text_since(first);
    stage.args = match_arguments(*stage.op, std::move(given), scope_);
    fill_defaults(stage);
    ir::HostProgram draws;
    ops::Args args = evaluate(stage, scope_, draws);  // For its errors, too.
    if (stage.op->file.read != nullptr) {
      stage.file_name = args.text("file");
      stage.file = files_.get(stage);
      args.set_file(stage.file->content);
    }
    if (stage.op->read_code != nullptr) read_code(stage, args);
    return std::make_shared<Stage>(std::move(stage));
  }

  Expression code() {
    const Location where = here();
    return {.kind = Expression::Kind::code, .where = where, .name = std::string(tokens_[next_++].text)};
  }

  void read_code(Stage& stage, const ops::Args& args) {
    if (!has_inline_code(*stage.op)) {
      stage.code = stage.op->read_code(args, {});
      return;
    }
    const std::map<std::string, std::string> aliases = read_aliases();
    {
      const Overlay visible(scope_, aliases);
      stage.code = stage.op->read_code(args, scope_);
    }
    for (const glsl::External& used : externals(*stage.code)) {
      if (aliases.contains(used.name)) {
        stage.uses[used.name] = aliases.at(used.name);
      } else if (scope_.contains(used.name)) {
        stage.uses[used.name] = used.name;
      }
    }
  }

  /// The pipeline's name for each of the code's.
  std::map<std::string, std::string> read_aliases() {
    std::map<std::string, std::string> aliases;
    if (!accept_keyword("with")) return aliases;
    expect("(", "'('");
    separated(")", [&] {
      const std::string inner(expect_name("a name in the code"));
      expect("=", "'=' and a param or an image");
      const Location where = here();
      const std::string outer = image_name(expect_name("a param or an image"));
      if (!scope_.contains(outer)) where.fail("unknown param or image '{}'", outer);
      Budget::spend(Resource::numbers, scope_.at(outer).numbers.size());
      aliases[inner] = outer;
    });
    return aliases;
  }

  void fill_defaults(Stage& stage) {
    for (std::size_t i = 0; i < stage.args.size(); ++i) {
      const ops::Parameter& parameter = stage.op->args[i];
      if (stage.args[i] || parameter.optional) continue;
      if (parameter.fallback.empty()) {
        stage.where.fail("{} needs its argument {}: {}", stage.op->name, parameter.name, parameter.doc);
      }
      if (!parameter.declares.empty()) imply_param(parameter, stage);
      stage.args[i] = Reader(parameter.fallback, "default").lone_expression();
      if (parameter.or_word == ops::Parameter::OrWord::listed &&
          std::ranges::count(parameter.words, parameter.fallback) != 0)
        stage.args[i]->kind = Expression::Kind::string;
    }
  }

  void imply_param(const ops::Parameter& parameter, const Stage& stage) {
    if (const auto known = scope_.find(parameter.fallback); known != scope_.end()) {
      ops::Arg value = known->second;
      if (value.kind == ops::Arg::Kind::image) value.where = stage.where;
      return parameter.check(value);
    }
    const std::string declaration = fmt::format("param {} = {};", parameter.fallback, parameter.declares);
    const Param& param =
        script_.params.emplace_back(Parser(declaration, stage.op->name, files_).script().params.front());
    scope_.emplace(param.name, param.initial);
  }

  GivenArgument argument() {
    GivenArgument given{"", here(), {}};
    if (peek().kind == Token::Kind::name && tokens_[next_ + 1].text == "=") {
      given.name = peek().text;
      next_ += 2;
    }
    given.value = peek().kind == Token::Kind::code ? code() : expression();
    return given;
  }

  FileCache& files_;
  Scope scope_;
  Script script_;
};

}  // namespace

Script parse(std::string_view text, std::string_view origin, const Files& given, NativeCode native) {
  const ForkGuard fork_guard;
  const Budget budget;
  FileCache files(given, native);
  return Parser(text, origin, files).script();
}

}  // namespace pf::text
