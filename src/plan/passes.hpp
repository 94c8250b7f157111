// The planner's passes, in the order in which they run. None may look at a uniform's value, but for pinning
// a comparison.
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

/// For each node, whether inlining it would make none of its pixels twice.
std::vector<bool> are_read_once(const ir::Graph& graph);

/// Inlines each Map that is not shared into the Maps that read it, and drops the nodes that no output needs.
ir::Graph fuse_maps(const ir::Graph& graph, const std::vector<bool>& shared);
inline ir::Graph fuse_maps(const ir::Graph& graph) { return fuse_maps(graph, choose_shared(graph)); }

/// Lets a light Map make only the layers that are picked from it. Nothing if there is none.
std::optional<ir::Graph> sink_picks(const ir::Graph& graph);

/// Removes conversions that undo each other, and clamps that ranges show to be idle.
ir::Program simplify(ir::HostProgram& host, const ir::Program& program);

/// Inside a trace: the code of up to 16 bits that a value is the `unorm` of, if any.
std::optional<ir::Value> code_under(const ir::Value& fraction);

/// Keeps a temporary whose values are codes as those codes. It simplifies every Map.
ir::Graph narrow_temporaries(const ir::Graph& graph);

/// For each node, whether a Resample reads it and nothing else does.
std::vector<bool> feeds_only_a_filter(const ir::Graph& graph);

/// Keeps codes as they are between two filters, where fusion has made floats of them. It changes no result.
ir::Graph split_at_codes(const ir::Graph& graph);

/// Filters integer codes as they are, and divides by full scale afterwards.
ir::Graph sink_scales(const ir::Graph& graph);

/// Gives wide filters of bytes whole weights, if the outputs could not show the difference. Nothing if none
/// changes.
std::optional<ir::Graph> use_fixed_point(const ir::Graph& graph, ir::Precision precision);

/// Whether every output is coarse enough to hide a small error in the results of these nodes, which are
/// codes.
bool outputs_hide_errors(const ir::Graph& graph, const std::vector<bool>& is_inexact);

/// Adds whole codes as integers where taps are equal, so that a back end may keep running sums. Nothing if no
/// filter changes.
std::optional<ir::Graph> add_whole_codes(const ir::Graph& graph);

/// Sums long runs of equal f32 taps in a few short passes. Nothing if there are none.
std::optional<ir::Graph> sum_by_trees(const ir::Graph& graph);

/// Lets a resize make only the part of its result that a crop keeps.
void crop_windows(ir::Graph& graph);

/// Lets the Maps that load, or follow a filter, weigh codes and not fractions. That rounds otherwise, so it
/// is for 8-bit outputs.
void defer_scales(ir::Graph& graph);

/// Merges chains of scales, offsets and matrices, with weights that the host multiplies in double.
ir::Program fold_affine(ir::HostProgram& host, const ir::Program& program);

/// Replaces affine, unorm and pow by the instructions that back ends have.
ir::Program lower(ir::HostProgram& host, const ir::Program& program, const Options& options);

/// Applies `Options::unpack`, and fuses what that adds into the first kernel where it can.
ir::Graph unpack_inputs(ir::Graph graph, const Options& options);

/// Makes channels of layers, if some lie interleaved and the back end has ports for all. It changes no bit.
ir::Graph unroll_layers(ir::Graph graph, const Options& options);

/// Makes a Choice of each Map that would otherwise pay for an op whose condition is false. It changes no bit.
ir::Graph split_by_conditions(const ir::Graph& graph);

/// For each node, a number that is 0 for the images that do not need it, if there can be such.
std::vector<std::optional<ir::Scalar>> conditions_of(const ir::Graph& graph);

/// Groups nodes into kernels.
Plan cut(const ir::Graph& graph, const Options& options);

/// Whether it is the uniform of an op's `when`.
bool is_condition(const ir::Instruction& instruction);

}  // namespace pf::plan
