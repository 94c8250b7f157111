// Results as a table and as JSON.
#pragma once

#include <string>
#include <vector>

#include "host.hpp"
#include "pixfuse/device.hpp"
#include "result.hpp"

namespace pf::bench {

struct Report {
  DeviceInfo device;
  int replays = 0;
  std::vector<Result> results{};
};

/// Whether pixfuse ran and its result was right.
bool is_right(const Result& result);

/// Prints the newest row, under a heading where one is due, and then any contender's problem.
void print_newest(const Report& report);

std::string to_json(const Report& report);

void print(const std::vector<HostResult>& results);
std::string to_json(const std::vector<HostResult>& results);

}  // namespace pf::bench
