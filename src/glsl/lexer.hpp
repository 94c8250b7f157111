// Cuts GLSL into tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/location.hpp"

namespace pf::glsl {

struct Token {
  /// A character that GLSL has no use for is a symbol too, since `#if 0` may hide it.
  enum class Kind : std::uint8_t { name, number, symbol, end };

  Kind kind = Kind::end;
  std::string_view text{};
  std::size_t offset = 0;  ///< In the source, for errors.
  bool starts_line = false;
};

using Tokens = std::vector<Token>;

inline constexpr std::size_t max_tokens = 150'000;

/// The tokens of `text`, which stands at `start`.
Tokens tokenize(std::string_view text, const Location& start);

/// How far the code at `start` goes: up to the first of `closers` outside its brackets and comments, or
/// else to the end of the source.
std::size_t code_length(const Location& start, std::string_view closers);

/// How tightly a binary operator binds, from 1 for `||` up; 0 for any other text.
int precedence(std::string_view symbol);

/// The value of a number without a point or an exponent, in decimal, octal or hexadecimal.
std::uint32_t integer_value(std::string_view digits, const Location& where);

}  // namespace pf::glsl
