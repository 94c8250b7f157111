// A stencil, split into passes over rows. Values that differ only by a shift are made once, for a whole row,
// and are kept in a ring of rows. rank_passes.hpp and shared_floats.hpp each find such a split.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "cpu/byte_loops.hpp"

namespace pf::cpu {

/// Rows come in one at a time, from the top, and each pass makes a row as soon as it has all that it reads.
struct StencilPasses {
  struct Ring {
    int pixel_bytes = 1;
    int rows = 1;
  };
  struct Row {
    int ring = 0;
    int age = 0;  ///< 0 for the newest.

    friend bool operator==(Row, Row) = default;
  };
  /// Of minima and maxima of bytes.
  struct Pass {
    int pixel_bytes = 1;
    int width = 1, height = 1;  ///< Of the source pixels under one result.
    std::vector<Row> loads{};   ///< By place.
    std::vector<int> rings{};   ///< That it stores to, by place. Its loads' places follow these.
    std::optional<int> port{};  ///< The output that it stores to instead, as place 0.
    std::vector<RankStep> steps{};
  };
  /// A program whose inputs are rows of the rings: some ports, and then any number of single floats.
  struct Stage {
    ir::Program program;
    std::vector<plan::Port> ports{};
    std::vector<std::pair<Row, int>> rows{};  ///< For each of those, with an offset in bytes.
    int width = 1, height = 1;                ///< As for a pass. The rest has those of the kernel's taps.
    std::vector<int> rings{};                 ///< For each of its outputs. The rest has the kernel's.
  };

  std::vector<Ring> rings;  ///< The first hold the kernel's inputs, with their borders.
  std::vector<Pass> passes;
  std::vector<Stage> stages;
  std::optional<Stage> rest;  ///< None if passes make the outputs.
};

}  // namespace pf::cpu
