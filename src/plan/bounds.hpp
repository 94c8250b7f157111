// Bounds inference: from the part of the outputs that a run wants, to the part of everything that it needs.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "plan/box.hpp"
#include "plan/plan.hpp"

namespace pf::plan {

/// What a kernel gets for the uniform, given the host program's results.
inline std::uint32_t bits_of(const Uniform& uniform, std::span<const double> values, int layer = 0) {
  return uniform.is_on_device ? 0 : as_bits(uniform.kind, values[uniform.slot_of(layer)]);
}

/// A box may hold more than is needed, but never less, and lies inside its image.
struct Footprint {
  struct Work {
    Box source, target;  ///< The pixels that the head runs over, and those that the kernel makes.
  };

  std::vector<Work> kernels;  ///< One whose target is empty need not run.
  std::vector<Box> buffers;   ///< What is written of an output, and read of any other but a table.
};

struct Demand {
  std::vector<Box> buffers;  ///< One for each of the plan's, and empty unless that is an output.
  /// Without this, the boxes of inputs are not worked out, nor the sources of kernels that read only those.
  bool of_inputs = true;
};

/// The words of the table with that index, in host memory. They have to outlast the inference.
using TableWords = std::function<const std::uint32_t*(int)>;

/// `values` are the host program's results.
Footprint infer_bounds(const Plan& plan, std::span<const double> values, Demand demand,
                       const TableWords& tables);

}  // namespace pf::plan
