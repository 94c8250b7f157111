// The pixel code of examples/, as small cases. Tests run in the repository's root.
#pragma once

#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/random_cases.hpp"

namespace pf::test {

inline std::string small_example(const std::string& name) {
  std::ifstream file("examples/" + name + ".pf");
  EXPECT_TRUE(file) << name;
  std::string text(std::istreambuf_iterator<char>(file), {});
  using Change = std::pair<std::string_view, std::string_view>;
  for (const auto& [from, to] :
       {Change{"width = 1280", "width = 101"}, Change{"height = 720", "height = 57"},
        Change{"time = 0", "time = 1.5"}, Change{"shader(\"", "shader(\"examples/"}}) {
    if (const std::size_t at = text.find(from); at != std::string::npos) text.replace(at, from.size(), to);
  }
  return text;
}

/// In f32, where every bit shows.
inline std::vector<Case> example_cases() {
  return {make_case(small_example("raytracer"), {}, Format::rgbf32),
          make_case(small_example("mandelbrot"), {}, Format::rgbf32),
          make_case(small_example("raymarch"), {}, Format::rgbf32),
          make_case(small_example("unsharp"), {101, 57, Format::rgb24}, Format::rgbf32)};
}

/// Every function that is written in the IR, on numbers of all sizes, infinities and NaNs. A computed NaN
/// has another sign on each kind of device.
inline std::vector<Case> built_in_cases() {
  std::vector<Case> cases;
  for (const char* functions :
       {"sin(v), cos(v), tan(v), atan(v, w)", "asin(v), acos(v), atan(v), pow(v, w)",
        "exp(v), exp2(v), log(v), log2(v)", "sinh(v), cosh(v), tanh(v), asinh(v)",
        "acosh(v), atanh(v), round(v), trunc(v)", "ceil(v), mod(v, w), sign(v), uint(v)"}) {
    cases.push_back(make_case(
        std::string(
            "generate(256, 16) { float v = uintBitsToFloat(uint(x) << 24 | uint(y) << 20 | uint(y % 4 * x)),"
            " w = 0.25 * float(y - 8); if (x == 1) v = (w - w) / (w - w); return vec4(") +
            functions + "); }",
        {}, Format::rgbaf32));
  }
  return cases;
}

}  // namespace pf::test
