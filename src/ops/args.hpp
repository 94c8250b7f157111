// The arguments of ops: how they are declared, and how `Op::build` reads them.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/location.hpp"
#include "ops/picture.hpp"

namespace pf::glsl {
struct Unit;
}

namespace pf::ops {

/// The evaluated form of one argument or param.
struct Arg {
  enum class Kind : std::uint8_t { number, list, flag, word, image, code };

  Kind kind = Kind::number;
  std::vector<Scalar> numbers{};  ///< A flag is 1 or 0.
  std::string word{};
  Location where{};
  Picture picture{};  ///< Of an image. While text is parsed, it has no node yet.
};

/// Params and images, by name.
using Names = std::map<std::string, Arg, std::less<>>;

std::string_view describe(Arg::Kind kind);

/// In lower case, and in the spelling that parameters list: "linear" for "Bilinear".
std::string standard_word(std::string_view word);

/// Which numbers an argument accepts. NaN is one only where that is said.
enum class Domain : std::uint8_t { any, finite_or_nan, finite, nonzero, positive, counting };

struct Parameter {
  enum class Type : std::uint8_t {
    number,
    numbers,   ///< A list, or one number.
    gathered,  ///< A list whose brackets may be left out.
    flag,
    word,
    text,   ///< A string whose case is kept, such as a file's name.
    image,  ///< The name of an image: `in`, a further input or the result of a chain.
    code,   ///< GLSL as it was written, with its braces if it has any.
  };

  /// What may stand in place of its numbers.
  enum class OrWord : std::uint8_t {
    none,
    color,    ///< A bare name is one unless it is a param's.
    letters,  ///< A bare name always is.
    listed,   ///< One of its `words`, unless that is a param's name.
  };

  std::string_view name;
  Type type = Type::number;
  OrWord or_word = OrWord::none;
  std::string_view doc;
  /// The default, as pipeline text. Without one the argument is required, unless it is `optional`.
  std::string_view fallback{};
  /// If the default names a param that the pipeline lacks, it is declared with this value.
  std::string_view declares{};
  bool optional = false;
  Domain domain = Domain::finite;
  /// The words it accepts; with none listed, any. A word given by position finds the argument that has it.
  std::vector<std::string_view> words{};

  /// Throws, pointing at the argument, unless it is of this type and in this domain.
  void check(const Arg& arg) const;
  /// Device numbers cannot be refused, so each becomes the nearest in the domain, and NaN that nearest to 0.
  void make_safe(Arg& arg) const;
};

/// A width or a height, in pixels.
inline Parameter side_parameter(std::string_view name, std::string_view doc) {
  return {.name = name, .doc = doc, .domain = Domain::counting};
}

inline Parameter if_given(Parameter parameter) {
  parameter.optional = true;
  return parameter;
}

/// The checked arguments of one stage, with defaults filled in.
class Args {
 public:
  Args(const std::vector<Parameter>& parameters, std::vector<std::optional<Arg>> values, Location stage);

  [[nodiscard]] bool has(std::string_view name) const { return find(name).has_value(); }
  /// By the index of each parameter.
  [[nodiscard]] const std::vector<std::optional<Arg>>& values() const { return values_; }
  [[nodiscard]] bool is_word(std::string_view name) const { return get(name).kind == Arg::Kind::word; }
  [[nodiscard]] Scalar number(std::string_view name) const { return numbers(name).front(); }
  [[nodiscard]] const std::vector<Scalar>& numbers(std::string_view name) const { return get(name).numbers; }
  /// In lower case.
  [[nodiscard]] const std::string& word(std::string_view name) const { return get(name).word; }
  /// As it was written. For an image, its name.
  [[nodiscard]] const std::string& text(std::string_view name) const { return get(name).word; }
  /// For `Op::build` alone: `Op::check` runs before there are images.
  [[nodiscard]] const Picture& image(std::string_view name) const { return get(name).picture; }
  /// The index of the word among its parameter's.
  [[nodiscard]] int choice(std::string_view name) const;
  /// A flag shapes the graph, so another value is another plan.
  [[nodiscard]] bool flag(std::string_view name) const { return number(name).holds(); }

  /// For `Op::build` alone: what `Op::read_code` gave, and those of the pipeline's names that it uses.
  [[nodiscard]] const glsl::Unit& code() const { return *code_; }
  [[nodiscard]] const Names& names() const { return names_; }
  void set_code(const glsl::Unit& code, Names names) {
    code_ = &code;
    names_ = std::move(names);
  }

  /// For `Op::read_code` and `Op::build`: what `Op::file` has read.
  template <class Content>
  [[nodiscard]] const Content& file() const {
    return std::any_cast<const Content&>(*file_);
  }
  void set_file(const std::any& content) { file_ = &content; }

  /// Exactly `size` numbers, where one may stand for all.
  [[nodiscard]] std::vector<Scalar> broadcast(std::string_view name, int size) const;
  /// The same for so many channels of `picture`. If it has layers, that is one number, which has them too.
  [[nodiscard]] std::vector<Scalar> broadcast(std::string_view name, const Picture& picture, int size) const;
  /// The same for sample values of `picture`, which refuses codes given where fractions belong.
  [[nodiscard]] std::vector<Scalar> samples(std::string_view name, const Picture& picture, int size) const;
  /// Throws unless `value`, a part of that argument, makes sense as a sample value of `picture`.
  void check_sample(std::string_view name, const Scalar& value, const Picture& picture) const;

  /// For errors: where an argument stands, or the stage if it was left out.
  [[nodiscard]] const Location& where(std::string_view name) const {
    return has(name) ? get(name).where : stage_;
  }
  [[nodiscard]] const Location& where() const { return stage_; }

 private:
  [[nodiscard]] int index_of(std::string_view name) const;
  [[nodiscard]] const std::optional<Arg>& find(std::string_view name) const {
    return values_[index_of(name)];
  }
  [[nodiscard]] const Arg& get(std::string_view name) const;

  const std::vector<Parameter>* parameters_;
  std::vector<std::optional<Arg>> values_;
  Location stage_;
  const glsl::Unit* code_ = nullptr;
  Names names_;
  const std::any* file_ = nullptr;
};

}  // namespace pf::ops
