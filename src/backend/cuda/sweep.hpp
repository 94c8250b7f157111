#pragma once
namespace pf::cuda {
struct Sweep {
  int pixels = 0, depth = 0, stage_in = -1, stage_out = -1, warps = 0, rows = 0, edge_depth = 0, lanes = 0,
      across = 0;
};
inline thread_local Sweep sweep;
}  // namespace pf::cuda
