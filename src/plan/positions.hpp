// Recognises where a Map's loads read: a fixed distance from its pixel, or among the pixel's neighbours.
#pragma once

#include <optional>
#include <vector>

#include "ir/graph.hpp"
#include "plan/kernel.hpp"

namespace pf::plan {

/// From the pixel that is made to the one that is loaded, where that is the same for all pixels.
struct Shift {
  ir::Scalar x, y;
  bool is_fixed = false;  ///< Whether `x` is a constant of the program.
};

/// Nothing for a load in a program with branches or loops, where it may not be meant for every pixel.
std::optional<Shift> shift_of(ir::HostProgram& host, const ir::Program& program, const ir::Instruction& load);

/// A Map as a kernel that reads some of its inputs, all of one size, only around its own pixel.
struct Stencil {
  Filter filter;
  std::vector<ir::NodeId> sources;
  ir::Program program;  ///< With a `neighbor` for each read of those, numbered as the Map's inputs are.
};

/// Nothing unless the Map reads under a border, and has use for most of what lies within its reach.
std::optional<Stencil> stencil_of(const ir::Graph& graph, ir::NodeId map);

}  // namespace pf::plan
