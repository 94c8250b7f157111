// What profiling and tuning find, as plain data. Times are in microseconds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/options.hpp"

namespace pf::measure {

struct Sweep {
  struct Point {
    std::string setting;
    double time = 0;
    bool is_used = false;  ///< By a plain run.
  };

  std::string_view knob;
  std::vector<Point> points{};
};

struct Timing {
  std::string subject;  ///< A kernel's route, or where a whole run's images are.
  std::uint64_t bytes = 0;
  double time = 0;
  double copy = 0;         ///< Of as many bytes, on the device or over the link.
  std::string_view bound;  ///< "memory", "arithmetic", "launch" or "transfer".
  std::vector<Sweep> sweeps{};
  std::string note{};
};

struct Profile {
  Device device;
  std::vector<Timing> kernels{};
  std::vector<Timing> runs{};  ///< On the device and then, for a GPU, from pinned and from pageable memory.
};

struct Tuned {
  std::string subject;  ///< A kernel's route, or a kind of memory.
  TuneResult microseconds;
  std::string choice;  ///< What differs from the rules, for people to read.
};

}  // namespace pf::measure
