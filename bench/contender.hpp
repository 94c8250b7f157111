// The ways of doing a job on the GPU that are timed against each other.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"
#include "frames.hpp"

namespace pf::bench {

/// Where contenders run.
struct Site {
  const cuda::Gpu& gpu;
  const cuda::Stream& stream;
};

template <class T>
std::shared_ptr<T> allocate(const Site& site, std::size_t items) {
  return std::static_pointer_cast<T>(site.gpu.allocate(items * sizeof(T)));
}

/// A copy in device memory.
template <class Items, class T = typename Items::value_type>
std::shared_ptr<T> upload(const Site& site, const Items& items) {
  std::shared_ptr<T> copy = allocate<T>(site, items.size());
  site.stream.copy(items.data(), copy.get(), items.size() * sizeof(T));
  site.stream.wait();
  return copy;
}

/// Puts the job on the site's stream.
using Call = std::function<void(const ConstView& in, const View& out)>;

struct Variant {
  std::string name;
  Call call;
  bool captured = true;  ///< Or else it is timed without a graph.
};

/// Its time is that of its fastest variant whose result is right. With none, it does not apply to the row.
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
