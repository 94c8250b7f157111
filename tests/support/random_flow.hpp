// Seeded random programs of nested branches and loops, with the results that plain C++ gives for them.
#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"

namespace pf::test {

/// One planned kernel, from a dense image of one i32 channel to another.
struct FlowCase {
  plan::Kernel kernel;
  std::vector<std::uint32_t> uniforms;
  device::Size size;
  std::vector<std::uint32_t> input, expected;
  bool overruns = false;  ///< If so, the output counts for nothing.

  /// Over memory that the back end can reach.
  [[nodiscard]] device::Job job(const void* from, void* to, std::uint32_t* overrun) const;
};

/// A third of the cases have a step budget that just suffices, or is one step short.
FlowCase random_flow(std::uint32_t seed);

/// Whether a back end that works in host memory gives what the case expects.
bool gives_expected(const FlowCase& run, const device::Device& backend);

}  // namespace pf::test
