// Machine code for a run of steps. It gives the bits that they do, and exists for x86-64 with AVX2 or
// AVX-512.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cpu/byte_loops.hpp"
#include "cpu/loops.hpp"

namespace pf::cpu {

struct Routine {
  struct Port {
    ir::Id place;
    int pixel_bytes;
    bool is_stored;
  };

  /// Does the pixels from `first` to `end` of a strip: one turn or more.
  void (*entry)(const Place* places, std::ptrdiff_t first, std::ptrdiff_t end) = nullptr;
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

}  // namespace pf::cpu
