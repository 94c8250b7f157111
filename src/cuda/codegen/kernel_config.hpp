// The config of a kernel: the choices that are compiled in. None of them changes a bit.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "device/executable.hpp"
#include "plan/kernel.hpp"

namespace pf::cuda {

inline constexpr int warp_size = 32;
inline constexpr int usual_block_threads = 256;
inline constexpr int max_block_threads = 1024;
inline constexpr int patch_width = 8;
inline constexpr int tile_threads = 128;
inline constexpr int tile_rows = 4;
inline constexpr int reduction_threads = 512;
/// The entries of a strip's tables, of four weights each.
inline constexpr int strip_across_quads = 768, strip_down_quads = 256;
inline constexpr int strip_most_rows = 64;
/// As many as an H100's multiprocessor has shared memory for.
inline constexpr int resident_strips = 5;

/// The loops in kernels/. skeletons.cpp has the traits of each.
enum class Skeleton : std::uint8_t {
  dense,
  pointwise,
  patch,
  march,
  tile,
  gather,
  strip,
  banded,
  enlarge,
  enlarge_floats,
  wide,
  stencil,
  square,
  runs,
  reduce
};

/// Which ports of a kernel without a filter go through shared memory.
enum class Staging : std::uint8_t { none, where_needed, all };

/// What tuning may choose of a config, in place of the rules. The rest follows, as does whatever is 0.
struct ConfigOverride {
  Skeleton skeleton = Skeleton::pointwise;
  int pixels = 0, depth = 0, threads = 0;
  Staging staging = Staging::none;
  bool strides = false, whole_warps = true;

  friend auto operator<=>(const ConfigOverride&, const ConfigOverride&) = default;
};

/// The alignment class of a gathered port whose pitch takes more than 32 bits.
inline constexpr int far_apart = 0;

/// How a kernel reaches one port.
struct Access {
  int alignment = 1;  ///< 16, 4, 2 or 1: what divides the address of each of a warp's spans. Or `far_apart`.
  bool staged = false;     ///< Through shared memory.
  bool saturates = false;  ///< Whether storing clamps the values to bytes, in place of the program.

  friend bool operator==(const Access&, const Access&) = default;
};

struct KernelConfig {
  std::string_view name;  ///< Of the entry point.
  Skeleton skeleton = Skeleton::pointwise;
  int pixels = 1;                  ///< Consecutive source pixels that a lane owns.
  int depth = 1;                   ///< Spans, or steps of a march, whose loads are in flight at once.
  int left_lanes = 0;              ///< A march's halo on the left.
  int lanes = warp_size;           ///< The lanes that store.
  int unroll_x = 1, unroll_y = 1;  ///< Of a gather's taps.
  int edge_depth = 1;         ///< A tile's depth along the image's edge, where loads take more registers.
  int margin = 0;             ///< The pixels that a tile's wide loads may read beside their own.
  bool heavy = false;         ///< Whether arithmetic bounds a march, and not memory.
  bool finite = false;        ///< Whether all the values that a strip sums are.
  int patch_rows = 1;         ///< The rows over which a stencil's program is unrolled.
  bool pairs = false;         ///< Whether that works on two rows at once, in the halves of a register.
  int columns = 0, rows = 0;  ///< The target pixels of a block, where that is fixed.
  int stage_bytes = 0;        ///< Shared memory for each warp.
  int block_bytes = 0;        ///< And for a block besides.
  int tiles = 1;              ///< Side by side, for each warp of a banded filter.
  int resident = 0;           ///< The blocks that its registers should let a multiprocessor hold.
  int threads = usual_block_threads;  ///< The most in a block. A tile or strip has just so many.
  bool strides = false;     ///< Whether the grid only fills the GPU, and each warp loops over the image.
  bool whole_warps = true;  ///< Whether a block's width has to be a multiple of 32.
  std::vector<Access> inputs{}, outputs{}, gathered{};

  friend bool operator==(const KernelConfig&, const KernelConfig&) = default;
};

/// The alignment class of each port, in the order of a kernel's arguments. With the kernel, it is all that
/// configs depend on.
using Alignments = std::vector<int>;

/// Lowers each to the job's. It starts from none.
void add_alignments(const plan::Kernel& kernel, const device::Job& job, Alignments& common);

/// The configs that are compiled together, so that no new size compiles anything: first fast ones that may
/// not suit every job, and last one that does.
std::vector<KernelConfig> configs_of(const plan::Kernel& kernel, const Alignments& alignments);
/// Likewise with those overrides. None if the kernel cannot have them.
std::vector<KernelConfig> configs_of(const plan::Kernel& kernel, const Alignments& alignments,
                                     const ConfigOverride& overrides);

/// One in which every lane reaches its own pixels directly.
KernelConfig direct_config(std::string_view name, Skeleton skeleton, const plan::Kernel& kernel,
                           const Alignments& alignments);

int pixel_bytes(const std::vector<plan::Port>& ports);

ConfigOverride style_of(const KernelConfig& config);

}  // namespace pf::cuda
