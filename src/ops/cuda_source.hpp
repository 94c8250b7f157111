// Reads as much of CUDA source as it takes to call one of its functions. The rest is left to NVRTC.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/location.hpp"
#include "ir/device_function.hpp"

namespace pf::ops {

struct Declaration {
  ir::DeviceFunction function;  ///< An array whose length is not given has 0 values.
  std::vector<std::string> parameter_names{};
  int cost = 0;  ///< Roughly, in instructions.
  Location where{};
};

/// Errors point into the source, or at `where` if it has no such function.
Declaration find_function(const std::shared_ptr<const Source>& source, const std::string& name,
                          const Location& where);

}  // namespace pf::ops
