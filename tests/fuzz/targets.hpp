// The parsers as fuzzers see them: each takes any bytes.
#pragma once

#include <span>
#include <string_view>

namespace pf::fuzz {

struct Target {
  std::string_view name;  ///< Also of its folder in inputs/, and of its file in words/.
  void (*parse)(std::string_view bytes);

  /// Whether the bytes are good. A refusal is no fault, but whatever this throws is one.
  [[nodiscard]] bool accepts(std::string_view bytes) const;
};

std::span<const Target> targets();

}  // namespace pf::fuzz
