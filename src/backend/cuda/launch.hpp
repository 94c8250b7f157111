// The launch of a kernel: the choices that are made for each run, from the GPU and the size.
#pragma once

#include <cstdint>
#include <span>

#include "backend/cuda/arguments.hpp"
#include "backend/cuda/form.hpp"
#include "backend/cuda/gpu.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "backend/cuda/tuning.hpp"

namespace pf::cuda {

/// A job as a kernel sees it. Strides that are never used are 0, so that they cost no alignment.
struct Work {
  backend::Job job;
  backend::Box box;        ///< The target pixels to make.
  std::int64_t width = 0;  ///< Of the source. It replaces the job's, because a joined row can be longer.
};

/// Without a filter, starts the planes at the region, and joins dense rows and dense images into one row
/// if it may `join`. It reuses the memory of `work`.
void arrange(const plan::Kernel& kernel, const backend::Job& job, bool join, Work& work);

/// Whether the kernel cannot tell one long row from many.
bool can_join(const plan::Kernel& kernel);

struct Launch {
  int block_x = warp_size, block_y = 1;
  std::int64_t grid_x = 1;
  int grid_y = 1, grid_z = 1;  ///< Past 65,535 they take several launches.
  Frame frame{};
  int shared_bytes = 0;
};

/// An index of what `forms_of` gave.
int choose_form(const plan::Kernel& kernel, std::span<const Form> forms, const Work& work, const Specs& gpu);

bool takes(const Form& form, Block block);

/// That of the tuning, if the form takes it.
Block choose_block(const plan::Kernel& kernel, const Form& form, const Tuning& tuning, const Work& work,
                   const Specs& gpu);

/// The jobs of a list share one block. `rows` is a Tuning's.
Launch choose_launch(const plan::Kernel& kernel, const Form& form, Block block, int rows,
                     const Resources& resources, const Work& work, const Specs& gpu);

/// How many warps one multiprocessor holds at once.
int resident_warps(const Launch& launch, const Resources& resources, const Specs& gpu);

}  // namespace pf::cuda
