// Times what happens once in a process, with every cache of kernels turned off.
#include <cstdlib>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/nvrtc.hpp"
#include "host.hpp"
#include "result.hpp"
#include "subject.hpp"

namespace pf::bench {
namespace {

constexpr double limit_a_kernel = 400e3;

}  // namespace

std::vector<HostResult> measure_first_use() {
  setenv("PIXFUSE_CACHE_DIR", "", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  std::vector<HostResult> results{{"starting the GPU", microseconds_of([] { cuda::Gpu::get(0); })}};
  const int architecture = cuda::Gpu::get(0).specs().architecture;
  results.push_back({"loading NVRTC", microseconds_of([&] { cuda::compile("", architecture); })});
  for (const Workload& row : select_workloads({"matrix-1080p", "negate", "gray-4k", "pack", "pyrdown-8192",
                                               "blur", "grade", "detect", "classify"})) {
    const Frames frames = frames_of(row, pipeline_of(row));
    std::byte* const aligned = nullptr;
    const double time = microseconds_of([&] {
      pipeline_of(row).prepare(frames.in.view(aligned, Device::cuda()),
                               frames.out.view(aligned, Device::cuda()));
    });
    results.push_back({"first use of " + row.name, time, {}, limit_a_kernel});
  }
  return results;
}

}  // namespace pf::bench
