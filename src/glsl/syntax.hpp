// The syntax tree. Names of variables and structs are resolved, but types are not: those depend on the
// images.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/location.hpp"
#include "glsl/glsl.hpp"
#include "glsl/types.hpp"

namespace pf::glsl {

/// Each declaration of a variable has a number. Nothing recurses, so it has one instance at a time.
using VariableId = int;

struct Expression;

struct TypeName {
  Location where{};
  Type builtin{};
  int structure = -1;  ///< The number of its declaration, if it is one.
  bool is_array = false;
  bool is_auto = false;                        ///< Then it is that of the first value.
  std::shared_ptr<const Expression> length{};  ///< Null if the elements are to tell.
};

struct Expression {
  enum class Kind : std::uint8_t {
    literal,
    variable,
    field,  ///< Or a swizzle.
    index,
    length,
    unary,
    binary,
    choice,  ///< a ? b : c, and also && and ||, with a literal for one side.
    assign,  ///< `text` is the operator before the =, if any. ++ and -- are += 1 and -= 1.
    comma,
    call,
    construct,
    image_call,  ///< at, sample or size.
  };

  Kind kind = Kind::literal;
  Location where{};
  std::string_view text{};  ///< The name or the operator.
  std::vector<Expression> operands{};
  TypeName type{};         ///< Of a literal or a constructor.
  std::uint32_t bits = 0;  ///< Of a literal.
  /// Also the one that holds a choice's result. For an image call, the index among the externals.
  VariableId variable = 0;
  bool yields_old = false;  ///< As i++ does.
  int height = 0;           ///< The most operands on a way down from here.
};

/// Of a variable, a function's parameter or a field.
struct Declaration {
  std::string_view name{};
  Location where{};
  TypeName type{};
  VariableId variable = 0;
  std::optional<Expression> initial{};
  bool is_const = false;
  bool is_in = true, is_out = false;
};

struct Statement {
  enum class Kind : std::uint8_t {
    block,
    expression,
    variables,
    structure,
    branch,     ///< The body is one block, or two with an else.
    loop,       ///< The body is what comes first, then a block.
    selection,  ///< A switch. The body is its cases.
    labelled,   ///< The statements from some case labels up to the next.
    exit,       ///< break
    next,       ///< continue
    yield,      ///< return
  };

  Kind kind = Kind::block;
  Location where{};
  std::vector<Statement> body{};
  std::vector<Declaration> declarations{};
  std::vector<Expression> labels{};
  /// A condition, or what is evaluated or returned.
  std::shared_ptr<const Expression> value{};
  std::shared_ptr<const Expression> step{};
  std::string_view name{};  ///< Of a struct.
  int structure = 0;
  bool tests_last = false;  ///< As do-while does.
  bool is_default = false;
};

struct Function {
  Declaration result{};  ///< It has the function's name.
  std::vector<Declaration> parameters{};
  Statement body{};
};

struct Unit {
  Form form = Form::block;
  Function main{};  ///< The statements outside any function.
  std::deque<Function> functions{};
  /// By name. One that has only a prototype has none.
  std::map<std::string_view, std::vector<const Function*>> overloads{};
  std::vector<External> externals{};
  std::vector<VariableId> external_variables{};
  int variables = 0, structs = 0;
  std::deque<std::string> pasted{};  ///< The text of tokens that is not in the source.
};

}  // namespace pf::glsl
