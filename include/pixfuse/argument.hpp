// The values that ops and run-time parameters take.
#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace pf {

/// A number, a list of numbers, a bool or a word.
class Argument {
 public:
  using Value = std::variant<std::monostate, double, std::vector<double>, bool, std::string>;

  /// No value: the op takes its default.
  Argument() = default;
  Argument(std::floating_point auto number) : value_(static_cast<double>(number)) {}
  template <std::integral Whole>
  Argument(Whole whole)
      : value_(static_cast<std::conditional_t<std::same_as<Whole, bool>, bool, double>>(whole)) {}
  Argument(const char* word) : value_(std::string(word)) {}
  Argument(std::string_view word) : value_(std::string(word)) {}
  Argument(std::string word) : value_(std::move(word)) {}
  Argument(std::initializer_list<double> list) : value_(std::vector<double>(list)) {}

  /// Any range of numbers: a std::array, a std::vector, a C array.
  template <std::ranges::common_range List>
    requires(std::convertible_to<std::ranges::range_value_t<List>, double> &&
             !std::convertible_to<List, std::string_view>)
  Argument(const List& list) : value_(std::vector<double>(std::begin(list), std::end(list))) {}

  [[nodiscard]] const Value& value() const { return value_; }

  friend Argument param(std::string name, Argument initial);
  friend Argument expression(std::string text, std::vector<Argument> params);

 private:
  friend class ArgumentAccess;

  Value value_;
  std::string param_name_, expression_;
  std::vector<Argument> params_;  // Of the expression.
};

/// An argument that each run may set through `RunOptions::params`, as `param NAME = ...;` does in text.
inline Argument param(std::string name, Argument initial) {
  initial.param_name_ = std::move(name);
  return initial;
}

/// An argument in the syntax of pipeline text, such as "random(0, 1) < odds", with the params that it names.
inline Argument expression(std::string text, std::vector<Argument> params = {}) {
  Argument argument;
  argument.expression_ = std::move(text);
  argument.params_ = std::move(params);
  return argument;
}

/// An argument, a param or an image, under the name that the pipeline gives it.
template <class Value>
struct Named {
  std::string name;
  Value value;
};

using NamedArgument = Named<Argument>;

}  // namespace pf
