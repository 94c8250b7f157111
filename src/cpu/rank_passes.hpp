// Splits a stencil into passes of minima and maxima over rows of bytes, and the program that is left.
//
// A median sorts each column, and its neighbours sort the same ones. So values that differ only by a shift
// are made once, for a whole row, and are kept in a ring of rows.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cpu/byte_loops.hpp"

namespace pf::cpu {

/// Rows come in one at a time, from the top, and each pass makes a row as soon as it has all that it reads.
struct RankPasses {
  struct Ring {
    int pixel_bytes = 1;
    int rows = 1;
  };
  struct Row {
    int ring = 0;
    int age = 0;  ///< 0 for the newest.

    friend bool operator==(Row, Row) = default;
  };
  struct Pass {
    int pixel_bytes = 1;
    int width = 1, height = 1;  ///< Of the source pixels under one result.
    std::vector<Row> loads{};   ///< By place.
    std::vector<int> rings{};   ///< That it stores to, by place. Its loads' places follow these.
    std::optional<int> port{};  ///< The output that it stores to instead, as place 0.
    std::vector<RankStep> steps{};
  };
  /// A program whose inputs are rows of the rings.
  struct Rest {
    ir::Program program;
    std::vector<plan::Port> ports{};
    std::vector<std::pair<Row, int>> rows{};  ///< For each port, with an offset in bytes.
  };

  std::vector<Ring> rings;  ///< The first hold the kernel's inputs, with their borders.
  std::vector<Pass> passes;
  std::optional<Rest> rest;  ///< None if passes make the outputs.
};

/// For an unrolled stencil, or a kernel with no filter and no control flow.
RankPasses rank_passes(const plan::Kernel& kernel);

/// For a kernel with no filter: whether it does nothing but take minima and maxima of like inputs of bytes.
bool only_ranks_bytes(const plan::Kernel& kernel);

}  // namespace pf::cpu
