// Turns each group of nodes into a kernel: gives nodes their buffers, and renumbers what programs read.
#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/arithmetic.hpp"
#include "plan/groups.hpp"
#include "plan/passes.hpp"
#include "plan/positions.hpp"
#include "plan/prologue.hpp"

namespace pf::plan {
namespace {

using ir::NodeId;
using ir::Op;

/// Each takes registers of a GPU's thread for all its pixels.
constexpr int max_shifted_samples = 64;

/// Where a node's pixels are.
struct Home {
  int buffer = 0;
  std::vector<int> layers{};  ///< Those of the buffer that it stands for. None are all.
};

std::vector<Port> ports_of(const Plan& plan, const Home& home,
                           const std::optional<Port::Origin>& origin = {}) {
  const ir::Storage& storage = plan.buffers[home.buffer].storage;
  const int planes = storage.planar ? storage.samples : 1;
  const int layers = storage.layers > 1 && !home.layers.empty() ? count(home.layers) : storage.layers;
  std::vector<Port> ports;
  for (int plane = 0; plane < planes; ++plane) {
    Port& port = ports.emplace_back(Port{home.buffer, plane, storage.sample_bytes / storage.words(),
                                         storage.channels() / planes, origin});
    for (int i = 0; storage.layers > 1 && i < layers; ++i)
      port.layer_planes.push_back((home.layers.empty() ? i : home.layers[i]) * planes + plane);
    port.plane = port.plane_of(0);
    if (layers == 1) port.layer_planes.clear();
  }
  return ports;
}

void add_ports(Plan& plan, const Home& home, std::vector<Port>& ports,
               const std::optional<Port::Origin>& origin = {}) {
  plan.buffers[home.buffer].last_reader = count(plan.kernels);
  std::ranges::copy(ports_of(plan, home, origin), std::back_inserter(ports));
}

/// The number of a node's first sample in a list of ports, to which it is added if need be.
int first_sample(Plan& plan, const Home& home, std::vector<Port>& ports) {
  const Port first = ports_of(plan, home).front();
  int sample = 0;
  for (const Port& port : ports) {
    if (port == first) return sample;
    sample += port.samples;
  }
  add_ports(plan, home, ports);
  return sample;
}

/// Back ends see only the arithmetic of a border.
ir::Program without_border_marks(ir::Program program) {
  const auto unmark = [&](ir::Id& id) {
    if (program.code[id].op == Op::bordered) id = program.code[id].operands[1];
  };
  for (ir::Instruction& instruction : program.code) std::ranges::for_each(instruction.operands, unmark);
  return without_dead_code(program);
}

class Cutter {
 public:
  Cutter(const ir::Graph& graph, const Options& options)
      : graph_(graph), options_(options), host_(graph.host()) {}

  Plan run(const std::vector<Group>& groups) && {
    for (NodeId id = 0; id < count(graph_.nodes); ++id) {
      if (const auto* input = graph_.as<ir::Input>(id); input != nullptr && is_too_wide(input->storage)) {
        const int wide = buffer_of(id);
        add_relayout(Relayout::to_planes, wide, buffers_[id] = add_planes_for(wide));
      }
    }
    for (NodeId id = count(graph_.nodes) - 1; id >= 0; --id) {
      if (graph_.as<ir::Choice>(id) == nullptr) continue;
      for (const NodeId alternative : graph_[id].inputs) choices_[alternative] = written_by(id);
    }
    const std::vector<std::optional<ir::Scalar>> conditions = conditions_of(graph_);
    for (const Group& group : groups) {
      kernel_ = {};
      tables_.clear();
      build_kernel(group);
      if (const auto& condition = conditions[group.result]; condition && !kernel_.taps)
        kernel_.condition = add_uniforms({*condition}, ir::Kind::i32);
      kernel_.prologue = prologue_for(host_, kernel_.uniforms, std::bind_front(&Cutter::find_sample, this));
      kernel_.layers = std::max(count(kernel_.outputs.front().layer_planes), 1);
      plan_.kernels.push_back(std::move(kernel_));
    }
    for (const auto& [wide, planes] : wide_outputs_) add_relayout(Relayout::from_planes, wide, planes);
    return std::move(plan_);
  }

