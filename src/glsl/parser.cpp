// The parser's way in, its tokens and its names.
#include "glsl/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/characters.hpp"
#include "base/strings.hpp"

namespace pf::glsl {
namespace {

constexpr auto keywords = std::to_array<std::string_view>(
    {"break", "case",  "const", "continue", "default", "discard", "do",        "else",
     "false", "for",   "highp", "if",       "in",      "inout",   "lowp",      "mediump",
     "out",   "while", "true",  "return",   "struct",  "switch",  "precision", "uniform"});

struct Unsupported {
  std::string_view reason;
  std::vector<std::string_view> names;  ///< One that ends in * is a prefix.
};

const std::vector<Unsupported>& unsupported() {
  static const std::vector<Unsupported> all{
      {"there are no textures; map and generate read images with at and sample",
       {"texture*", "texelFetch*", "iChannel*", "sampler1D*", "sampler2D*", "sampler3D*", "samplerCube*",
        "isampler*", "usampler*", "image2D", "imageLoad", "imageStore"}},
      {"pixels do not see each other's values; take the difference of two calls",
       {"dFdx*", "dFdy*", "fwidth*"}},
      {"every pixel is stored; return a colour", {"discard"}},
      {"there is no f64; use float", {"double", "dvec2", "dvec3", "dvec4", "dmat*"}},
      {"values come from outside as params",
       {"uniform", "varying", "attribute", "layout", "buffer", "shared"}},
      {"it is not in this subset of GLSL",
       {"gl_*", "goto", "precise", "invariant", "frexp", "ldexp", "bitfield*", "bitCount", "findLSB",
        "findMSB", "packSnorm4x8", "packUnorm4x8", "unpackSnorm4x8", "unpackUnorm4x8", "uaddCarry",
        "usubBorrow", "umulExtended", "imulExtended"}}};
  return all;
}

}  // namespace

Parser::Level::Level(Parser& parser, bool has_scope) : parser_(parser), has_scope_(has_scope) {
  check_nesting(++parser.depth_, parser.here());
  if (has_scope) parser.scopes_.emplace_back();
}

Parser::Level::~Level() {
  --parser_.depth_;
  if (has_scope_) parser_.scopes_.pop_back();
}

void Parser::parse(const Location& start, std::size_t length) {
  source_ = start.source;
  const std::string_view text = std::string_view(source_->text).substr(start.offset, length);
  read(preprocess(tokenize(text, start), start, unit_.pasted), start.offset + length);
  unit_.main.result = {.where = here(), .variable = unit_.variables++};
  unit_.main.body.where = start;
  if (unit_.form == Form::expression) {
    unit_.main.body.body.push_back(
        {.kind = Statement::Kind::yield, .where = here(), .value = full_expression()});
    if (peek().text == ";") here().fail("statements go in braces, as in map {{ ...; return p; }}");
    if (peek().kind != Token::Kind::end) unexpected("an operator");
  }
  while (peek().kind != Token::Kind::end) top_level();
  if (unit_.form == Form::shader) call_main_image(start);
}

void Parser::read(Tokens tokens, std::size_t end) {
  tokens_ = std::move(tokens);
  tokens_.push_back({.offset = end});
  next_ = 0;
}

/// Ends a shader with the statements that make it a block.
void Parser::call_main_image(const Location& start) {
  const std::vector<const Function*>& found = unit_.overloads["mainImage"];
  if (found.empty()) start.fail("a shader needs void mainImage(out vec4 fragColor, in vec2 fragCoord)");
  const std::size_t offset = found.front()->result.where.offset;
  Tokens tokens = tokenize("{ vec4 color; mainImage(color, gl_FragCoord.xy); return color.rgb; }", start);
  for (Token& token : tokens) token.offset = offset;
  read(std::move(tokens), offset);
  unit_.main.body.body.push_back(statement());
}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

bool Parser::accept(std::string_view text) {
  if (peek().text != text) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view text) {
  if (accept(text)) return;
  if (text == ";" && peek().starts_line) {
    const Token& last = tokens_[next_ - 1];
    const std::size_t end = std::min(last.offset + last.text.size(), source_->text.size());
    Location{source_, end}.fail("expected ';'");
  }
  unexpected(fmt::format("'{}'", text));
}

std::string_view Parser::new_name() {
  const Token& token = peek();
  if (token.kind != Token::Kind::name) unexpected("a name");
  if (builtin_type(token.text) || std::ranges::count(keywords, token.text) != 0)
    here().fail("'{}' is a keyword, so it cannot be a name", token.text);
  ++next_;
  return token.text;
}

void Parser::unexpected(std::string_view wanted) const {
  const std::string_view text = peek().text;
  if (peek().kind == Token::Kind::end) here().fail("expected {}, but the code ends", wanted);
  if (text == "#") here().fail("a directive starts a line; in pixel code, // starts a comment");
  if (text[0] < ' ' || text[0] > '~') here().raise(unexpected_character(text));
  refuse_decimal_comma(next_);
  if (next_ > 0) refuse_decimal_comma(next_ - 1);
  here().fail("expected {}, not '{}'", wanted, text.substr(0, 40));
}

void Parser::refuse_decimal_comma(std::size_t index) const {
  if (index == 0 || tokens_[index].text != ",") return;
  const Token& whole = tokens_[index - 1];
  const Token& fraction = tokens_[index + 1];
  const auto is_digits = [](const Token& token) {
    return token.kind == Token::Kind::number &&
           token.text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  if (is_digits(whole) && is_digits(fraction) && whole.offset + whole.text.size() + 1 == fraction.offset) {
    Location{source_, whole.offset}.fail("decimals take a point, not a comma; write {}.{}",
                                         whole.text.substr(0, 40), fraction.text.substr(0, 40));
  }
}

void Parser::refuse_unsupported() const {
  const std::string_view name = peek().text;
  const auto matches = [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  };
  for (const auto& [reason, names] : unsupported()) {
    if (std::ranges::any_of(names, matches)) here().fail("{} is not supported: {}", name, reason);
  }
}

void Parser::unknown_name() const {
  refuse_unsupported();
  const std::string_view name = peek().text;
  if (std::ranges::count(keywords, name) != 0) unexpected("a value");
  if (name == own_pixel && unit_.form != Form::shader)
    here().fail("there is no pixel p, as generate has no input");
  std::vector<std::string_view> names = known_.all();
  for (const auto& scope : scopes_) {
    for (const auto& [declared, meaning] : scope) names.push_back(declared);
  }
  std::ranges::sort(names);
  const bool is_type = peek(1).kind == Token::Kind::name && !peek(1).starts_line;
  if (is_type) names.insert(names.end(), {"bool", "int", "uint", "float", "vec2", "vec3", "vec4", "void"});
  const std::string hint = suggestion(name, names);
  here().fail("unknown {} '{}'{}", is_type ? "type" : "name", name.substr(0, 80),
              hint.ends_with('?') ? hint : "");
}

void Parser::declare(std::string_view name, const Location& where, Meaning meaning) {
  if (!scopes_.back().emplace(name, meaning).second) where.fail("'{}' is declared twice", name);
}

const Parser::Meaning* Parser::find(std::string_view name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

int Parser::use_external(const External& known, bool as_value) {
  std::vector<External>& used = unit_.externals;
  const auto index = static_cast<int>(std::ranges::find(used, known.name, &External::name) - used.begin());
  if (index == count(used)) {
    used.push_back({known.name, known.is_image, here()});
    unit_.external_variables.push_back(unit_.variables++);
  }
  if (as_value && !std::exchange(used[index].is_value, true)) used[index].where = here();
  return index;
}

std::shared_ptr<const Unit> parse(const Location& start, std::size_t length, Form form, const Known& known) {
  auto unit = std::make_shared<Unit>();
  unit->form = form;
  Parser(*unit, known).parse(start, length);
  return unit;
}

const std::vector<External>& externals(const Unit& unit) { return unit.externals; }

}  // namespace pf::glsl
