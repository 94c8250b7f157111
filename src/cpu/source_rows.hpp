// The source rows under a tile, one at a time, each between its borders and as its port has it.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "cpu/byte_loops.hpp"
#include "cpu/tiles.hpp"

namespace pf::cpu {

/// The latest few rows of bytes, by their age.
class RowRing {
 public:
  /// A loop may run a block of floats past its pixels. The rows lie on different sets of the cache.
  RowRing(int rows, int row_bytes)
      : memory_(rows, round_up(row_bytes / 4 + block + 1, block) | block), rows_(rows) {}

  /// The oldest row gives way to this one or, if it is null, to one in the ring's own memory.
  std::byte* add(std::byte* row = nullptr) {
    newest_ = newest_ + 1 == count(rows_) ? 0 : newest_ + 1;
    return rows_[newest_] = row != nullptr ? row : reinterpret_cast<std::byte*>(memory_[newest_]);
  }

  std::byte* operator[](int age) const { return rows_[newest_ - age + (age > newest_ ? count(rows_) : 0)]; }

 private:
  FloatRows memory_;
  std::vector<std::byte*> rows_;
  int newest_ = 0;
};

/// For taps with a step of 1. Under a constant border it gives the nearest pixel, which is to be ignored.
class SourceRows {
 public:
  /// With `may_share`, a row that needs no border is not copied, and so has nothing to spare at its end.
  SourceRows(const plan::Filter& taps, const device::Job& job, const Tile& tile, bool may_share);

  /// Adds one of an input's rows, counted from the one under the tile's first tap.
  void add_to(RowRing& ring, int port, std::ptrdiff_t pixel_bytes, std::int64_t row) const;

 private:
  const plan::Taps& y_;
  const device::Job& job_;
  Position corner_;
  std::int64_t left_, right_;               // The columns under the taps.
  std::int64_t inner_left_, inner_right_;   // Those inside the image.
  std::vector<std::pair<int, int>> outer_;  // The others, counted from the left, each with its source.
  bool shares_ = false;
};

/// As wide as keeps so many bytes for each column in L1, unless memory would then stream badly.
Extent largest_for_rings(const device::Job& job, int column_bytes, int pixel_bytes);

}  // namespace pf::cpu
