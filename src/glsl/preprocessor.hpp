// Runs the directives of GLSL and expands its macros.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "glsl/lexer.hpp"

namespace pf::glsl {

/// Brackets, operators, blocks or macro calls within each other. It bounds every recursion over the text.
inline constexpr int max_nesting = 256;

inline void check_nesting(int depth, const Location& where) {
  if (depth > max_nesting) where.fail("pixel code nests at most {} deep", max_nesting);
}

/// The tokens that the parser sees. `pasted` keeps the text of those that `##` makes.
Tokens preprocess(const Tokens& tokens, const Location& start, std::deque<std::string>& pasted);

/// The value of the expanded condition of the `#if` at `where`.
std::int64_t condition_value(std::span<const Token> tokens, const Location& where);

}  // namespace pf::glsl
