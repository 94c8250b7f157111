// Runs the passes. All that can change a bit comes before the cut.
#include "plan/plan.hpp"

#include <algorithm>
#include <utility>

#include "plan/passes.hpp"

namespace pf::plan {
namespace {

void add_functions(Kernel& kernel, const ir::HostProgram& host) {
  for (const ir::Program* program : {&kernel.head, &kernel.tail}) {
    for (const ir::Instruction& instruction : program->code) {
      const int number = std::bit_cast<ir::Call>(instruction.imm).function;
      if (instruction.op == ir::Op::call) kernel.functions[number] = host.functions[number];
    }
  }
}

}  // namespace

Plan make_plan(ir::Graph graph, const Options& options) {
  const auto on_each_map = [&](const auto& pass, const auto&... arguments) {
    for (ir::Node& node : graph.nodes) {
      if (auto* map = std::get_if<ir::Map>(&node.work))
        map->program = pass(graph.host(), map->program, arguments...);
    }
  };
  on_each_map(limit_steps, options.max_steps);
  merge_outputs(graph);
  graph = fuse_maps(graph);
  if (const std::optional<ir::Graph> picked = sink_picks(graph)) graph = fuse_maps(*picked);
  graph = narrow_temporaries(graph);
  graph = fuse_maps(sink_scales(graph));
  if (const std::optional<ir::Graph> fixed = use_fixed_point(graph, options.precision))
    graph = fuse_maps(*fixed);
  if (const std::optional<ir::Graph> whole = add_whole_codes(graph)) graph = fuse_maps(*whole);
  if (const std::optional<ir::Graph> summed = sum_by_trees(graph)) graph = fuse_maps(*summed);
  graph = split_at_codes(graph);
  crop_windows(graph);
  if (options.precision == ir::Precision::coarse) defer_scales(graph);
  on_each_map(simplify);
  on_each_map(fold_affine);
  on_each_map(lower, options);
  // Errors in a weight add up over the taps, so windows are always lowered in full.
  for (ir::Node& node : graph.nodes) {
    if (auto* resample = std::get_if<ir::Resample>(&node.work); resample != nullptr && resample->window) {
      resample->window->program = lower(graph.host(), resample->window->program, {});
    }
  }
  const ir::HostProgram& host = graph.host();
  Plan plan =
      cut(split_by_conditions(unroll_layers(unpack_inputs(std::move(graph), options), options)), options);
  for (Kernel& kernel : plan.kernels) add_functions(kernel, host);
  return plan;
}

std::vector<int> slots_of(const Plan& plan) {
  std::vector<int> slots;
  const auto add_slots = [&](const Uniform& uniform) {
    slots.push_back(uniform.slot);
    slots.insert(slots.end(), uniform.layer_slots.begin(), uniform.layer_slots.end());
  };
  for (const Table& table : plan.tables)
    slots.insert(slots.end(), table.argument_slots.begin(), table.argument_slots.end());
  for (const Buffer& buffer : plan.buffers)
    slots.insert(slots.end(), {buffer.width_slot, buffer.height_slot});
  for (const Kernel& kernel : plan.kernels) {
    slots.insert(slots.end(), {kernel.width_slot, kernel.height_slot});
    std::ranges::for_each(kernel.uniforms, add_slots);
    if (kernel.prologue) std::ranges::for_each(kernel.prologue->given, add_slots);
    for (const Port& port : kernel.inputs) {
      if (port.origin) slots.insert(slots.end(), {port.origin->x_slot, port.origin->y_slot});
    }
  }
  return slots;
}

}  // namespace pf::plan