 private:
  /// The node whose pixels a kernel writes when it makes this one.
  [[nodiscard]] NodeId written_by(NodeId id) const { return choices_.contains(id) ? choices_.at(id) : id; }

  Prologue::Read find_sample(const ir::SampleRead& read) {
    const auto [node, channel] = graph_.sources[read.source];
    int sample = first_sample(plan_, home_of(node), kernel_.sources) + channel;
    auto port = kernel_.sources.begin();
    for (; sample >= port->samples; ++port) sample -= port->samples;
    const bool is_wide = read.type == SampleType::f64 || read.type == SampleType::i64;
    return {static_cast<int>(port - kernel_.sources.begin()), read.y,
            read.x * port->pixel_bytes() + sample * port->sample_bytes, is_wide ? 8 : port->sample_bytes,
            read.type};
  }

  int add_buffer(NodeId id, Buffer buffer) {
    buffer.width_slot = host_.slot_of(graph_[id].width);
    buffer.height_slot = host_.slot_of(graph_[id].height);
    plan_.buffers.push_back(buffer);
    return count(plan_.buffers) - 1;
  }

  [[nodiscard]] bool is_too_wide(const ir::Storage& storage) const {
    return !storage.planar && (storage.layers > 1 || storage.channels() > options_.max_port_samples);
  }

  int add_planes_for(int wide) {
    Buffer planes = plan_.buffers[wide];
    planes.role = Buffer::Role::temporary;
    planes.index = temporaries_++;
    planes.storage.planar = true;
    plan_.buffers.push_back(planes);
    return count(plan_.buffers) - 1;
  }

  void add_relayout(Relayout relayout, int wide, int planes) {
    const Buffer& buffer = plan_.buffers[wide];
    const int bytes = buffer.storage.sample_bytes;
    Kernel kernel;
    kernel.inputs = {{wide, 0, bytes, buffer.storage.samples * buffer.storage.layers}};
    kernel.outputs = {{planes, 0, bytes}, {planes, 1, bytes}};
    if (relayout == Relayout::from_planes) std::swap(kernel.inputs, kernel.outputs);
    kernel.width_slot = buffer.width_slot;
    kernel.height_slot = buffer.height_slot;
    kernel.relayout = relayout;
    plan_.buffers[planes].last_reader = count(plan_.kernels);
    plan_.kernels.push_back(std::move(kernel));
  }

  /// For a node other than an output.
  Home home_of(NodeId id) {
    const auto* pick = graph_.as<ir::Pick>(id);
    return pick != nullptr ? Home{buffer_of(graph_[id].inputs[0]), pick->layers} : Home{buffer_of(id)};
  }

  int buffer_of(NodeId id) {
    if (const auto known = buffers_.find(id); known != buffers_.end()) return known->second;
    Buffer buffer{.storage = {.samples = count(graph_[id].channels), .layers = graph_[id].layers}};
    if (const auto* input = graph_.as<ir::Input>(id)) {
      buffer = {.role = Buffer::Role::input,
                .index = input->index,
                .storage = input->storage,
                .first_plane = input->first_plane};
    } else if (const auto* table = graph_.as<ir::Table>(id); table != nullptr && !table->is_on_device()) {
      buffer.role = Buffer::Role::table;
      buffer.index = count(plan_.tables);
      Table& entry = plan_.tables.emplace_back(Table{{}, table->build, table->taps});
      for (const ir::Scalar& argument : table->arguments)
        entry.argument_slots.push_back(host_.slot_of(argument));
    } else {
      buffer.index = temporaries_++;
      buffer.storage.sample_bytes = graph_[id].channels.front().bits / 8;
      buffer.storage.planar = !options_.interleaves_bytes || buffer.storage.sample_bytes > 1 ||
                              buffer.storage.samples > 4 || buffer.storage.layers > 1;
    }
    return buffers_[id] = add_buffer(id, buffer);
  }

