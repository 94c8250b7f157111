// What a run has to move between host and GPU, and in how many slices that goes best.
#pragma once

#include <vector>

#include "runtime/request.hpp"

namespace pf::api {

inline constexpr int max_slices = 4096;

struct TransferSize {
  double up = 0, down = 0, pageable = 0;  ///< Bytes. The last are among the others.
  std::vector<bool> pinned_inputs, pinned_outputs;
};

/// For that box of the main output.
TransferSize transfer_size_of(const Run& run, const plan::Box& box, Device gpu);

/// As tuned, or else by rule.
int usual_slices(const Run& run, const TransferSize& cargo, Device gpu);
int slices_by_rule(const TransferSize& cargo);
/// For runs of that plan with about that cargo. 0 goes back to the rule.
void save_slices(const Run& run, const TransferSize& cargo, Device gpu, int slices, cuda::Keep keep);

}  // namespace pf::api
