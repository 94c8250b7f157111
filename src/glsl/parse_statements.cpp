// Parses declarations, functions and statements.
#include <algorithm>
#include <set>
#include <utility>

#include "glsl/parser.hpp"

namespace pf::glsl {
namespace {

using Kind = Statement::Kind;

bool is_precision(std::string_view word) { return word == "highp" || word == "mediump" || word == "lowp"; }
bool is_qualifier(std::string_view word) { return word == "const" || is_precision(word); }

}  // namespace

void Parser::top_level() {
  if (starts_function()) return function();
  if (unit_.form == Form::shader && !starts_declaration() && peek().text != ";") {
    if (peek().text == "in" || peek().text == "out")
      here().fail("a global '{}' is not supported: a shader is a mainImage function", peek().text);
    if (peek(1).kind == Token::Kind::name || peek().text == "layout") unknown_name();
    unexpected("a declaration or a function");
  }
  unit_.main.body.body.push_back(statement());
}

bool Parser::is_type(const Token& token) const {
  if (token.kind != Token::Kind::name) return false;
  const Meaning* const meaning = find(token.text);
  return meaning != nullptr ? meaning->is_struct : builtin_type(token.text).has_value();
}

/// How many tokens ahead the type that starts here ends, or 0 if none does.
std::size_t Parser::past_type() const {
  std::size_t ahead = 0;
  while (is_qualifier(peek(ahead).text)) ++ahead;
  if (!is_type(peek(ahead++))) return 0;
  for (int depth = 0; (depth > 0 || peek(ahead).text == "[") && peek(ahead).kind != Token::Kind::end; ++ahead)
    depth += peek(ahead).text == "[" ? 1 : peek(ahead).text == "]" ? -1 : 0;
  return ahead;
}

/// GLSL does not reserve the word, so anywhere else it is a name.
bool Parser::starts_auto() const {
  return peek().text == "auto" && find("auto") == nullptr && peek(1).kind == Token::Kind::name;
}

bool Parser::starts_declaration() const {
  if (starts_auto()) return true;
  if (is_qualifier(peek().text) || peek().text == "struct" || peek().text == "precision") return true;
  const std::size_t ahead = past_type();
  return ahead > 0 && peek(ahead).text != "(";
}

bool Parser::starts_function() const {
  const std::size_t ahead = past_type();
  return ahead > 0 && peek(ahead).kind == Token::Kind::name && peek(ahead + 1).text == "(";
}

/// Before a struct's definition, it reads the qualifiers alone.
Declaration Parser::qualified_type(bool is_parameter) {
  Declaration common;
  for (;; ++next_) {
    const std::string_view word = peek().text;
    if (is_parameter && (word == "in" || word == "out" || word == "inout")) {
      common.is_in = word != "out";
      common.is_out = word != "in";
    } else if (!is_qualifier(word)) {
      break;
    }
    common.is_const |= word == "const";
  }
  common.where = here();
  if (is_parameter || peek().text != "struct") common.type = type_name();
  return common;
}

TypeName Parser::type_name() {
  if (!is_type(peek())) {
    if (peek().kind == Token::Kind::name && peek(1).kind == Token::Kind::name && find(peek().text) == nullptr)
      unknown_name();
    unexpected("a type");
  }
  TypeName type{.where = here()};
  if (const Meaning* const meaning = find(peek().text)) {
    type.structure = meaning->id;
  } else {
    type.builtin = *builtin_type(peek().text);
  }
  ++next_;
  array_suffix(type);
  return type;
}

void Parser::array_suffix(TypeName& type) {
  while (peek().text == "[") {
    if (std::exchange(type.is_array, true))
      here().fail("arrays of arrays are not supported; index one array");
    ++next_;
    if (peek().text != "]") type.length = full_expression();
    expect("]");
  }
}

Declaration Parser::declarator(Declaration common) {
  common.where = here();
  common.name = new_name();
  array_suffix(common.type);
  common.variable = unit_.variables++;
  return common;
}

void Parser::function() {
  Function function{.result = declarator(qualified_type(false))};
  std::vector<const Function*>& overloads = unit_.overloads[function.result.name];
  const Level level(*this, true);
  expect("(");
  if (peek(1).text == ")") accept("void");
  while (!accept(")")) {
    if (!function.parameters.empty() && !accept(",")) unexpected("',' or ')'");
    Declaration& parameter = function.parameters.emplace_back(qualified_type(true));
    if (peek().kind != Token::Kind::name) {
      parameter.variable = unit_.variables++;
      continue;
    }
    parameter = declarator(parameter);
    declare(parameter.name, parameter.where, {.id = parameter.variable});
  }
  if (accept(";")) return;
  function.body = block();
  overloads.push_back(&unit_.functions.emplace_back(std::move(function)));
}

Statement Parser::variables(const Declaration& common) {
  Statement statement{.kind = Kind::variables, .where = here()};
  do {
    Declaration& variable = statement.declarations.emplace_back(declarator(common));
    if (peek().text == "(") variable.where.fail("a function cannot be defined inside a block or a function");
    if (variable.type.is_auto && (variable.type.is_array || peek().text != "=" || peek(1).text == "{"))
      variable.where.fail("auto takes its type from a value, as in: auto {} = p;", variable.name);
    if (accept("=")) variable.initial = initializer(variable.type);
    if (variable.is_const && !variable.initial)
      variable.where.fail("the const '{}' needs a value", variable.name);
    declare(variable.name, variable.where, {.id = variable.variable});
  } while (accept(","));
  expect(";");
  return statement;
}

/// The definition, and then any variables that it declares.
Statement Parser::structure(Declaration common) {
  Statement definition{.kind = Kind::structure, .where = here(), .structure = unit_.structs++};
  definition.name = peek().text == "{" ? "struct" : new_name();
  expect("{");
  std::set<std::string_view> names;
  do {
    const Declaration type = qualified_type(false);
    do {
      const Declaration& field = definition.declarations.emplace_back(declarator(type));
      if (!names.insert(field.name).second) field.where.fail("'{}' is declared twice", field.name);
    } while (accept(","));
    expect(";");
  } while (!accept("}"));
  if (definition.name != "struct") declare(definition.name, definition.where, {true, definition.structure});
  common.type = {.where = definition.where, .structure = definition.structure};
  Statement both{.where = definition.where};
  both.body.push_back(std::move(definition));
  if (peek().kind != Token::Kind::name || is_type(peek())) {
    expect(";");
  } else {
    both.body.push_back(variables(common));
  }
  return both;
}

Statement Parser::declaration() {
  if (accept("precision")) {
    qualified_type(false);
    expect(";");
    return {.where = here()};
  }
  if (starts_auto() && accept("auto")) return variables({.type = {.where = here(), .is_auto = true}});
  const Declaration common = qualified_type(false);
  return accept("struct") ? structure(common) : variables(common);
}

Statement Parser::statement() {
  const Level level(*this);
  const std::string_view word = peek().text;
  if (word == "{") return block();
  if (word == "if") return branch();
  if (word == "for" || word == "while" || word == "do") return loop();
  if (word == "switch") return selection();
  if (word == "break" || word == "continue" || word == "return") return jump();
  if (word == "case" || word == "default") here().fail("'{}' belongs directly inside a switch", word);
  if (starts_declaration()) return declaration();
  if (accept(";")) return {.where = here()};
  Statement statement{.kind = Kind::expression, .where = here(), .value = full_expression()};
  if (peek().kind == Token::Kind::end && scopes_.size() == 1)
    statement.where.fail("the code must end by returning the pixel, as in: return p;");
  expect(";");
  return statement;
}

Statement Parser::block() {
  Statement block{.where = here()};
  expect("{");
  scopes_.emplace_back();
  while (!accept("}")) {
    if (peek().kind == Token::Kind::end) block.where.fail("this '{{' has no '}}'");
    block.body.push_back(statement());
  }
  scopes_.pop_back();
  return block;
}

/// As a block, with or without braces.
Statement Parser::scoped_statement() {
  if (peek().text == "{") return block();
  Statement block{.where = here()};
  scopes_.emplace_back();
  block.body.push_back(statement());
  scopes_.pop_back();
  return block;
}

std::shared_ptr<const Expression> Parser::bracketed() {
  expect("(");
  auto value = full_expression();
  expect(")");
  return value;
}

Statement Parser::branch() {
  Statement branch{.kind = Kind::branch, .where = here()};
  expect("if");
  branch.value = bracketed();
  branch.body.push_back(scoped_statement());
  if (accept("else")) branch.body.push_back(scoped_statement());
  return branch;
}

Statement Parser::loop() {
  const Level level(*this, true);
  Statement loop{.kind = Kind::loop, .where = here(), .body = {{.where = here()}}};
  if (accept("for")) {
    expect("(");
    if (starts_declaration()) {
      loop.body[0] = declaration();
    } else if (!accept(";")) {
      loop.body[0] = {.kind = Kind::expression, .where = here(), .value = full_expression()};
      expect(";");
    }
    if (peek().text != ";") loop.value = full_expression();
    expect(";");
    if (peek().text != ")") loop.step = full_expression();
    expect(")");
  } else if (accept("while")) {
    loop.value = bracketed();
  } else {
    loop.tests_last = accept("do");
  }
  ++open_loops_;
  loop.body.push_back(scoped_statement());
  --open_loops_;
  if (loop.tests_last) {
    expect("while");
    loop.value = bracketed();
    expect(";");
  }
  return loop;
}

Statement Parser::selection() {
  Statement selection{.kind = Kind::selection, .where = here()};
  expect("switch");
  selection.value = bracketed();
  expect("{");
  ++open_switches_;
  while (!accept("}")) selection.body.push_back(labelled());
  --open_switches_;
  if (std::ranges::count(selection.body, true, &Statement::is_default) > 1)
    selection.where.fail("this switch has two defaults");
  return selection;
}

Statement Parser::labelled() {
  const Level level(*this, true);
  const auto at_label = [&] { return peek().text == "case" || peek().text == "default"; };
  if (!at_label()) unexpected("'case' or 'default'");
  Statement group{.kind = Kind::labelled, .where = here()};
  while (at_label()) {
    if (accept("case")) {
      group.labels.push_back(assignment());
    } else {
      group.is_default = accept("default");
    }
    expect(":");
  }
  while (!at_label() && peek().text != "}") group.body.push_back(statement());
  return group;
}

Statement Parser::jump() {
  Statement jump{.kind = Kind::yield, .where = here()};
  if (accept("break")) {
    if (open_loops_ + open_switches_ == 0) jump.where.fail("break belongs inside a loop or a switch");
    jump.kind = Kind::exit;
  } else if (accept("continue")) {
    if (open_loops_ == 0) jump.where.fail("continue belongs inside a loop");
    jump.kind = Kind::next;
  } else if (accept("return") && peek().text != ";") {
    jump.value = full_expression();
  }
  expect(";");
  return jump;
}

}  // namespace pf::glsl
