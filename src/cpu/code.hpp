// A pixel program made ready for the interpreter: steps over strips, and a home for each value.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cpu/loops.hpp"

namespace pf::cpu {

/// Memory that a program walks along: a port, or one f32 channel of a filter.
struct Stream {
  ir::Id place = 0;
  int pixel_bytes = 4;
};

/// Where a `lookup` reads.
struct Table {
  ir::Id place = 0;
  int first_uniform = 0;
};

/// How a gather takes its pixels from a row, where its column depends on x alone.
struct PickingSlot {
  ir::Id place = 0;
  int column = 0;  ///< An index of Code::columns.
  int pixel_bytes = 0;
};

/// The widest tile whose columns are kept from row to row.
inline constexpr int max_columns = 8192;

struct Code {
  /// The program's instructions, and then leaves for the further places that the steps need.
  std::vector<ir::Instruction> values;
  std::vector<bool> varies;  ///< For each of them, whether it is a word for each pixel, or a scalar.
  std::vector<Step> steps;

  std::vector<Stream> inputs, outputs;
  std::vector<ir::Id> gathered;  ///< The place of each of the kernel's gathered ports, or `unused`.
  std::vector<Stream> buffers;   ///< For the pixels that are gathered.
  std::vector<ir::Id> columns;   ///< The values that depend on x alone, which `column_code` makes.
  std::shared_ptr<const Code> column_code;
  std::vector<PickingSlot> pickings;
  std::vector<Table> tables;
  std::vector<ir::Id> waiting;  ///< For each depth of block, the place of the Lanes that wait at its end.
  ir::Id overrun = unused;      ///< The place of the job's word, if a step can set it.
  /// The scalars that are the same for a whole job, each after its operands. Steps make the others.
  std::vector<ir::Id> fixed;
  ir::Id x = unused, y = unused;  ///< Scalars that hold the position of the strip's first pixel.
  /// For each value, the strip-long register that holds it, if any. Values share them in turn.
  std::vector<int> register_of;
  int registers = 0;
  int scattered_bytes = 0;   ///< For each pixel, of gathers that are not from one row.
  double steps_run = 0;      ///< Likewise, roughly.
  bool is_compiled = false;  ///< Whether runs of steps have become routines.

  /// The pixels that a step handles at once.
  [[nodiscard]] int strip() const;
  /// Of a pixel, roughly: 1 for each step, and for each byte that is moved; more if it is gathered.
  [[nodiscard]] int cost() const;
};

/// A side that has no ports has a stream of f32 for each of the program's channels instead.
Code assemble(const ir::Program& program, std::span<const plan::Port> inputs,
              std::span<const plan::Port> outputs, std::span<const plan::Port> gathered);

}  // namespace pf::cpu
