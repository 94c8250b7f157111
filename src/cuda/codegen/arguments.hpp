// The bytes that a launch passes. They mirror `Arguments` in kernels/basics.cuh, and the generated source
// asserts their size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/arithmetic.hpp"
#include "device/executable.hpp"

namespace pf::cuda {

/// The most that every driver accepts.
inline constexpr std::size_t max_argument_bytes = 4096;

/// Along y and z.
inline constexpr int max_grid_side = 65'535;

/// For a block, without asking the driver for more. A list's arguments take the rest of 48 KiB.
inline constexpr int free_shared_bytes = (48 << 10) - static_cast<int>(max_argument_bytes);

struct alignas(8) Frame {
  std::int32_t width = 0, height = 0;
  std::uint32_t whole_shares = 0;  ///< For a banded filter, its steps.
  std::int32_t first_block_row = 0, left = 0, top = 0, right = 0, bottom = 0;
  std::int32_t rows = 1, inner_begin = 0,
               inner_end = 0;  ///< For a banded filter, chunks and slots.
  std::int32_t columns = 0;    ///< For a march, its edge_blocks.
};

/// What the launch of a list passes: where the arguments of its jobs lie, and how many images each has.
struct ArgumentList {
  const std::byte* all;
  std::int32_t batch;
};

/// The frame, then a device::Plane for each port, then the uniforms or else a pointer to them, and the
/// job's `overrun`.
struct ArgumentLayout {
  explicit ArgumentLayout(const plan::Kernel& kernel)
      : planes(kernel.inputs.size() + kernel.outputs.size() + kernel.gathered.size()),
        words(std::max<std::size_t>(kernel.uniforms.size(), 1)),
        uniforms_at(sizeof(Frame) + planes * sizeof(device::Plane)),
        holds_uniforms(uniforms_at + 4 * words + 8 <= max_argument_bytes),
        bytes(uniforms_at + (holds_uniforms ? round_up(4 * words, 8) : 8) + 8) {}

  std::size_t planes, words, uniforms_at;
  bool holds_uniforms;
  std::size_t bytes;
};

}  // namespace pf::cuda
