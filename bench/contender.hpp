// The ways of doing a job on the GPU that are timed against each other.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backend/cuda/gpu.hpp"
#include "frames.hpp"
#include "stream.hpp"

namespace pf::bench {

/// Where contenders run.
struct Site {
  const cuda::Gpu& gpu;
  const Stream& stream;
};

/// Puts the job on the site's stream.
using Call = std::function<void(const ConstView& in, const View& out)>;

struct Variant {
  std::string name;
  Call call;
};

/// Its time is that of its fastest variant. With none, it does not apply to the row.
struct Contender {
  std::vector<Variant> variants{};
  Tolerance tolerance = one_code;
};

/// cuMemcpyAsync, and a kernel that moves 16 bytes at a time.
Contender copy_contender(const Site& site, const Frames& frames);

/// One pixel a thread.
Contender naive_contender(const Site& site, const Workload& row, const Frames& frames);

/// Kernels that are fused and tuned by hand for one job, most of them for aligned images alone.
Contender hand_contender(const Site& site, const Workload& row, const Frames& frames);

}  // namespace pf::bench
