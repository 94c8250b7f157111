// What a program works out from x alone, kept for all the rows of a tile.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/interpreter.hpp"

namespace pf::cpu {

class Columns {
 public:
  /// For code that has a `column_code`.
  Columns(const Code& code, const device::Job& job);

  /// Turns to these columns, or to the strips that hold their first `max_columns`. It does nothing if they
  /// are the last ones.
  void cover(std::int64_t first, std::int64_t columns);
  /// Points the places of columns and of pickings at a strip of those.
  void aim(Place* places, int strip) const;

 private:
  const Code& code_;
  int strip_, most_;
  Interpreter interpreter_;
  std::int64_t first_ = 0;
  int pixels_ = 0;
  std::optional<FloatRows> values_;
  std::vector<Picking> pickings_;  // For each strip, one for each of the code's.
};

}  // namespace pf::cpu
