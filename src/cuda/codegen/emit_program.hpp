// Writes a pixel program as CUDA.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/program.hpp"
#include "ir/range.hpp"

namespace pf::cuda {

/// One sample of a port.
struct PortSample {
  std::string port;  ///< Its type.
  int plane = 0, sample = 0;
};

/// What surrounds a program.
struct Context {
  std::vector<PortSample> gathered;
  std::string_view input = "const u32* in";  ///< The function's parameter.
  std::vector<bool> narrow{};                ///< Which of a pixel's outputs keep only their low 8 or 16 bits.
  std::vector<PortSample> neighbors{};       ///< Of a stencil.
  /// Unless it is 0, each value is two: that of its pixel and, in the high half, that of the one so many rows
  /// below.
  int pair_rows = 0;
  /// Whether loads may read a few bytes beside their own, so that those of neighbours can join.
  bool loads_runs = false;
  bool leaves_clamps = false;  ///< To the stores, for a program that `clamps_to_bytes`.
};

/// Whether the last thing that it does to each output is to clamp it to a byte.
bool clamps_to_bytes(const ir::Program& program);

/// A static member function called `name`.
std::string emit_program(std::string_view name, const ir::Program& program, const Context& context);

/// Of each instruction of a kernel's program, whose loads may give anything.
std::vector<ir::Range> ranges_in(const ir::Program& program);

}  // namespace pf::cuda
