// A parsed pipeline: its params and its stages, with their arguments still unevaluated.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/location.hpp"
#include "ops/op.hpp"
#include "pixfuse/argument.hpp"

namespace pf::text {

struct Expression {
  enum class Kind : std::uint8_t {
    number,
    name,  ///< A param, a constant or, where an op takes one, a word.
    string,
    list,
    call,  ///< Of a function or an operator.
  };

  Kind kind = Kind::number;
  Location where{};
  std::string name{};
  double number = 0;
  std::vector<Expression> operands{};
  int height = 0;  ///< The most operands on a way down from here.
};

struct Stage {
  const ops::Op* op = nullptr;
  std::vector<std::optional<Expression>> args{};  ///< In the order of the op's, with defaults filled in.
  Location where{};
  std::string_view text{};  ///< In `where.source`.
};

struct Param {
  std::string name;
  ops::Arg initial;
  std::string_view text;  ///< The declaration, in `initial.where.source`.
};

struct Script {
  std::vector<Param> params;
  std::vector<std::shared_ptr<const Stage>> stages;
};

/// Checks each stage too, as far as that needs no image.
Script parse(std::string_view text, std::string_view origin);

/// Reads a constant expression, such as `[1, 2, 1] / 4`, as the value for a param.
Argument parse_value(std::string_view text, std::string_view origin);

/// One script's stages and then the other's. Params of one name become one.
Script join(const Script& first, const Script& second);

/// Text that parses to the same script.
std::string to_text(const Script& script);

/// The text of one stage, after the declarations of the params among its arguments.
std::string call_text(std::string_view op, const std::vector<NamedArgument>& arguments);

bool takes_input(const Script& script);

/// Throws if `stage` is a generator, which nothing can come before.
void check_can_follow(const Stage& stage);

}  // namespace pf::text