  int add_uniforms(const std::vector<ir::Scalar>& scalars, ir::Kind kind) {
    for (const ir::Scalar& scalar : scalars)
      kernel_.uniforms.push_back(uniform_at(host_, host_.slot_of(scalar), kind));
    return count(kernel_.uniforms) - count(scalars);
  }

  void add_arguments_of(const ir::Table& table) {
    for (const ir::Scalar& number : table.arguments) {
      add_uniforms(
          {ir::Scalar::apply(ir::HostOp::low_word, number), ir::Scalar::apply(ir::HostOp::high_word, number)},
          ir::Kind::i32);
    }
  }

  /// The first of the consecutive uniforms that hold these constants and uniforms.
  int add_table(const std::vector<ir::Instruction>& entries) {
    const auto [table, is_new] = tables_.try_emplace(entries, count(kernel_.uniforms));
    if (!is_new) return table->second;
    for (const auto& [op, kind, operands, imm] : entries) {
      add_uniforms({op == Op::uniform ? host_.at(static_cast<int>(imm)) : as_number(kind, imm)}, kind);
    }
    return table->second;
  }

  ir::Program link_lookups(ir::Program program) {
    for (auto& [op, kind, operands, imm] : program.code) {
      if (op != Op::lookup) continue;
      std::vector<ir::Instruction> entries;
      for (const ir::Id id : std::span(operands).subspan(1)) entries.push_back(program.code[id]);
      imm = add_table(entries);
      operands.resize(1);
    }
    return without_dead_code(program);
  }

  /// The program as the kernel runs it, given the nodes that it reads in the graph. The channels of
  /// `streamed` become its inputs, in that order, and all others are loaded. Any further inputs that it has
  /// follow.
  ir::Program link(ir::Program program, const std::vector<NodeId>& reads,
                   const std::vector<NodeId>& streamed) {
    const std::vector<ir::Origin> origins = graph_.origins(reads);
    const std::vector<ir::Origin> inputs = graph_.origins(streamed);
    program = link_lookups(without_border_marks(std::move(program)));
    constexpr ir::Id position = 2;  // Instructions for x and y go first.
    ir::Program linked{
        graph_.channels_of(streamed), {{Op::x, ir::Kind::i32}, {Op::y, ir::Kind::i32}}, program.outputs};
    linked.inputs.insert(linked.inputs.end(), program.inputs.begin() + count(origins), program.inputs.end());
    for (ir::Instruction instruction : program.code) {
      for (ir::Id& operand : instruction.operands) operand += position;
      if (instruction.op == Op::uniform) {
        instruction.imm = add_uniforms({host_.at(static_cast<int>(instruction.imm))}, instruction.kind);
      } else if (instruction.op == Op::input && instruction.imm >= origins.size()) {
        instruction.imm += count(inputs) - count(origins);
      } else if (instruction.op == Op::input || instruction.op == Op::load ||
                 instruction.op == Op::neighbor) {
        const ir::Origin origin = origins[instruction.imm];
        const auto input = std::ranges::find(inputs, origin);
        if (instruction.op == Op::input && input == inputs.end())
          instruction = {Op::load, instruction.kind, {0, 1}};
        instruction.imm = instruction.op != Op::load
                              ? static_cast<int>(input - inputs.begin())
                              : first_sample(plan_, home_of(origin.node), kernel_.gathered) + origin.channel;
      }
      linked.code.push_back(std::move(instruction));
    }
    for (ir::Id& output : linked.outputs) output += position;
    return without_dead_code(linked);
  }

