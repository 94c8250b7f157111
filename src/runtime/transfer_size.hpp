// What a run has to move between host and GPU, and in how many slices that goes best.
#pragma once

#include "runtime/operands.hpp"
#include "runtime/plan_cache.hpp"

namespace pf::runtime {

inline constexpr int max_slices = 4096;

struct TransferSize {
  double up = 0, down = 0, pageable = 0;  ///< Bytes. The last are among the others.
};

/// For that box of the main output.
TransferSize transfer_size_of(const Operands& operands, const plan::Box& region);

/// As tuned, or else by rule.
int usual_slices(const CompiledPlan& plan, const TransferSize& size);
int slices_by_rule(const TransferSize& size);

/// So many keep each slice small enough to pass through a lane at once.
int least_slices(const TransferSize& size);

/// For runs of that plan of about that size. 0 goes back to the rule.
void save_slices(const CompiledPlan& plan, const TransferSize& size, int slices, device::Keep keep);

}  // namespace pf::runtime
