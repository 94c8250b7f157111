// Reads the instructions that make a load's column and row.
#include "plan/positions.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/arithmetic.hpp"
#include "ir/blocks.hpp"

namespace pf::plan {
namespace {

using ir::Id;
using ir::NodeId;
using ir::Op;
using ir::Scalar;

/// Pixel code may chain any number of additions.
constexpr int max_additions = 16;

struct Distance {
  Scalar pixels;
  bool is_fixed = true;
};

std::optional<Distance> distance_of(ir::HostProgram& host, const ir::Program& program, Id id, Op position) {
  Distance distance;
  for (int depth = 0; depth < max_additions && program.code[id].op == Op::add; ++depth) {
    const ir::Instruction& term = program.code[program.code[id].operands[1]];
    if (term.op != Op::constant && term.op != Op::uniform) return std::nullopt;
    distance.pixels = distance.pixels + (term.op == Op::constant ? as_number(term.kind, term.imm)
                                                                 : host.at(static_cast<int>(term.imm)));
    distance.is_fixed = distance.is_fixed && term.op == Op::constant;
    id = program.code[id].operands[0];
  }
  return program.code[id].op == position ? std::optional(distance) : std::nullopt;
}

bool are_equal(const Scalar& a, const Scalar& b) { return a.is(b) || !(abs(a - b) > 0).holds(); }

class StencilFinder {
 public:
  StencilFinder(const ir::Graph& graph, NodeId map)
      : graph_(graph), origins_(graph.origins(graph[map].inputs)), program_(graph.as<ir::Map>(map)->program) {
    for (const ir::Instruction& instruction : program_.code)
      ranges_.push_back(infer_range(instruction, program_, ranges_));
  }

  std::optional<Stencil> find() && {
    std::map<NodeId, bool> is_near;
    for (const ir::Instruction& read : program_.code) {
      if (read.op != Op::input && read.op != Op::load) continue;
      bool& near = is_near.try_emplace(origins_[read.imm].node, true).first->second;
      near = near && offset_of(read, 0) && offset_of(read, 1);
    }
    Stencil stencil{.filter = {.channels = 0, .y = {}, .x = {}, .kind = ir::Kind::i32, .is_stencil = true},
                    .sources = {},
                    .program = {}};
    for (const auto& [node, near] : is_near) {
      if (near) stencil.sources.push_back(node);
    }
    if (stencil.sources.empty() || !measure(stencil)) return std::nullopt;
    stencil.program = with_neighbors(stencil.sources);
    const std::vector<ir::Instruction>& code = stencil.program.code;
    const auto is_constant = [&](Id id) { return code[id].op == Op::constant; };
    stencil.filter.is_unrolled = std::ranges::all_of(code, [&](const ir::Instruction& step) {
      return step.op == Op::neighbor ? std::ranges::all_of(step.operands, is_constant) : !is_control(step.op);
    });
    return stencil;
  }

 private:
  /// Of a read along one axis.
  struct Offset {
    std::optional<Id> pixels{};  ///< None for the pixel's own column or row.
    const ir::Instruction* bordered = nullptr;
  };

  [[nodiscard]] std::optional<Offset> offset_of(const ir::Instruction& load, int axis) const {
    if (load.op == Op::input) return Offset{};
    const Op position = axis == 0 ? Op::x : Op::y;
    const ir::Instruction& index = program_.code[load.operands[axis]];
    if (index.op != Op::bordered) return index.op == position ? std::optional(Offset{}) : std::nullopt;
    const ir::Instruction& wanted = program_.code[index.operands[0]];
    if (wanted.op == position) return Offset{{}, &index};
    const bool is_near = wanted.op == Op::add && program_.code[wanted.operands[0]].op == position &&
                         ranges_[wanted.operands[1]].within(-max_reach, max_reach);
    return is_near ? std::optional(Offset{wanted.operands[1], &index}) : std::nullopt;
  }

  [[nodiscard]] bool reads(const ir::Instruction& read, const std::vector<NodeId>& sources) const {
    return (read.op == Op::input || read.op == Op::load) &&
           std::ranges::count(sources, origins_[read.imm].node) != 0;
  }

