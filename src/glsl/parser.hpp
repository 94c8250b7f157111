// The recursive-descent parser. Its parts are in parser.cpp, parse_statements.cpp and parse_expressions.cpp.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "glsl/preprocessor.hpp"
#include "glsl/syntax.hpp"

namespace pf::glsl {

class Parser {
 public:
  Parser(Unit& unit, const Known& known) : unit_(unit), known_(known) {}

  void parse(const Location& start, std::size_t length);

 private:
  struct Meaning {
    bool is_struct = false;
    int id = 0;
  };

  /// One more level of nesting, for as long as it lives.
  class Level {
   public:
    explicit Level(Parser& parser, bool has_scope = false);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Parser& parser_;
    bool has_scope_;
  };

  // Tokens and names: parser.cpp.
  void read(Tokens tokens, std::size_t end);
  void call_main_image(const Location& start);
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] Location here() const { return {source_, peek().offset}; }
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view new_name();
  [[noreturn]] void unexpected(std::string_view wanted) const;
  /// Throws if the next token is a part of GLSL that is left out.
  void refuse_unsupported() const;
  /// Throws if that token is a comma with nothing but digits on both sides, as in 0,5.
  void refuse_decimal_comma(std::size_t index) const;
  [[noreturn]] void unknown_name() const;
  void declare(std::string_view name, const Location& where, Meaning meaning);
  [[nodiscard]] const Meaning* find(std::string_view name) const;
  int use_external(const External& known, bool as_value);

  // Declarations and statements: parse_statements.cpp.
  void top_level();
  [[nodiscard]] bool is_type(const Token& token) const;
  [[nodiscard]] std::size_t past_type() const;
  [[nodiscard]] bool starts_auto() const;
  [[nodiscard]] bool starts_declaration() const;
  [[nodiscard]] bool starts_function() const;
  Declaration qualified_type(bool is_parameter);
  TypeName type_name();
  void array_suffix(TypeName& type);
  Declaration declarator(Declaration common);
  void function();
  Statement variables(const Declaration& common);
  Statement structure(Declaration common);
  Statement declaration();
  Statement statement();
  Statement block();
  Statement scoped_statement();
  std::shared_ptr<const Expression> bracketed();
  Statement branch();
  Statement loop();
  Statement selection();
  Statement labelled();
  Statement jump();

  // Expressions: parse_expressions.cpp.
  std::shared_ptr<const Expression> full_expression();
  Expression expression();
  Expression assignment();
  Expression initializer(const TypeName& type);
  Expression operations(int lowest);
  Expression unary();
  Expression postfix(Expression operand);
  Expression primary();
  Expression variable();
  Expression call();
  void image_argument(Expression& call);
  void arguments(Expression& call, std::string_view closer);
  Expression node(Expression::Kind kind);
  Expression choice(Expression node, Expression condition, Expression if_true, Expression if_false);

  Unit& unit_;
  const Known& known_;
  std::shared_ptr<const Source> source_;
  Tokens tokens_;
  std::size_t next_ = 0;
  std::vector<std::unordered_map<std::string_view, Meaning>> scopes_{1};
  int depth_ = 0;
  int open_loops_ = 0, open_switches_ = 0;
};

}  // namespace pf::glsl
