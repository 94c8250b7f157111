// Machine code for a run of steps. It gives the bits that they do, and exists for x86-64 with AVX2 or
// AVX-512.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "base/arithmetic.hpp"
#include "cpu/byte_loops.hpp"
#include "cpu/loops.hpp"
#include "cpu/speculation.hpp"

namespace pf::cpu {

struct Routine {
  struct Port {
    ir::Id place;
    int pixel_bytes;
    bool is_stored;
  };

  /// Does the pixels from `first` to `end` of a strip: one turn or more. It returns `end`, or the
  /// start of a turn that it has to leave undone.
  std::ptrdiff_t (*entry)(const Place* places, std::ptrdiff_t first, std::ptrdiff_t end) = nullptr;
  int turn = 0;  ///< Its pixels, a power of two up to `chunk`.
  std::vector<Port> ports;
  std::shared_ptr<void> memory;
};

/// Whether this process makes routines. It does not under PIXFUSE_CPU_INTERPRET, nor where the system forbids
/// it.
bool has_compiler();

/// Only for a process that has one.
bool can_compile(const Step& step);

/// Each turn takes all its operands before it writes `results`, or any port.
std::shared_ptr<const Routine> compile(std::span<const Step> steps, std::span<const ir::Id> results);

/// Its pixels are words of four bytes, and its turn divides `rank_turn`.
std::shared_ptr<const Routine> compile_ranks(std::span<const RankStep> steps);

/// A routine that loads from anywhere leaves a turn undone if a row, or a column in it, lies more bytes than
/// this into a plane.
inline constexpr int max_offset = (1 << 30) - 1;

/// The places of such a routine. The first are the program's values, of which it reads the fixed ones. Each
/// of the ports' fields is the first of a place for each port.
struct ScatteredPlaces {
  explicit ScatteredPlaces(const plan::Kernel& kernel)
      : x(count(kernel.head.code)),
        y(x + 1),
        inputs(y + 1),
        outputs(inputs + count(kernel.inputs)),
        gathered(outputs + count(kernel.outputs)),
        pitches(gathered + count(kernel.gathered)),
        last_rows(pitches + count(kernel.gathered)),
        end(last_rows + count(kernel.gathered)) {}

  ir::Id x, y;  ///< Scalars: the position of pixel 0.
  ir::Id inputs, outputs, gathered;
  ir::Id pitches, last_rows;  ///< Scalars, of the gathered ports. The last row is within `max_offset`.
  ir::Id end;
};

/// For a kernel with no filter, in a process that has a compiler.
bool can_compile_scattered(const plan::Kernel& kernel);

/// It leaves the turns undone where the speculation is in doubt.
std::shared_ptr<const Routine> compile_scattered(const plan::Kernel& kernel, const Speculation& speculation);

}  // namespace pf::cpu
