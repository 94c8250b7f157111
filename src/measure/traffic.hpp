// What a launch reads and writes: by name, and in bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "measure/scheduled_run.hpp"

namespace pf::measure {

struct Traffic {
  std::uint64_t read = 0, written = 0;
};

Traffic traffic_of(const ScheduledLaunch& launch);

/// Such as "input, mask -> temporary 0".
std::string route_of(const ScheduledLaunch& launch);

/// An estimate of the instructions of its pixel programs and filters, over all pixels.
double instructions_of(const ScheduledLaunch& launch);

}  // namespace pf::measure
