// Groups nodes into kernels of the shape Map, y filter, x filter, Map, with temporaries between them.
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/passes.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;

/// An unfused filter runs its head once a tap, which is worth a temporary past this many instructions.
constexpr int cheap_head = 16;

/// The nodes of one kernel. Any may be absent, but not all.
struct Group {
  std::optional<NodeId> head{}, y{}, x{}, tail{};
  std::vector<NodeId> sources;  ///< Read from memory.
  NodeId result = 0;
};

Taps taps_of(const ir::Resample* resample) {
  if (resample == nullptr) return {};
  return {.count = count(resample->taps), .step = resample->step, .border = resample->border};
}

class Cutter {
 public:
  Cutter(const ir::Graph& graph, const Options& options)
      : graph_(graph), options_(options), readers_(graph.nodes.size()), stored_(graph.nodes.size()) {
    for (const ir::Node& node : graph.nodes) {
      for (const NodeId input : node.inputs) ++readers_[input];
    }
  }

  Plan run() && {
    for (int i = 0; i < count(graph_.outputs); ++i) {
      const NodeId node = graph_.outputs[i].node;
      const ir::Storage storage = graph_.outputs[i].storage;
      add_buffer(node, Buffer::Role::output, i, storage);
      stored_[node] = true;
    }
    std::vector<Group> groups;
    for (NodeId id = count(graph_.nodes) - 1; id >= 0; --id) {
      if (const auto* input = graph_.as<ir::Input>(id)) {
        add_buffer(id, Buffer::Role::input, input->index, input->storage);
      } else if (stored_[id]) {
        for (const NodeId source : groups.emplace_back(group_ending_at(id)).sources) stored_[source] = true;
      }
    }
    for (auto group = groups.rbegin(); group != groups.rend(); ++group)
      plan_.kernels.push_back(kernel_of(*group));
    return std::move(plan_);
  }

 private:
  /// Whether the node is a Resample that can disappear into its one reader.
  [[nodiscard]] bool is_private_resample(NodeId id) const {
    return graph_.as<ir::Resample>(id) != nullptr && readers_[id] == 1 && !stored_[id];
  }

  [[nodiscard]] bool can_be_tail(NodeId id) const {
    return graph_.as<ir::Map>(id) != nullptr && graph_[id].inputs.size() == 1 &&
           is_private_resample(graph_[id].inputs[0]);
  }

  [[nodiscard]] const ir::Resample* resample(std::optional<NodeId> id) const {
    return id ? graph_.as<ir::Resample>(*id) : nullptr;
  }

  [[nodiscard]] Filter filter_of(const Group& group) const {
    const NodeId any = group.x.value_or(group.y.value_or(0));
    return {count(graph_[any].channels), taps_of(resample(group.y)), taps_of(resample(group.x))};
  }

  [[nodiscard]] Group group_ending_at(NodeId result) const {
    Group group{.sources = graph_[result].inputs, .result = result};
    if (can_be_tail(result)) {
      group.tail = result;
    } else if (graph_.as<ir::Map>(result) != nullptr) {
      group.head = result;
      return group;
    }

    const NodeId last = group.tail ? graph_[result].inputs[0] : result;
    (resample(last)->axis == ir::Axis::x ? group.x : group.y) = last;
    NodeId source = graph_[last].inputs[0];
    if (group.x && is_private_resample(source) && resample(source)->axis == ir::Axis::y) {
      Group both = group;
      both.y = source;
      if (options_.fuses(filter_of(both))) group.y = std::exchange(source, graph_[source].inputs[0]);
    }

    // A Map between two filters goes with the first, where it runs once a pixel and needs no halo.
    const auto* map = graph_.as<ir::Map>(source);
    const bool is_head = map != nullptr && !can_be_tail(source) &&
                         (options_.fuses(filter_of(group)) || count(map->program.code) <= cheap_head);
    if (is_head) group.head = source;
    group.sources = is_head ? graph_[source].inputs : std::vector{source};
    return group;
  }

  void add_buffer(NodeId id, Buffer::Role role, int index, ir::Storage storage) {
    buffers_[id] = count(plan_.buffers);
    ir::HostProgram& host = graph_.host();
    plan_.buffers.push_back(
        {role, index, storage, host.slot_of(graph_[id].width), host.slot_of(graph_[id].height)});
  }

  void add_ports(NodeId id, std::vector<Port>& ports) {
    if (!buffers_.contains(id)) {
      add_buffer(id, Buffer::Role::temporary, temporaries_++,
                 {.samples = count(graph_[id].channels), .planar = true});
    }
    const auto [sample_bytes, samples, planar] = plan_.buffers[buffers_[id]].storage;
    for (int plane = 0; plane < (planar ? samples : 1); ++plane) {
      ports.push_back({buffers_[id], plane, sample_bytes, planar ? 1 : samples});
    }
  }

  /// The Map's program with its uniforms moved into the kernel's list, or else one that does nothing.
  ir::Program program_of(std::optional<NodeId> map, NodeId otherwise, Kernel& kernel) const {
    if (!map) return identity(graph_[otherwise].channels);
    ir::Program program = graph_.as<ir::Map>(*map)->program;
    for (ir::Instruction& instruction : program.code) {
      if (instruction.op != ir::Op::uniform) continue;
      kernel.uniforms.push_back({static_cast<int>(instruction.imm), instruction.kind});
      instruction.imm = kernel.uniforms.size() - 1;
    }
    return program;
  }

  void add_uniforms(const ir::Resample* resample, Taps& taps, Kernel& kernel) const {
    const auto append = [&](const std::vector<ir::Scalar>& scalars) {
      for (const ir::Scalar& scalar : scalars) kernel.uniforms.push_back({graph_.host().slot_of(scalar)});
      return count(kernel.uniforms) - count(scalars);
    };
    taps.first_tap = resample != nullptr ? append(resample->taps) : append({1});
    if (resample != nullptr) taps.first_fill = append(resample->fill);
  }

  Kernel kernel_of(const Group& group) {
    Kernel kernel;
    for (const NodeId source : group.sources) add_ports(source, kernel.inputs);
    for (const Port& port : kernel.inputs) plan_.buffers[port.buffer].last_reader = count(plan_.kernels);
    add_ports(group.result, kernel.outputs);
    const NodeId first = group.head ? *group.head : group.sources[0];
    kernel.width_slot = graph_.host().slot_of(graph_[first].width);
    kernel.height_slot = graph_.host().slot_of(graph_[first].height);
    kernel.head = program_of(group.head, first, kernel);
    if (group.x || group.y) {
      Filter& filter = kernel.filter.emplace(filter_of(group));
      add_uniforms(resample(group.y), filter.y, kernel);
      add_uniforms(resample(group.x), filter.x, kernel);
      kernel.tail = program_of(group.tail, group.result, kernel);
    }
    return kernel;
  }

  const ir::Graph& graph_;
  const Options& options_;
  std::vector<int> readers_;
  std::vector<bool> stored_;  // Whether a node's pixels go to memory.
  std::map<NodeId, int> buffers_;
  int temporaries_ = 0;
  Plan plan_;
};

}  // namespace

Plan cut(const ir::Graph& graph, const Options& options) { return Cutter(graph, options).run(); }

}  // namespace pf::plan
