// Pixel code as a C++ function: `pf::map([](pf::Pixel p) { return 1 - p; })`.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "pixfuse/argument.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf {

namespace detail {
class Formula;
}

/// Stands for one to four floats of the pixel being made. Arithmetic on it computes nothing, and records
/// a formula. It goes channel by channel, and a single channel meets every channel of the other side.
class Pixel {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Pixel(Number number) : Pixel(Argument(static_cast<double>(number))) {}
  /// A number, a short list, or a `param` of either. Unlike a new constant, a param's new value compiles
  /// nothing.
  Pixel(const Argument& value);
  /// The channels of the parts, one after another: `Pixel{p.rgb(), 1}`.
  Pixel(std::initializer_list<Pixel> parts);

  /// The pixel of a further image, which each run supplies in `RunOptions::inputs`.
  static Pixel input(std::string_view name);
  /// Any built-in function of pixel code.
  static Pixel call(std::string_view function, std::initializer_list<Pixel> arguments);
  static Pixel call(std::string_view function, const std::vector<Pixel>& arguments);

  Pixel(const Pixel&) = default;
  /// Only variables take assignments: `p.r() = 0` would change nothing.
  Pixel& operator=(const Pixel&) & = default;
  ~Pixel() = default;

  /// Channels by their letters, such as "bgr".
  [[nodiscard]] Pixel swizzle(std::string_view channels) const;
  [[nodiscard]] Pixel operator[](int channel) const;
  [[nodiscard]] Pixel r() const { return swizzle("r"); }
  [[nodiscard]] Pixel g() const { return swizzle("g"); }
  [[nodiscard]] Pixel b() const { return swizzle("b"); }
  [[nodiscard]] Pixel a() const { return swizzle("a"); }
  [[nodiscard]] Pixel rgb() const { return swizzle("rgb"); }

  /// The column and row of the pixel being made, and the image's width and height.
  static Pixel position();
  static Pixel image_size();

  /// Other pixels of the same image: a neighbour, or a blend of those around a position. These are for
  /// the function's argument and for an `input`, not for what is computed from them.
  [[nodiscard]] Pixel at(int dx, int dy) const;
  [[nodiscard]] Pixel sample(const Pixel& position) const;

 private:
  friend class PixelAccess;
  explicit Pixel(std::shared_ptr<const detail::Formula> formula) : formula_(std::move(formula)) {}

  std::shared_ptr<const detail::Formula> formula_;
};

/// Stands for a truth in each channel.
class Condition {
 public:
  /// It differs from pixel to pixel, so `if` and `?:` cannot test it: use `select`.
  explicit operator bool() const = delete;

 private:
  friend class PixelAccess;
  explicit Condition(const Pixel& truths) : truths_(truths) {}

  Pixel truths_;
};

/// Calls `function` once, now, and keeps only the formula that it returns, which sets the channel count.
Pipeline map(const std::function<Pixel(Pixel)>& function);

Pixel operator-(const Pixel& a);
Pixel operator+(const Pixel& a, const Pixel& b);
Pixel operator-(const Pixel& a, const Pixel& b);
Pixel operator*(const Pixel& a, const Pixel& b);
Pixel operator/(const Pixel& a, const Pixel& b);
inline Pixel& operator+=(Pixel& a, const Pixel& b) { return a = a + b; }
inline Pixel& operator-=(Pixel& a, const Pixel& b) { return a = a - b; }
inline Pixel& operator*=(Pixel& a, const Pixel& b) { return a = a * b; }
inline Pixel& operator/=(Pixel& a, const Pixel& b) { return a = a / b; }

Condition operator<(const Pixel& a, const Pixel& b);
Condition operator<=(const Pixel& a, const Pixel& b);
Condition operator==(const Pixel& a, const Pixel& b);
Condition operator!(const Condition& a);
Condition operator&&(const Condition& a, const Condition& b);
Condition operator||(const Condition& a, const Condition& b);
inline Condition operator>(const Pixel& a, const Pixel& b) { return b < a; }
inline Condition operator>=(const Pixel& a, const Pixel& b) { return b <= a; }
inline Condition operator!=(const Pixel& a, const Pixel& b) { return !(a == b); }
/// Over the channels.
Condition any(const Condition& a);
Condition all(const Condition& a);
Pixel select(const Condition& condition, const Pixel& if_true, const Pixel& if_false);

// GLSL's functions of these names.
inline Pixel abs(const Pixel& x) { return Pixel::call("abs", {x}); }
inline Pixel sign(const Pixel& x) { return Pixel::call("sign", {x}); }
inline Pixel floor(const Pixel& x) { return Pixel::call("floor", {x}); }
inline Pixel ceil(const Pixel& x) { return Pixel::call("ceil", {x}); }
inline Pixel round(const Pixel& x) { return Pixel::call("round", {x}); }
inline Pixel fract(const Pixel& x) { return Pixel::call("fract", {x}); }
inline Pixel sqrt(const Pixel& x) { return Pixel::call("sqrt", {x}); }
inline Pixel exp(const Pixel& x) { return Pixel::call("exp", {x}); }
inline Pixel exp2(const Pixel& x) { return Pixel::call("exp2", {x}); }
inline Pixel log(const Pixel& x) { return Pixel::call("log", {x}); }
inline Pixel log2(const Pixel& x) { return Pixel::call("log2", {x}); }
inline Pixel sin(const Pixel& x) { return Pixel::call("sin", {x}); }
inline Pixel cos(const Pixel& x) { return Pixel::call("cos", {x}); }
inline Pixel tan(const Pixel& x) { return Pixel::call("tan", {x}); }
inline Pixel asin(const Pixel& x) { return Pixel::call("asin", {x}); }
inline Pixel acos(const Pixel& x) { return Pixel::call("acos", {x}); }
inline Pixel atan(const Pixel& x) { return Pixel::call("atan", {x}); }
inline Pixel tanh(const Pixel& x) { return Pixel::call("tanh", {x}); }
inline Pixel length(const Pixel& x) { return Pixel::call("length", {x}); }
inline Pixel normalize(const Pixel& x) { return Pixel::call("normalize", {x}); }
inline Pixel min(const Pixel& a, const Pixel& b) { return Pixel::call("min", {a, b}); }
inline Pixel max(const Pixel& a, const Pixel& b) { return Pixel::call("max", {a, b}); }
inline Pixel dot(const Pixel& a, const Pixel& b) { return Pixel::call("dot", {a, b}); }
inline Pixel atan(const Pixel& y, const Pixel& x) { return Pixel::call("atan", {y, x}); }
inline Pixel pow(const Pixel& x, const Pixel& y) { return Pixel::call("pow", {x, y}); }
inline Pixel mod(const Pixel& x, const Pixel& y) { return Pixel::call("mod", {x, y}); }
inline Pixel step(const Pixel& edge, const Pixel& x) { return Pixel::call("step", {edge, x}); }
inline Pixel clamp(const Pixel& x, const Pixel& low, const Pixel& high) {
  return Pixel::call("clamp", {x, low, high});
}
inline Pixel mix(const Pixel& a, const Pixel& b, const Pixel& t) { return Pixel::call("mix", {a, b, t}); }
inline Pixel smoothstep(const Pixel& low, const Pixel& high, const Pixel& x) {
  return Pixel::call("smoothstep", {low, high, x});
}

}  // namespace pf
