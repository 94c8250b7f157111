// The form of a kernel: the choices that are compiled in. None of them changes a bit.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "plan/kernel.hpp"

namespace pf::cuda {

inline constexpr int warp_size = 32;
inline constexpr int max_block_threads = 256;
inline constexpr int patch_width = 8;
inline constexpr int tile_threads = 128;
inline constexpr int tile_rows = 4;

/// The loops in kernels/.
enum class Skeleton : std::uint8_t { dense, pointwise, patch, march, tile, gather };

/// How a kernel reaches one port.
struct Access {
  int alignment = 1;    ///< 16, 4, 2 or 1: what divides the address of each of a warp's spans.
  bool staged = false;  ///< Through shared memory.
};

struct Form {
  std::string_view name;  ///< Of the entry point.
  Skeleton skeleton = Skeleton::pointwise;
  int pixels = 1;                  ///< Consecutive source pixels that a lane owns.
  int depth = 1;                   ///< Spans, or steps of a march, whose loads are in flight at once.
  int left_lanes = 0;              ///< A march's halo on the left.
  int lanes = warp_size;           ///< The lanes that store.
  int unroll_x = 1, unroll_y = 1;  ///< Of a gather's taps.
  int edge_depth = 1;   ///< A tile's depth along the image's edge, where loads take more registers.
  int margin = 0;       ///< The pixels that a tile's wide loads may read beside their own.
  bool heavy = false;   ///< Whether arithmetic bounds a march, and not memory.
  int stage_bytes = 0;  ///< Shared memory for each warp.
  std::vector<Access> inputs{}, outputs{}, gathered{};
};

/// The alignment class of each port, in the order of a kernel's arguments. With the kernel, it is all that
/// forms depend on.
using Alignments = std::vector<int>;

Alignments alignments_of(const plan::Kernel& kernel, const backend::Job& job);

/// The forms that are compiled together, so that no new size compiles anything: first a fast one that may
/// not suit every job, and last one that does.
std::vector<Form> forms_of(const plan::Kernel& kernel, const Alignments& alignments);

}  // namespace pf::cuda