  /// The inputs of a Map that it reads at its own pixel.
  [[nodiscard]] std::vector<NodeId> read_in_place(NodeId id) const {
    const std::vector<ir::Origin> origins = graph_.origins(graph_[id].inputs);
    std::vector<NodeId> nodes = graph_[id].inputs;
    std::erase_if(nodes, [&](NodeId node) {
      return std::ranges::none_of(
          graph_.as<ir::Map>(id)->program.code, [&](const ir::Instruction& instruction) {
            return instruction.op == Op::input && origins[instruction.imm].node == node;
          });
    });
    return nodes;
  }

  ir::Program link_map(std::optional<NodeId> map, const std::vector<NodeId>& streamed) {
    if (!map) return identity(graph_.channels_of(streamed));
    return link(graph_.as<ir::Map>(*map)->program, graph_[*map].inputs, streamed);
  }

  /// What a head loads at a fixed distance, as under a crop, becomes an input that starts there.
  ir::Program link_head(NodeId map, const std::vector<NodeId>& streamed) {
    ir::Program program = graph_.as<ir::Map>(map)->program;
    const std::vector<ir::Origin> origins = graph_.origins(graph_[map].inputs);
    std::map<std::pair<NodeId, std::vector<ir::Id>>, int> first_channels;  // By the node and the position.
    for (ir::Instruction& load : program.code) {
      const std::optional<Shift> shift = load.op == Op::load ? shift_of(host_, program, load) : std::nullopt;
      if (!shift) continue;
      const auto [node, channel] = origins[load.imm];
      const std::pair place(node, load.operands);
      if (!first_channels.contains(place)) {
        if (count(program.inputs) - count(origins) >= max_shifted_samples) continue;
        first_channels[place] = count(program.inputs);
        std::ranges::copy(graph_[node].channels, std::back_inserter(program.inputs));
        add_ports(plan_, home_of(node), kernel_.inputs,
                  Port::Origin{host_.slot_of(shift->x), host_.slot_of(shift->y), shift->is_fixed});
      }
      load = {Op::input, load.kind, {}, static_cast<std::uint32_t>(first_channels[place] + channel)};
    }
    return link(std::move(program), graph_[map].inputs, streamed);
  }

  void link_taps(std::optional<NodeId> id, ir::Kind kind, Taps& taps) {
    const ir::Resample nothing{.taps = {1}};
    const ir::Resample& resample = id ? *graph_.as<ir::Resample>(*id) : nothing;
    taps.first_tap = add_uniforms(resample.taps, kind);
    taps.first_fill = add_uniforms(resample.fill, kind);
    if (!id || !resample.window || !taps.window) return;
    const std::vector<NodeId>& inputs = graph_[*id].inputs;
    taps.window->program = link(resample.window->program, {inputs.begin() + 1, inputs.end()}, {});
    // A back end may take jobs with the same sizes and uniforms to have the same taps.
    for (const NodeId input : inputs) {
      if (const auto* table = graph_.as<ir::Table>(input); table != nullptr && table->is_on_device())
        add_arguments_of(*table);
    }
    taps.window->stride = add_uniforms({resample.window->stride}, ir::Kind::f32);
    taps.window->reach = add_uniforms({resample.window->reach}, ir::Kind::i32);
    if (const auto& total = resample.window->whole_total)
      taps.window->whole_total = add_uniforms({*total}, ir::Kind::i32);
  }

  /// The buffer that kernels write for the graph's output of that index.
  int buffer_of_output(int index) {
    if (output_buffers_.contains(index)) return output_buffers_[index];
    const ir::Output& output = graph_.outputs[index];
    const int written = add_buffer(output.node, {.role = Buffer::Role::output,
                                                 .index = output.index,
                                                 .storage = output.storage,
                                                 .first_plane = output.first_plane,
                                                 .first_row = output.first_row,
                                                 .row_step = output.row_step});
    return output_buffers_[index] = is_too_wide(output.storage)
                                        ? wide_outputs_.emplace_back(written, add_planes_for(written)).second
                                        : written;
  }

