// The launch of a kernel: the choices that are made for each run, from the GPU and the size.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "cuda/codegen/arguments.hpp"
#include "cuda/codegen/kernel_config.hpp"
#include "cuda/driver/gpu.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "cuda/launch/tuning.hpp"

namespace pf::cuda {

/// A job as a kernel sees it. Strides that are never used are 0, so that they cost no alignment.
struct Work {
  device::Job job;
  device::Box box;         ///< The target pixels to make.
  std::int64_t width = 0;  ///< Of the source. It replaces the job's, because a joined row can be longer.
  int list_size = 1;       ///< The jobs that share its launch.
};

/// Without a filter, starts the planes at the region, and joins dense rows and dense images into one row
/// if it may `join`. It reuses the memory of `work`.
void arrange(const plan::Kernel& kernel, const device::Job& job, bool join, Work& work);

/// Whether the kernel cannot tell one long row from many.
bool can_join(const plan::Kernel& kernel);

/// How far an axis's taps move from one target to the next, and how many they are at most.
struct Spacing {
  double stride, reach;

  Spacing(const plan::Taps& taps, const device::Job& job)
      : stride(taps.window ? std::bit_cast<float>(job.uniforms[taps.window->stride])
                           : static_cast<double>(taps.step)),
        reach(taps.window ? job.uniforms[taps.window->reach] : taps.count) {}
};

struct Launch {
  int block_x = warp_size, block_y = 1;
  std::int64_t grid_x = 1;
  int grid_y = 1, grid_z = 1;  ///< Past 65,535 they take several launches.
  Frame frame{};
  int shared_bytes = 0;
};

/// An index of what `configs_of` gave, for the jobs of one launch.
int choose_config(const plan::Kernel& kernel, std::span<const KernelConfig> configs,
                  std::span<const Work> works, const Specs& gpu);

bool takes(const KernelConfig& config, Block block);

/// That of the tuning, if the config takes it.
Block choose_block(const plan::Kernel& kernel, const KernelConfig& config, const Tuning& tuning,
                   const Work& work, const Specs& gpu);

/// The jobs of a list share one block. `rows` is a Tuning's, or another job's.
Launch choose_launch(const plan::Kernel& kernel, const KernelConfig& config, Block block, int rows,
                     const Resources& resources, const Work& work, const Specs& gpu);

/// How many warps one multiprocessor holds at once.
int resident_warps(const Launch& launch, const Resources& resources, const Specs& gpu);

}  // namespace pf::cuda
