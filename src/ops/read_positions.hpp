// Finds out from its reads whether pixel code moves the picture, and how.
#pragma once

#include <map>
#include <optional>

#include "ops/picture.hpp"

namespace pf::ops {

/// It lives within one trace.
class ReadPositions {
 public:
  /// The code reads `image` at (x, y) or, if they are offsets, that far from its own pixel.
  void add(const Picture& image, Value x, Value y, bool are_offsets);

  /// Where the code's pixels lie in the main input, if its reads agree on that but for their offsets.
  [[nodiscard]] Trail trail(const Extent& size) const;

 private:
  /// A value as a x + b y + c, or nothing if it is no such function of the position.
  using Linear = std::optional<std::array<double, 3>>;

  Linear linear(Value value, int depth = 0);
  Linear work_out(Value value, int depth);

  std::map<ir::Id, Linear> known_;
  std::optional<Matrix> first_;
  std::array<double, 2> lowest_{}, highest_{};  ///< Of the reads' shifts.
  bool agree_ = true;
  std::optional<Trail>
      shared_;  ///< That of all reads, or null once they differ or one is not at a fixed offset.
  std::array<double, 2> least_offset_{}, greatest_offset_{};
};

}  // namespace pf::ops
