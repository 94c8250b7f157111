// Cuts pipeline text into tokens.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/location.hpp"

namespace pf::text {

struct Token {
  enum class Kind : std::uint8_t { name, number, string, code, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< In the source. A string's includes its quotes, and a block's its braces.
  double number = 0;
};

/// The last token is the end.
std::vector<Token> tokenize(const std::shared_ptr<const Source>& source);

}  // namespace pf::text
