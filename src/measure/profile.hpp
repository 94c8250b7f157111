// Times a run, says what bounds it, and shows what each choice is worth. Times are in microseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/launch/tuning.hpp"
#include "measure/bench_buffers.hpp"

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

struct ProfileOptions {
  bool sweep = false;
  std::optional<cuda::Block> block{};  ///< To time beside the usual one.
};

/// It works on copies of the inputs, or on noise where their `data` is null.
Profile profile(const Runner& runner, const Call& call, const ProfileOptions& options);

}  // namespace pf::measure
