// Measures and checks one row.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "npp.hpp"
#include "result.hpp"

namespace pf::bench {

struct Settings {
  int replays = 21;
  bool once = false;             ///< Runs pixfuse a single time, and nothing else: for a profiler.
  std::set<std::string> skip{};  ///< Contenders to leave out.
  std::shared_ptr<const Npp> npp{};
};

/// On cuda:0, checked against the cpu device.
Result measure_on_gpu(const Workload& row, const Settings& settings);

/// Beside one thread's memcpy or, for a scene, scalar C++, and checked against the reference device.
/// Of a batch, it takes one frame.
Result measure_on_cpu(Workload row, const Settings& settings);

}  // namespace pf::bench
