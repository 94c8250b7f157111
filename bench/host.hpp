// The costs that lie outside a kernel: starting, compiling, launching, and frames in host memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pf::bench {

/// In microseconds.
struct HostResult {
  std::string name;
  double pixfuse = 0;
  std::optional<double> by_hand{};
  std::optional<double> limit{};
};

/// It has to be the first use of CUDA in the process.
std::vector<HostResult> measure_first_use();

/// One 1080p frame through `matrix`, on cuda:0. Throws if a result is wrong.
std::vector<HostResult> measure_host_frames(int replays);

}  // namespace pf::bench
