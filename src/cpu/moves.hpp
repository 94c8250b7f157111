// Runs a kernel that only moves pixels: a copy, a change of layout, a flip or a quarter turn.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cpu/byte_shuffle.hpp"
#include "cpu/tiles.hpp"

namespace pf::cpu {

/// `loads` has a value for each sample of the outputs. If those of each output are the samples of a gathered
/// port like it, in order, this gives the indices of those ports.
std::optional<std::vector<int>> ports_of_whole_pixels(const plan::Kernel& kernel,
                                                      std::span<const ir::Id> loads);

/// Along one axis of its source, a load reads `direction * position + start`, where that is its x or its y.
struct Walk {
  struct Term {
    int sign = 1;
    ir::Instruction number;  ///< A constant or a uniform.
  };

  ir::Op position = ir::Op::x;
  int direction = 1;
  std::vector<Term> start{};

  [[nodiscard]] int source_of(const device::Job& job, std::int64_t target) const;
};

/// Each output row comes from one row of the source, in either direction.
class RowMove {
 public:
  static std::optional<RowMove> of(const plan::Kernel& kernel);

  /// `to` starts at the tile's corner in each output, and overlaps no input.
  void run(const device::Job& job, const Tile& tile, std::span<const device::Plane> to) const;

 private:
  ByteShuffle shuffle_;
  std::optional<std::array<Walk, 2>> walks_;  // To the column and the row of loads. None if it reads inputs.
};

/// Each output row comes from one column, of whole pixels of up to four bytes.
class Transposition {
 public:
  static std::optional<Transposition> of(const plan::Kernel& kernel);

  void run(const device::Job& job, const Tile& tile) const;

 private:
  struct Source {
    int port = 0, pixel_bytes = 1;
  };

  std::array<Walk, 2> walks_;
  std::vector<Source> sources_;  // For each output.
  ByteLoops loops_ = byte_loops();
};

}  // namespace pf::cpu
