// The sums along x of a resize in fixed point with few taps, laid out for vectors that run along one row.
// Turning rows into columns and back would cost more than those sums do.
#pragma once

#include <optional>
#include <span>

#include "cpu/byte_windows.hpp"
#include "cpu/pair_table.hpp"

namespace pf::cpu {

struct RowPairs {
  /// For those samples of pixels of that size, which then lie side by side. Nothing if the sums are too long,
  /// if they enlarge or run, or if their weights do not fit 16 bits.
  static std::optional<RowPairs> of(const PairTable& table, int pixel_bytes, std::span<const int> samples);

  int pairs;            ///< Of every sum.
  ByteWindows windows;  ///< For each vector of samples, a vector for each of those pairs.
  Words weights;        ///< Likewise.
};

}  // namespace pf::cpu
