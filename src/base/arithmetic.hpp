// Integer helpers for sizes and indices.
#pragma once

#include <concepts>
#include <iterator>
#include <type_traits>

namespace pf {

template <std::integral T>
constexpr T ceil_div(T n, std::type_identity_t<T> divisor) {
  return n / divisor + (n % divisor > 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T n, std::type_identity_t<T> multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// The size of a container that is known to be small, as the int that indexes it.
constexpr int count(const auto& container) { return static_cast<int>(std::size(container)); }

}  // namespace pf
