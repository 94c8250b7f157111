// A parsed pipeline: its declarations and its chains, with their arguments still unevaluated.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/location.hpp"
#include "ops/op.hpp"
#include "pixfuse/options.hpp"

namespace pf::text {

struct Expression {
  enum class Kind : std::uint8_t {
    number,
    name,   ///< A param, a constant or, where an op takes one, a word.
    image,  ///< The name of one, which where numbers belong stands for those of its one pixel.
    string,
    code,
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
  std::string_view text{};      ///< In `where.source`. It ends before any `with`.
  std::size_t call_length = 0;  ///< Of the op's name and its brackets, at the start of that text.
  std::shared_ptr<const glsl::Unit> code{};
  /// The params and images that the code uses: its own name for each, and the pipeline's.
  std::map<std::string, std::string> uses{};
  std::shared_ptr<const ops::HeldFile> file{};
  std::string file_name{};  ///< As it was written, unless `join` has changed it.
};

/// Visits each name of an image among the arguments of a stage, which may be const.
void for_each_image(auto& stage, const auto& visit) {
  const auto descend = [&](auto& expression, const auto& self) -> void {
    if (expression.kind == Expression::Kind::image) visit(expression);
    for (auto& operand : expression.operands) self(operand, self);
  };
  for (auto& arg : stage.args) {
    if (arg) descend(*arg, descend);
  }
}

struct Param {
  std::string name;
  ops::Arg initial;
  std::string_view text;  ///< The declaration, in `initial.where.source`.
};

/// The names of the main input, and of a main output that has none of its own.
inline constexpr std::string_view main_input = "in", main_output = "out";

struct Chain {
  std::string source{main_input};  ///< The image that it starts with. Empty before a generator.
  std::vector<std::shared_ptr<const Stage>> stages{};
};

struct NamedImage {
  enum class Role : std::uint8_t { input, local, output };

  Role role = Role::local;
  std::string name;
  Location where;
  Chain chain{};  ///< Unless it is an input.
};

/// The chain of the main output, and what it can refer to.
struct Script : Chain {
  std::vector<Param> params{};
  std::vector<NamedImage> images{};  ///< Each comes after those that it reads.
};

/// The bytes of files, by the names that a text gives them.
using Files = std::vector<Named<std::string_view>>;

/// Checks each stage too, as far as that needs no image. It reads the files that are not among those given.
Script parse(std::string_view text, std::string_view origin, const Files& given = {},
             NativeCode native = NativeCode::refused);

/// Reads a constant expression, such as `[1, 2, 1] / 4`, as the value for a param.
Argument parse_value(std::string_view text, std::string_view origin);

/// Feeds one script's main output to the other's `in`. Params and inputs of one name become one, and
/// local images and files are renamed where they collide.
Script join(const Script& first, const Script& second);

/// Text that parses to the same script.
std::string to_text(const Script& script);

/// `param NAME = VALUE; `, for an argument that is a param.
std::string declaration_text(const Argument& param);

std::string constant_text(const Argument& value);

/// One list of all their numbers.
Argument list_of(const std::vector<Argument>& items);

/// The text of one stage, after the declarations of the params and inputs among its arguments.
std::string call_text(std::string_view op, const std::vector<NamedArgument>& arguments);

/// The text of a script of one stage, with that as the stage's `when`.
std::string conditional_text(const Script& script, const Argument& condition);

/// Whether any chain reads the main input.
bool takes_input(const Script& script);

/// The further inputs, in the order of their declarations.
std::vector<std::string> input_names(const Script& script);

/// Those of the main chain, and then those of the named images.
std::vector<const Stage*> all_stages(const Script& script);

/// Those that its stages hold. No two have one name.
Files files_of(const Script& script);

/// A param's value, as the public interface holds it.
Argument to_argument(const ops::Arg& value);

/// The first stage that makes an image of its own, or null.
const Stage* find_generator(const Script& script);

/// The first stage that runs native code, or null.
const Stage* find_native(const Script& script);

/// Whether the chain starts with that image, or gives it to an op or to pixel code.
bool reads(const Chain& chain, std::string_view image);

/// Whether the op's code is in the text, where it sees the pipeline's names.
bool has_inline_code(const ops::Op& op);

/// The names that the stage's code takes from its op, such as `x`, and that a declaration would shadow.
std::vector<std::string> given_names(const Stage& stage);

/// Whether a param or an image has that name.
bool declares(const Script& script, std::string_view name);

/// Throws if `stage` is a generator, which nothing can come before.
void check_can_follow(const Stage& stage);

}  // namespace pf::text
