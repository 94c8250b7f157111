// Finds pairs of bytes anywhere along a row without a gather. Neighbouring outputs of a resize read
// neighbouring bytes, so each four lanes get theirs from a *window* of 16 bytes, by one shuffle.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "cpu/words.hpp"

namespace pf::cpu {

/// Where the two halves of a lane lie, in bytes from the start of a row.
using BytePair = std::array<std::int32_t, 2>;

/// The windows of some vectors, from one of them on.
struct WindowCursor {
  int depth;                   ///< The windows that each four lanes take.
  const std::int32_t* starts;  ///< For each vector and each of those, one for each four lanes.
  const std::int32_t* orders;  ///< Likewise, a word for each lane.
};

class ByteWindows {
 public:
  /// For whole vectors of lanes. It reads no byte before the first of these, or after the last. Nothing if
  /// there are fewer than a window between those, if a pair is wider than one, or if vectors are narrower.
  static std::optional<ByteWindows> of(std::span<const BytePair> pairs);

  [[nodiscard]] WindowCursor at(std::ptrdiff_t lane) const {
    return {depth_, starts_.data() + lane / 4 * depth_, orders_.data() + lane * depth_};
  }

 private:
  /// False if the pairs need more windows.
  bool cover(std::span<const BytePair> pairs, int depth, int last_start);

  int depth_ = 1;
  Words starts_, orders_;
};

}  // namespace pf::cpu
