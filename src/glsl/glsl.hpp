// The front end of pixel code, a subset of GLSL: parsing it, checking it and tracing it into the IR.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/location.hpp"
#include "glsl/types.hpp"
#include "ir/value.hpp"

namespace pf::glsl {

enum class Form : std::uint8_t {
  expression,
  block,   ///< Functions, declarations and statements, which end in a return.
  shader,  ///< Functions and declarations, with a mainImage.
};

/// The image that `at` and `sample` read unless told, and the one name from outside that code may assign.
inline constexpr std::string_view own_pixel = "p";

/// A name that the code gets from outside.
struct External {
  std::string name;
  bool is_image = false;
  Location where{};         ///< Its first use as a value, or else its first use.
  bool is_value = false;    ///< Whether it is more than an argument of `at`, `sample` and `size`.
  bool is_indexed = false;  ///< Whether an index, or `.length()`, follows it anywhere.
};

/// The names that are in scope outside the code.
struct Known {
  std::function<std::optional<External>(std::string_view)> find;
  std::function<std::vector<std::string_view>()> all;  ///< For suggestions.
};

/// Parsed code.
struct Unit;

/// Parses the `length` bytes at `start`, in which the `known` names are in scope.
std::shared_ptr<const Unit> parse(const Location& start, std::size_t length, Form form, const Known& known);

/// Those of the known names that the code uses. The functions below number them in this order.
const std::vector<External>& externals(const Unit& unit);

/// Throws the errors that no number of channels in the images would cure. Their `types` are ignored.
void check(const Unit& unit, std::vector<Type> types);

/// What the externals hold, in the current trace.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual ir::Pixel value(int external) = 0;
  virtual ir::Pixel at(int image, ir::Value dx, ir::Value dy) = 0;
  virtual ir::Pixel sample(int image, ir::Value x, ir::Value y) = 0;
  virtual ir::Pixel size(int image) = 0;
  /// Two words that are new at each call.
  virtual std::array<ir::Value, 2> random_words() = 0;
};

/// Checks the code, appends it to the current trace, and returns its one to four floats.
ir::Pixel trace(const Unit& unit, const std::vector<Type>& types, Environment& environment);

}  // namespace pf::glsl
