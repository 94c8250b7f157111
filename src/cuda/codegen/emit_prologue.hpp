// Writes a kernel's prologue as CUDA.
#pragma once

#include <string>

#include "cuda/codegen/arguments.hpp"

namespace pf::cuda {

/// These mirror `PrologueJob` and `PrologueLaunch` in kernels/prologue.cuh.
struct PrologueLayout {
  explicit PrologueLayout(const plan::Kernel& kernel);

  struct Launch {
    void* results;
    const void* jobs;
    const void* offsets;
    std::uint64_t batch;
  };

  std::size_t given_at, seed_at, arguments_at, job_bytes;
  bool holds_job;  ///< Whether one job fits behind the Launch.
};

/// The source of the kernel `pixfuse_prologue`.
std::string emit_prologue(const plan::Kernel& kernel);

}  // namespace pf::cuda
