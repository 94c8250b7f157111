// Runs an unrolled stencil. Down each tile, every source row gets its borders once and joins a ring. Passes
// then rank bytes from ring to ring, and the rest of the program reads its neighbours there as plain inputs.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/byte_shuffle.hpp"
#include "cpu/executables.hpp"
#include "cpu/rank_passes.hpp"
#include "cpu/routine.hpp"
#include "cpu/source_rows.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// Of a step for one byte, in the units of Code::cost.
constexpr double rank_step_cost = 0.08;

/// What jobs share.
struct StencilCode {
  explicit StencilCode(const plan::Kernel& kernel)
      : taps(kernel.filter.value_or(plan::Filter{})), ranks(rank_passes(kernel)), outputs(kernel.outputs) {
    for (const RankPasses::Pass& pass : ranks.passes) {
      routines.push_back(has_compiler() ? compile_ranks(pass.steps) : nullptr);
      most_steps = std::max(most_steps, count(pass.steps));
      cost += rank_step_cost * count(pass.steps) * pass.pixel_bytes;
    }
    for (const plan::Port& port : kernel.outputs) cost += 2 * port.pixel_bytes();
    if (!ranks.rest) return;
    shuffle = ByteShuffle::of(ranks.rest->program, ir::Op::input, ranks.rest->ports, kernel.outputs);
    if (!shuffle)
      cost += rest.emplace(assemble(ranks.rest->program, ranks.rest->ports, kernel.outputs, kernel.gathered))
                  .cost();
  }

  plan::Filter taps;
  RankPasses ranks;
  std::vector<plan::Port> outputs;
  std::vector<std::shared_ptr<const Routine>> routines;  ///< For each pass. Null where it is interpreted.
  std::optional<ByteShuffle> shuffle;                    ///< If the rest only changes the layout.
  std::optional<Code> rest;                              ///< If it does more.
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
    for (const RankPasses::Ring& ring : code.ranks.rings)
      rings_.emplace_back(ring.rows, (width + x_.count - 1) * ring.pixel_bytes);
    if (code.rest) rest_.emplace(*code.rest, job);
  }

  void run(const Tile& tile) {
    const SourceRows source(code_.taps, job_, tile, tile.size.width >= rank_turn && !works_in_place(job_));
    const auto width = static_cast<int>(tile.size.width);
    for (std::int64_t rows = 1; rows < std::int64_t{tile.size.height} + y_.count; ++rows) {
      if (job_.interruption != nullptr && rows % 16 == 0) job_.interruption->poll();
      for (int p = 0; p < count(job_.inputs); ++p)
        source.add_to(rings_[p], p, code_.ranks.rings[p].pixel_bytes, rows - 1);
      const Position at{tile.corner.x, static_cast<int>(tile.corner.y + rows - y_.count), tile.corner.image};
      for (int p = 0; p < count(code_.ranks.passes); ++p) {
        if (rows >= code_.ranks.passes[p].height) run_pass(p, at, width);
      }
      if (code_.ranks.rest && rows >= y_.count) run_rest(*code_.ranks.rest, at, width);
    }
  }

 private:
  /// Bytes that do not fill a turn are made in one that overlaps the last. An output gets them from a buffer.
  void run_pass(int index, Position at, int width) {
    const RankPasses::Pass& pass = code_.ranks.passes[index];
    const auto rank = [&](std::ptrdiff_t bytes) {
      const Routine* const routine = code_.routines[index].get();
      routine != nullptr
          ? routine->entry(places_.data(), 0, bytes / 4)
          : code_.loops.rank(pass.steps, places_.data(), bytes, reinterpret_cast<std::byte*>(scratch_[0]));
    };
    places_.clear();
    for (const int ring : pass.rings) places_.push_back({rings_[ring].add()});
    if (pass.port)
      places_.push_back({job_.outputs[*pass.port].row(at.image, at.y) + at.x * pass.pixel_bytes});
    for (const auto [ring, age] : pass.loads) places_.push_back({rings_[ring][age]});

    const std::ptrdiff_t bytes = std::ptrdiff_t{width + x_.count - pass.width} * pass.pixel_bytes;
    const std::ptrdiff_t rest = bytes % rank_turn;
    if (bytes > rest) rank(bytes - rest);
    if (rest == 0) return;
    const std::ptrdiff_t start = std::max<std::ptrdiff_t>(bytes - rank_turn, 0);
    for (Place& place : places_) place.data += start;
    if (!pass.port) return rank(rank_turn);
    std::array<std::byte, rank_turn> last;
    std::byte* const to = std::exchange(places_[0].data, last.data());
    rank(rank_turn);
    std::memcpy(to + (bytes - rest - start), &last[bytes - rest - start], rest);
  }

  void run_rest(const RankPasses::Rest& rest, Position at, int width) {
    planes_.clear();
    for (const auto& [row, offset] : rest.rows) planes_.push_back({rings_[row.ring][row.age] + offset});
    if (code_.shuffle) {
      targets_.clear();
      for (int p = 0; p < count(job_.outputs); ++p)
        targets_.push_back(job_.outputs[p].row(at.image, at.y) + at.x * code_.outputs[p].pixel_bytes());
      code_.shuffle->run(planes_, {}, 1, targets_, width);
    } else if (rest_ && code_.rest) {
      rest_->aim(code_.rest->inputs, planes_, {}, 1);
      rest_->aim(code_.rest->outputs, job_.outputs, at, 1);
      rest_->run(at, width);
    }
  }

  const StencilCode& code_;
  const Job& job_;
  const plan::Taps &x_, &y_;
  std::vector<RowRing> rings_;
  FloatRows scratch_;
  std::optional<Interpreter> rest_;
  std::vector<Place> places_;
  std::vector<device::Plane> planes_;
  std::vector<std::byte*> targets_;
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
    for (const RankPasses::Pass& pass : code_.ranks.passes)
      lines.push_back(
          fmt::format("ranks {}x{} pixels in {} steps on bytes", pass.width, pass.height, count(pass.steps)));
    if (code_.shuffle) lines.emplace_back("moves bytes");
    if (code_.rest) lines.push_back(cpu::describe(*code_.rest));
    return lines;
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    int column_bytes = 0;
    for (const RankPasses::Ring& ring : code_.ranks.rings) column_bytes += ring.rows * ring.pixel_bytes;
    const Extent largest = largest_for_rings(job, column_bytes, code_.ranks.rings[0].pixel_bytes);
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
