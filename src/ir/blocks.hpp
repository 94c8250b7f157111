// The nesting of a program's blocks, and the rewrites that need to see all of it.
#pragma once

#include <vector>

#include "ir/program.hpp"

namespace pf::ir {

constexpr bool opens_block(Op op) { return op == Op::branch || op == Op::loop; }

/// A leaf is good everywhere, whichever block first asked for it.
constexpr bool is_leaf(Op op) { return op < Op::load; }

/// In place of a block: outside all of them.
inline constexpr Id top_level = -1;

/// A block goes by the id of the instruction that opens it. Both vectors are indexed by id.
struct Blocks {
  explicit Blocks(const Program& program);

  std::vector<Id> parent;  ///< The block around an instruction. An `end` is inside the one that it closes.
  std::vector<Id> end;     ///< Of a block.
};

/// About how often each instruction runs for a pixel.
std::vector<double> typical_runs(const Program& program);

/// Without dead code, jumps that constants decide, and reads of variables whose values are plain.
Program tidy(Program program);

}  // namespace pf::ir
