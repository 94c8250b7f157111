// Runs an unrolled stencil. Down each tile, every source row gets its borders once and joins a ring. Passes
// then rank bytes or make floats from ring to ring, and the rest of the program reads its neighbours there as
// plain inputs.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/byte_shuffle.hpp"
#include "cpu/executables.hpp"
#include "cpu/rank_passes.hpp"
#include "cpu/routine.hpp"
#include "cpu/shared_floats.hpp"
#include "cpu/source_rows.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// Of a step for one byte, in the units of Code::cost.
constexpr double rank_step_cost = 0.08;

/// Rings of floats stay in L2. Tiles narrow enough for L1 would spend their time on starting rows.
constexpr int float_rings_bytes = 192 << 10;

StencilPasses passes_of(const plan::Kernel& kernel) {
  StencilPasses split = rank_passes(kernel);
  if (!kernel.filter || !split.passes.empty()) return split;
  return share_floats(kernel).value_or(std::move(split));
}

/// What jobs share.
struct StencilCode {
  explicit StencilCode(const plan::Kernel& kernel)
      : taps(kernel.filter.value_or(plan::Filter{})), split(passes_of(kernel)), outputs(kernel.outputs) {
    for (const StencilPasses::Pass& pass : split.passes) {
      routines.push_back(has_compiler() ? compile_ranks(pass.steps) : nullptr);
      most_steps = std::max(most_steps, count(pass.steps));
      cost += rank_step_cost * count(pass.steps) * pass.pixel_bytes;
    }
    for (const plan::Port& port : kernel.outputs) cost += 2 * port.pixel_bytes();
    for (const StencilPasses::Stage& stage : split.stages)
      cost += stages.emplace_back(assemble(stage.program, stage.ports, {}, {})).cost();
    if (!split.rest) return;
    if (stages.empty())
      shuffle = ByteShuffle::of(split.rest->program, ir::Op::input, split.rest->ports, kernel.outputs);
    if (!shuffle)
      cost += rest.emplace(assemble(split.rest->program, split.rest->ports, kernel.outputs, kernel.gathered))
                  .cost();
  }

  plan::Filter taps;
  StencilPasses split;
  std::vector<plan::Port> outputs;
  std::vector<std::shared_ptr<const Routine>> routines;  ///< For each pass. Null where it is interpreted.
  std::vector<Code> stages;
  std::optional<ByteShuffle> shuffle;  ///< If the rest only changes the layout.
  std::optional<Code> rest;            ///< If it does more.
  ByteLoops loops = byte_loops();
  int most_steps = 0;
  double cost = 0;  ///< Of a pixel.
};

class StencilWorker {
 public:
  StencilWorker(const StencilCode& code, const Job& job, int width)
      : code_(code),
        job_(job),
        x_(code.taps.x),
        y_(code.taps.y),
        scratch_(1, code.most_steps * rank_turn / 4) {
    for (const StencilPasses::Ring& ring : code.split.rings)
      rings_.emplace_back(ring.rows, (width + x_.count - 1) * ring.pixel_bytes);
    for (const StencilPasses::Pass& pass : code.split.passes)
      places_.resize(std::max(places_.size(), pass.rings.size() + 1 + pass.loads.size()));
    if (code.shuffle) planes_.resize(code.split.rest->rows.size());
    for (const Code& stage : code.stages) stages_.emplace_back(stage, job);
    if (code.rest) rest_.emplace(*code.rest, job);
  }

  void run(const Tile& tile) {
    const SourceRows source(code_.taps, job_, tile, tile.size.width >= rank_turn && !works_in_place(job_));
    const auto width = static_cast<int>(tile.size.width);
    for (std::int64_t rows = 1; rows < std::int64_t{tile.size.height} + y_.count; ++rows) {
      if (job_.interruption != nullptr && rows % 64 == 0) job_.interruption->poll();
      for (int p = 0; p < count(job_.inputs); ++p)
        source.add_to(rings_[p], p, code_.split.rings[p].pixel_bytes, rows - 1);
      const Position at{tile.corner.x, static_cast<int>(tile.corner.y + rows - y_.count), tile.corner.image};
      for (int p = 0; p < count(code_.split.passes); ++p) {
        if (rows >= code_.split.passes[p].height) run_pass(p, at, width);
      }
      for (int s = 0; s < count(stages_); ++s) {
        if (rows >= code_.split.stages[s].height) run_stage(s, width);
      }
      if (code_.split.rest && rows >= y_.count) run_rest(*code_.split.rest, at, width);
    }
  }

