// The planner's passes, in the order in which they run. None may look at a uniform's value.
#pragma once

#include "ir/graph.hpp"
#include "plan/plan.hpp"

namespace pf::plan {

/// Makes a pixel that would take more than `max_steps` rounds in all report an overrun, and leave its loops.
ir::Program limit_steps(ir::HostProgram& host, const ir::Program& program, int max_steps);

/// Gives outputs of one size a Map in common.
void merge_outputs(ir::Graph& graph);

/// For each node, whether it is a Map that costs less to keep in memory than to inline. A loop is
/// never inlined where it would run more than once for a pixel.
std::vector<bool> choose_shared(const ir::Graph& graph);

/// Inlines each other Map into the Maps that read it, and drops the nodes that no output needs.
ir::Graph fuse_maps(const ir::Graph& graph);

/// Removes conversions that undo each other, and clamps that ranges show to be idle.
ir::Program simplify(ir::HostProgram& host, const ir::Program& program);

/// Filters integer codes as they are, and divides by full scale afterwards.
ir::Graph sink_scales(const ir::Graph& graph);

/// Merges chains of scales, offsets and matrices, with weights that the host multiplies in double.
ir::Program fold_affine(ir::HostProgram& host, const ir::Program& program);

/// Replaces affine, unorm and pow by the instructions that back ends have.
ir::Program lower(ir::HostProgram& host, const ir::Program& program, const Options& options);

/// Groups nodes into kernels.
Plan cut(const ir::Graph& graph, const Options& options);

}  // namespace pf::plan