  /// Gives the kernel its output ports, and puts the last program's outputs in their order.
  void add_outputs(NodeId made, ir::Program& program) {
    const NodeId result = written_by(made);
    std::vector<ir::Id> samples;
    for (int index = 0; index < count(graph_.outputs); ++index) {
      const ir::Output& output = graph_.outputs[index];
      if (output.node != result) continue;
      std::ranges::copy(ports_of(plan_, {buffer_of_output(index)}), std::back_inserter(kernel_.outputs));
      std::copy_n(program.outputs.begin() + output.first_channel, output.storage.channels(),
                  std::back_inserter(samples));
    }
    if (samples.empty()) {
      kernel_.outputs = ports_of(plan_, home_of(result));
    } else {
      program.outputs = std::move(samples);
    }
  }

  /// Gives the kernel its inputs, and the size of `source`.
  void stream(const std::vector<NodeId>& nodes, NodeId source) {
    for (const NodeId node : nodes) add_ports(plan_, home_of(node), kernel_.inputs);
    kernel_.width_slot = host_.slot_of(graph_[source].width);
    kernel_.height_slot = host_.slot_of(graph_[source].height);
  }

  void build_stencil(NodeId map, const Stencil& stencil) {
    stream(stencil.sources, stencil.sources.front());
    kernel_.head = link_map({}, stencil.sources);
    kernel_.filter = stencil.filter;
    kernel_.tail = link(stencil.program, graph_[map].inputs, stencil.sources);
    add_outputs(map, kernel_.tail);
  }

  void build_table(NodeId id, const ir::Table& table) {
    stream({}, id);
    kernel_.taps = table.taps;
    add_arguments_of(table);
    kernel_.outputs = ports_of(plan_, home_of(id));
  }

  void build_kernel(const Group& group) {
    if (const auto* table = graph_.as<ir::Table>(group.result)) return build_table(group.result, *table);
    const std::optional<NodeId> last = group.last_filter();
    const auto* const reduce = graph_.as<ir::Reduce>(group.result);
    const std::optional<Stencil> stencil =
        last || reduce != nullptr ? std::nullopt : stencil_of(graph_, group.result);
    if (stencil && options_.fuses(stencil->filter)) return build_stencil(group.result, *stencil);

    const std::vector<NodeId> streamed = group.head ? read_in_place(*group.head) : std::vector{group.source};
    stream(streamed, group.source);
    kernel_.head = group.head ? link_head(*group.head, streamed) : link_map({}, streamed);
    if (last) {
      Filter filter = filter_of(graph_, group);
      link_taps(group.y, filter.kind, filter.y);
      link_taps(group.x, filter.kind, filter.x);
      if (filter.rounding) {
        filter.rounding->bias = add_uniforms({rounding_of(graph_, group).bias}, ir::Kind::i32);
        filter.rounding->shift = add_uniforms({rounding_of(graph_, group).shift}, ir::Kind::i32);
      }
      kernel_.filter = std::move(filter);
      kernel_.tail = link_map(group.tail, {*last});
    }
    if (reduce != nullptr) {
      kernel_.reduction = {reduce->total,
                           reduce->words(),
                           reduce->tiles_across,
                           reduce->tiles_down,
                           add_uniforms({reduce->cap}, ir::Kind::i32),
                           graph_[group.source].channels.front().bits};
    }
    add_outputs(group.result, kernel_.filter ? kernel_.tail : kernel_.head);
  }

  const ir::Graph& graph_;
  const Options& options_;
  ir::HostProgram& host_;
  std::map<NodeId, int> buffers_;
  std::map<int, int> output_buffers_;
  std::map<NodeId, NodeId> choices_;  // By each alternative, the outermost.
  int temporaries_ = 0;
  Kernel kernel_;                                       // The one being built.
  std::map<std::vector<ir::Instruction>, int> tables_;  // Where its lookups find their entries.
  std::vector<std::pair<int, int>> wide_outputs_;       // With the planes that are written for each.
  Plan plan_;
};

}  // namespace

Plan cut(const ir::Graph& graph, const Options& options) {
  return Cutter(graph, options).run(find_groups(graph, options));
}

}  // namespace pf::plan