 private:
  /// Bytes that do not fill a turn are made in one that overlaps the last. An output gets them from a buffer.
  void run_pass(int index, const Position& at, int width) {
    const StencilPasses::Pass& pass = code_.split.passes[index];
    const auto rank = [&](std::ptrdiff_t bytes) {
      const Routine* const routine = code_.routines[index].get();
      routine != nullptr
          ? void(routine->entry(places_.data(), 0, bytes / 4))
          : code_.loops.rank(pass.steps, places_.data(), bytes, reinterpret_cast<std::byte*>(scratch_[0]));
    };
    auto end = places_.begin();
    for (const int ring : pass.rings) end++->data = rings_[ring].add();
    if (pass.port) end++->data = job_.outputs[*pass.port].row(at.image, at.y) + at.x * pass.pixel_bytes;
    for (const auto [ring, age] : pass.loads) end++->data = rings_[ring][age];

    const std::ptrdiff_t bytes = std::ptrdiff_t{width + x_.count - pass.width} * pass.pixel_bytes;
    const std::ptrdiff_t rest = bytes % rank_turn;
    if (bytes > rest) rank(bytes - rest);
    if (rest == 0) return;
    const std::ptrdiff_t start = std::max<std::ptrdiff_t>(bytes - rank_turn, 0);
    for (Place& place : std::span(places_.begin(), end)) place.data += start;
    if (!pass.port) return rank(rank_turn);
    std::byte* const to = std::exchange(places_[0].data, last_turn_.data());
    rank(rank_turn);
    // GCC would make a memcpy of so few bytes a string instruction, which is slow to start.
    std::memmove(to + (bytes - rest - start), &last_turn_[bytes - rest - start], rest);
  }

  void aim_inputs(const StencilPasses::Stage& stage, const Code& code, Interpreter& interpreter) const {
    for (auto input = code.inputs.begin(); const auto& [row, offset] : stage.rows)
      interpreter.aim(*input++, rings_[row.ring][row.age] + offset);
  }

  void run_stage(int index, int width) {
    const StencilPasses::Stage& stage = code_.split.stages[index];
    aim_inputs(stage, code_.stages[index], stages_[index]);
    for (auto output = code_.stages[index].outputs.begin(); const int ring : stage.rings)
      stages_[index].aim(*output++, rings_[ring].add());
    stages_[index].run({}, width + x_.count - stage.width);
  }

  void run_rest(const StencilPasses::Stage& rest, Position at, int width) {
    if (code_.shuffle) {
      for (auto plane = planes_.begin(); const auto& [row, offset] : rest.rows)
        plane++->data = rings_[row.ring][row.age] + offset;
      for (int p = 0; p < count(targets_); ++p)
        targets_[p].data = job_.outputs[p].row(at.image, at.y) + at.x * code_.outputs[p].pixel_bytes();
      code_.shuffle->run(planes_, {}, 0, targets_, {width, 1});
    } else if (rest_ && code_.rest) {
      aim_inputs(rest, *code_.rest, *rest_);
      rest_->aim(code_.rest->outputs, job_.outputs, at, 1);
      rest_->run(at, width);
    }
  }

  const StencilCode& code_;
  const Job& job_;
  const plan::Taps &x_, &y_;
  std::vector<RowRing> rings_;
  FloatRows scratch_;
  std::vector<std::byte> last_turn_ = std::vector<std::byte>(rank_turn);
  std::vector<Interpreter> stages_;
  std::optional<Interpreter> rest_;
  std::vector<Place> places_;
  std::vector<device::Plane> planes_;
  std::vector<device::Plane> targets_ = job_.outputs;
};

class Stencil final : public Tiled {
 public:
  explicit Stencil(const plan::Kernel& kernel) : code_(kernel) {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    run_workers(tiling, [&](TileQueue& queue) {
      StencilWorker worker(code_, job, static_cast<int>(tiling.tile.width));
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    std::vector<std::string> lines{cpu::describe(tiling_of(job))};
    for (const StencilPasses::Pass& pass : code_.split.passes)
      lines.push_back(
          fmt::format("ranks {}x{} pixels in {} steps on bytes", pass.width, pass.height, count(pass.steps)));
    for (int s = 0; const StencilPasses::Stage& stage : code_.split.stages) {
      lines.push_back(fmt::format("keeps floats of {}x{} pixels: {}", stage.width, stage.height,
                                  cpu::describe(code_.stages[s++])));
    }
    if (code_.shuffle) lines.emplace_back("moves bytes");
    if (code_.rest) lines.push_back(cpu::describe(*code_.rest));
    return lines;
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    int column_bytes = 0;
    for (const StencilPasses::Ring& ring : code_.split.rings) column_bytes += ring.rows * ring.pixel_bytes;
    Extent largest = largest_for_rings(job, column_bytes, code_.split.rings[0].pixel_bytes);
    if (!code_.stages.empty())
      largest.width = std::min(round_up(float_rings_bytes / column_bytes + 1, block), max_strip);
    const Extent overlap{code_.taps.x.count + rank_turn, code_.taps.y.count};
    return make_tiling(tile_of(job.box()), job.batch, largest, overlap, code_.cost, job.threads);
  }

  StencilCode code_;
};

}  // namespace

std::unique_ptr<device::Executable> load_stencil(const plan::Kernel& kernel) {
  return std::make_unique<Stencil>(kernel);
}

}  // namespace pf::cpu
