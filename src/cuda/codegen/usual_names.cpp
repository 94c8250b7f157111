// Only what a source mentions is declared, so that it may give the other names to things of its own.
#include "cuda/codegen/usual_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pf::cuda {
namespace {

/// People overload these for vectors, which inside a namespace would hide CUDA's own.
constexpr auto overloaded_functions = std::to_array<std::string_view>(
    {"abs",         "ceilf",       "cosf",       "exp2f",     "expf",      "fabsf",       "floorf",
     "fmaf",        "fmaxf",       "fminf",      "fmodf",     "log2f",     "logf",        "make_float2",
     "make_float3", "make_float4", "make_int2",  "make_int3", "make_int4", "make_uchar3", "make_uchar4",
     "make_uint2",  "make_uint3",  "make_uint4", "max",       "min",       "powf",        "roundf",
     "rsqrtf",      "sinf",        "sqrtf"});

/// <cmath> gives these integers, and mixed types, as doubles.
constexpr auto promoting_functions = std::to_array<std::string_view>(
    {"acos", "asin",  "atan", "atan2", "cbrt",  "ceil",  "copysign", "cos",    "cosh",
     "erf",  "exp",   "exp2", "expm1", "fabs",  "floor", "fma",      "fmax",   "fmin",
     "fmod", "hypot", "log",  "log10", "log1p", "log2",  "lrint",    "lround", "pow",
     "rint", "round", "sin",  "sinh",  "sqrt",  "tan",   "tanh",     "trunc"});

constexpr std::string_view promotion = R"(using ::{0};
template <class... T> INLINE auto {0}(T... v) -> decltype(::{0}(double(v)...)) {{ return ::{0}(double(v)...); }}
)";

constexpr auto constants = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"M_PI", "3.141592653589793"},
    {"M_PI_2", "1.5707963267948966"},
    {"M_E", "2.718281828459045"},
    {"M_LN2", "0.6931471805599453"},
    {"M_SQRT2", "1.4142135623730951"},
    {"CUDART_PI_F", "3.14159265f"},
    {"FLT_MIN", "0x1p-126f"},
    {"FLT_MAX", "0x1.fffffep127f"},
    {"FLT_EPSILON", "0x1p-23f"},
    {"INFINITY", "__uint_as_float(0x7f800000)"},
    {"NAN", "__uint_as_float(0x7fc00000)"},
});

constexpr std::string_view algorithms = R"(
template <class T> INLINE constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> INLINE constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> INLINE constexpr T clamp(T v, T low, T high) { return min(max(v, low), high); }
template <class T> INLINE void swap(T& a, T& b) { const T old = a; a = b; b = old; }
)";

}  // namespace

std::string_view usual_types() {
  return R"(
using uchar = u8;
using ushort = u16;
using uint = u32;
using uint8_t = u8;
using uint16_t = u16;
using uint32_t = u32;
using uint64_t = unsigned long;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
)";
}

std::string usual_names_for(const ir::DeviceFunction& function) {
  const auto has = [&](std::string_view name) { return std::ranges::count(function.identifiers, name) != 0; };
  std::string text, in_std = "using ::uint8_t, ::uint16_t, ::uint32_t, ::int32_t;\n";
  for (const std::string_view name : overloaded_functions) {
    if (has(name)) text += fmt::format("using ::{};\n", name);
    if (has(name) && name != "min" && name != "max") in_std += fmt::format("using ::{};\n", name);
  }
  for (const std::string_view name : promoting_functions) {
    if (!has(name)) continue;
    text += fmt::format(promotion, name);
    in_std += fmt::format(promotion, name);
  }
  for (const auto& [name, value] : constants) {
    if (has(name) && std::ranges::count(function.macros, name) == 0)
      text += fmt::format("#define {} {}\n", name, value);
  }
  return has("std") ? fmt::format("{}namespace std {{\n{}{}}}\n", text, in_std, algorithms) : text;
}

}  // namespace pf::cuda
