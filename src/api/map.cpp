// The piece of pixel code that each operation on a pf::Pixel stands for.
#include "pixfuse/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "base/param_name.hpp"
#include "text/formula.hpp"
#include "text/script.hpp"

namespace pf {

class PixelAccess {
 public:
  using Formula = detail::Formula;

  static Pixel pixel(std::shared_ptr<const Formula> formula) { return Pixel(std::move(formula)); }
  static const std::shared_ptr<const Formula>& formula(const Pixel& pixel) { return pixel.formula_; }
  static Condition condition(const Pixel& truths) { return Condition(truths); }
  static const Pixel& truths(const Condition& condition) { return condition.truths_; }
};

namespace {

using detail::Formula;

constexpr std::string_view channel_letters = "rgba";

Pixel make(Formula::Piece piece, const std::vector<Pixel>& operands = {}) {
  std::vector<std::shared_ptr<const Formula>> formulas;
  for (const Pixel& operand : operands) formulas.push_back(PixelAccess::formula(operand));
  return PixelAccess::pixel(std::make_shared<const Formula>(std::move(piece), std::move(formulas)));
}

/// `name(a, b, ...)`.
Pixel applied(std::string_view name, const std::vector<Pixel>& arguments) {
  const std::vector<std::string_view> gaps(arguments.size(), "{}");
  return make({fmt::format("{}({})", name, fmt::join(gaps, ", "))}, arguments);
}

Pixel infix(char symbol, const Pixel& a, const Pixel& b) {
  return make({.code = fmt::format("{{}} {} {{}}", symbol), .is_operator = true}, {a, b});
}

Condition test(std::string_view name, const std::vector<Pixel>& arguments) {
  return PixelAccess::condition(applied(name, arguments));
}

Pixel constant(double number) {
  const DefaultFloatMode float_mode;
  const auto value = static_cast<float>(number);
  if (!std::isfinite(value))
    return make({fmt::format("uintBitsToFloat({:#x}u)", std::bit_cast<std::uint32_t>(value))});
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return make({.code = digits, .is_operator = std::signbit(value)});
}

Pixel joined(const std::vector<Pixel>& parts) {
  if (parts.empty() || parts.size() > channel_letters.size())
    fail(Error::Kind::pipeline, "a Pixel has 1 to 4 channels, not {}", parts.size());
  return parts.size() == 1 ? parts.front() : applied("vec", parts);
}

void check_name(std::string_view name, std::string_view of) {
  constexpr std::array<std::string_view, 4> taken{"p", "x", "y", "size"};
  if (name.empty() || name.starts_with('_') || name_length(name) != name.size())
    fail(Error::Kind::pipeline, "'{}' cannot name {}; use a letter, then letters, digits and _", name, of);
  if (std::ranges::count(taken, name) != 0)
    fail(Error::Kind::pipeline, "'{}' cannot name {}, as pixel code has its own '{}'", name, of, name);
}

Pixel pixel_of(const Argument& argument) {
  if (std::holds_alternative<std::string>(argument.value()) || argument.value().index() == 0)
    fail(Error::Kind::pipeline, "a Pixel is made of numbers; for an image, use Pixel::input");
  const auto* const flag = std::get_if<bool>(&argument.value());
  if (const std::string& name = param_name(argument); !name.empty()) {
    check_name(name, "a param");
    return make({flag != nullptr ? "float(" + name + ")" : name, text::declaration_text(argument)});
  }
  if (flag != nullptr) return constant(*flag ? 1 : 0);
  if (const auto* const number = std::get_if<double>(&argument.value())) return constant(*number);
  const auto& list = std::get<std::vector<double>>(argument.value());
  return joined({list.begin(), list.end()});
}

/// The start of a call that reads the image.
std::string reading(std::string_view function, const Pixel& image) {
  const Formula::Piece& piece = PixelAccess::formula(image)->piece();
  if (!piece.is_image) {
    fail(Error::Kind::pipeline,
         "{0} reads an image, not a value computed from one; call {0} first, then compute", function);
  }
  return fmt::format("{}({{}}", function);
}

}  // namespace

Pixel::Pixel(const Argument& value) : Pixel(pixel_of(value)) {}
Pixel::Pixel(std::initializer_list<Pixel> parts) : Pixel(joined(parts)) {}

Pixel Pixel::input(std::string_view name) {
  check_name(name, "an image");
  return make({.code = std::string(name),
               .declaration = name == text::main_input ? "" : fmt::format("input {}; ", name),
               .is_image = true});
}

Pixel Pixel::call(std::string_view function, const std::vector<Pixel>& arguments) {
  check_name(function, "a function");
  return applied(function, arguments);
}

Pixel Pixel::call(std::string_view function, std::initializer_list<Pixel> arguments) {
  return call(function, std::vector<Pixel>(arguments));
}

Pixel Pixel::swizzle(std::string_view channels) const {
  if (channels.empty() || channels.size() > channel_letters.size() ||
      channels.find_first_not_of(channel_letters) != std::string_view::npos) {
    fail(Error::Kind::pipeline, "a swizzle is 1 to 4 of the letters r, g, b and a, not '{}'", channels);
  }
  return make({fmt::format("{{}}.{}", channels)}, {*this});
}

Pixel Pixel::operator[](int channel) const {
  if (channel < 0 || channel >= std::ssize(channel_letters))
    fail(Error::Kind::pipeline, "a Pixel's channels are 0 to 3, not {}", channel);
  return swizzle(channel_letters.substr(channel, 1));
}

Pixel Pixel::position() { return make({"vec2(x, y)"}); }
Pixel Pixel::image_size() { return make({"vec2(size)"}); }

Pixel Pixel::at(int dx, int dy) const {
  return make({fmt::format("{}, {}, {})", reading("at", *this), dx, dy)}, {*this});
}

Pixel Pixel::sample(const Pixel& position) const {
  return make({reading("sample", *this) + ", {})"}, {*this, position});
}

Pipeline map(const std::function<Pixel(Pixel)>& function) {
  return reporting_shortage([&] {
    if (!function) fail(Error::Kind::pipeline, "map was given an empty function");
    const Pixel own = make({.code = "p", .is_image = true});
    return Pipeline::parse(PixelAccess::formula(function(own))->text(*PixelAccess::formula(own)), "pf::map");
  });
}

Pixel operator-(const Pixel& a) { return make({.code = "-{}", .is_operator = true}, {a}); }
Pixel operator+(const Pixel& a, const Pixel& b) { return infix('+', a, b); }
Pixel operator-(const Pixel& a, const Pixel& b) { return infix('-', a, b); }
Pixel operator*(const Pixel& a, const Pixel& b) { return infix('*', a, b); }
Pixel operator/(const Pixel& a, const Pixel& b) { return infix('/', a, b); }

Condition operator<(const Pixel& a, const Pixel& b) { return test("lessThan", {a, b}); }
Condition operator<=(const Pixel& a, const Pixel& b) { return test("lessThanEqual", {a, b}); }
Condition operator==(const Pixel& a, const Pixel& b) { return test("equal", {a, b}); }
Condition operator!(const Condition& a) { return test("not", {PixelAccess::truths(a)}); }
Condition any(const Condition& a) { return test("any", {PixelAccess::truths(a)}); }
Condition all(const Condition& a) { return test("all", {PixelAccess::truths(a)}); }

// GLSL's && and || take no vectors.
Condition operator&&(const Condition& a, const Condition& b) {
  return PixelAccess::condition(select(a, PixelAccess::truths(b), make({"false"})));
}

Condition operator||(const Condition& a, const Condition& b) {
  return PixelAccess::condition(select(a, make({"true"}), PixelAccess::truths(b)));
}

Pixel select(const Condition& condition, const Pixel& if_true, const Pixel& if_false) {
  return applied("mix", {if_false, if_true, PixelAccess::truths(condition)});
}

}  // namespace pf
