// The vector loop of a bilinear resize from bytes to bytes, whose channels stay side by side.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/byte_windows.hpp"

namespace pf::cpu {

/// One row of the output. It blends the pairs of bytes along two source rows, and then those two *lines*.
/// Tables and lines run on to a multiple of `block` samples.
struct BilinearRow {
  WindowCursor windows;
  const std::int32_t* fractions;  ///< The bits of a float for each sample.
  std::array<const std::byte*, 2>
      rows;  ///< Null for the lines that are made already. The upper one is first.
  std::array<std::int32_t*, 2> lines;
  float fraction;
  std::ptrdiff_t ahead;  ///< From those rows to the next ones.
  std::byte* to;
  int samples;
};

using BilinearLoop = void (*)(const BilinearRow&);

/// For a target that has ByteWindows.
BilinearLoop bilinear_loop();

}  // namespace pf::cpu
