// The steps that make one box of a run's outputs.
#pragma once

#include "runtime/schedule.hpp"

namespace pf::runtime {

/// All that a tile is made from.
struct Workload {
  std::span<const BoundPlan> plans;
  Operands operands;
  Policy policy;

  [[nodiscard]] bool reaches(int operand) const {
    return pf::reaches(policy.device, operands[operand].device);
  }
  [[nodiscard]] bool has_transfers() const;

  /// A copy of a box of the operand, in memory of the device or else of the host.
  [[nodiscard]] Operand buffer_for(int operand, const BoxBuffer& buffer, Base base, std::size_t offset) const;

  /// The boxes of an output for tiles whose own cover the main one cover that output too.
  [[nodiscard]] plan::Box share_of(int output_operand, const plan::Box& box) const;

  /// So much of an operand's images as belongs to that extent.
  [[nodiscard]] Extent part_of(int operand, const plan::Box& box, const Extent& extent) const;
};

/// Each view that the device cannot reach is copied into the tile's workspace, or out of it.
Tile make_tile(const Workload& work, const Extent& extent);

}  // namespace pf::runtime
