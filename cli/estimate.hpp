// What a frame in host memory would take on either kind of device, worked out without loading CUDA.
#pragma once

#include "pixfuse/pipeline.hpp"

namespace pf::cli {

/// In seconds.
struct Estimate {
  double cpu = 0;
  double gpu = 0;        ///< With its way there and back.
  double gpu_start = 0;  ///< Once: the driver, and compiling.
  int threads = 1;
  std::size_t bytes_written = 0;  ///< To outputs and temporaries, on the CPU.
};

Estimate estimate(const Pipeline& pipeline, const ConstView& input, const View& output, RunOptions options);

}  // namespace pf::cli
