// What lies beyond the edge of an image.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace pf::ir {

enum class Border : std::uint8_t {
  reflect101,  ///< c b | a b c d | c b
  replicate,   ///< a a | a b c d | d d
  reflect,     ///< b a | a b c d | d c
  wrap,        ///< c d | a b c d | a b
  constant,
};

inline constexpr std::array<std::string_view, 5> border_names{"reflect101", "replicate", "reflect", "wrap",
                                                              "constant"};

/// The sample of `size` that stands at `index`, however far outside that is; -1 for a constant.
constexpr int border_index(Border border, std::int64_t index, std::int64_t size) {
  const auto modulo = [&](std::int64_t period) { return (index % period + period) % period; };
  const auto mirror = [&](std::int64_t period, std::int64_t pivot) {
    return std::min(modulo(period), pivot - modulo(period));
  };
  if (index >= 0 && index < size) return static_cast<int>(index);
  switch (border) {
    case Border::reflect101: return size == 1 ? 0 : static_cast<int>(mirror(2 * size - 2, 2 * size - 2));
    case Border::replicate: return index < 0 ? 0 : static_cast<int>(size - 1);
    case Border::reflect: return static_cast<int>(mirror(2 * size, 2 * size - 1));
    case Border::wrap: return static_cast<int>(modulo(size));
    case Border::constant: break;
  }
  return -1;
}

}  // namespace pf::ir
