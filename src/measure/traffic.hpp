// What a launch reads and writes: by name, and in bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/launches.hpp"

namespace pf::api {

struct Traffic {
  std::uint64_t read = 0, written = 0;
};

Traffic traffic_of(const Launch& launch);

/// Such as "input, mask -> temporary 0".
std::string route_of(const Launch& launch, const std::vector<std::string>& further_inputs);

/// An estimate of the instructions of its pixel programs and filters, over all pixels.
double instructions_of(const Launch& launch);

}  // namespace pf::api
