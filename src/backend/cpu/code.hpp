// A pixel program made ready for the interpreter: steps over strips, and a home for each value.
#pragma once

#include <span>
#include <vector>

#include "backend/cpu/loops.hpp"

namespace pf::cpu {

/// Memory that a program walks along: a port, or one f32 channel of a filter.
struct Stream {
  ir::Id place = 0;
  int pixel_bytes = 4;
};

struct Code {
  /// The program's instructions, and then leaves for the further places that the steps need.
  std::vector<ir::Instruction> values;
  std::vector<Step> steps;

  std::vector<Stream> inputs, outputs;
  std::vector<ir::Id> gathered;  ///< The place of each of the kernel's gathered ports, or `unused`.
  /// The values that are the same for all pixels of a job, each after its operands.
  std::vector<ir::Id> scalars;
  ir::Id x = 0, y = 0;  ///< Scalars that hold the position of the strip's first pixel.
  /// For each value, the strip-long register that holds it, if any. Values share them in turn.
  std::vector<int> register_of;
  int registers = 0;
  int gathered_bytes = 0;  ///< For each pixel.

  /// The pixels that a step handles at once.
  [[nodiscard]] int strip() const;
  /// Of a pixel, roughly: 1 for each step, and for each byte that is moved; more if it is gathered.
  [[nodiscard]] int cost() const;
};

/// A side that has no ports has a stream of f32 for each of the program's channels instead.
Code assemble(const ir::Program& program, std::span<const plan::Port> inputs,
              std::span<const plan::Port> outputs, std::span<const plan::Port> gathered);

}  // namespace pf::cpu
