// Measures and checks one row.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "result.hpp"

namespace pf::bench {

struct Npp;

struct Settings {
  int replays = 21;
  bool once = false;             ///< Runs pixfuse a single time, and nothing else: for a profiler.
  std::set<std::string> skip{};  ///< Contenders to leave out.
  std::shared_ptr<const Npp> npp{};
};

/// On cuda:0, checked against the cpu device.
Result measure_on_gpu(const Workload& row, const Settings& settings);

/// Beside one thread's memcpy, and checked against the reference device.
Result measure_on_cpu(const Workload& row, const Settings& settings);

}  // namespace pf::bench