  /// Gives the filter its reach and its border. False if those are not one for all sources.
  bool measure(Stencil& stencil) const {
    const ir::Node& first = graph_[stencil.sources.front()];
    std::array<ir::Range, 2> reach{{{0, -max_reach}, {0, -max_reach}}};
    std::optional<std::uint32_t> border;
    double loads = 0;
    const std::vector<double> runs = typical_runs(program_);
    for (Id id = 0; id < count(program_.code); ++id) {
      if (!reads(program_.code[id], stencil.sources)) continue;
      loads += runs[id];
      for (const int axis : {0, 1}) {
        const auto [pixels, bordered] = offset_of(program_.code[id], axis).value_or(Offset{});
        reach.at(axis) = hull(reach.at(axis), pixels ? ranges_[*pixels] : ir::Range{0, 0});
        if (bordered == nullptr) continue;
        const Scalar side = graph_.host().at(static_cast<int>(program_.code[bordered->operands[2]].imm));
        if (border.value_or(bordered->imm) != bordered->imm ||
            !are_equal(side, axis == 0 ? first.width : first.height))
          return false;
        border = bordered->imm;
      }
    }
    if (!border) return false;

    Filter& filter = stencil.filter;
    int pixel_bytes = 0;
    for (const NodeId source : stencil.sources) {
      if (!are_equal(graph_[source].width, first.width) || !are_equal(graph_[source].height, first.height))
        return false;
      filter.channels += count(graph_[source].channels);
      for (const ir::Channel& channel : graph_[source].channels) pixel_bytes += channel.bits / 8;
    }
    for (const int axis : {0, 1}) {
      Taps& taps = axis == 0 ? filter.x : filter.y;
      taps.count = static_cast<int>(reach.at(axis).high - reach.at(axis).low) + 1;
      taps.off_center = static_cast<int>(-reach.at(axis).low) - taps.count / 2;
      taps.border = static_cast<ir::Border>(*border);
    }
    // What a small block of 32x4 pixels would keep of them.
    const int kept = (32 + filter.x.count) * (4 + filter.y.count);
    return kept * pixel_bytes <= max_kept_bytes && kept <= 4 * 32 * 4 * loads;
  }

  [[nodiscard]] ir::Program with_neighbors(const std::vector<NodeId>& sources) const {
    ir::Program result{
        program_.inputs, {{Op::constant, ir::Kind::i32}}, program_.outputs};  // An offset of 0 goes first.
    for (const ir::Instruction& old : program_.code) {
      ir::Instruction& instruction = result.code.emplace_back(old);
      for (Id& operand : instruction.operands) ++operand;
      if (!reads(old, sources)) continue;
      const auto along = [&](int axis) {
        return offset_of(old, axis).value_or(Offset{}).pixels.value_or(-1) + 1;
      };
      instruction = {Op::neighbor, old.kind, {along(0), along(1)}, old.imm};
    }
    for (Id& output : result.outputs) ++output;
    return without_dead_code(result);
  }

  static constexpr int max_reach = 256, max_kept_bytes = 24 << 10;

  const ir::Graph& graph_;
  std::vector<ir::Origin> origins_;
  const ir::Program& program_;
  std::vector<ir::Range> ranges_;
};

}  // namespace

std::optional<Shift> shift_of(ir::HostProgram& host, const ir::Program& program,
                              const ir::Instruction& load) {
  const std::optional<Distance> x = distance_of(host, program, load.operands[0], Op::x);
  const std::optional<Distance> y = x ? distance_of(host, program, load.operands[1], Op::y) : std::nullopt;
  if (!y || std::ranges::any_of(program.code, ir::is_control, &ir::Instruction::op)) return std::nullopt;
  if (x->pixels.is_on_device() || y->pixels.is_on_device()) return std::nullopt;
  return Shift{x->pixels, y->pixels, x->is_fixed};
}

std::optional<Stencil> stencil_of(const ir::Graph& graph, NodeId map) {
  // Lanes that hold no pixel run it too, on whatever they find.
  const ir::Program& program = graph.as<ir::Map>(map)->program;
  if (!contains(program, Op::bordered) || contains(program, Op::overrun)) return std::nullopt;
  return StencilFinder(graph, map).find();
}

}  // namespace pf::plan
