// Runs a kernel that loads from anywhere, as a warp does, in one compiled loop. Along each row it takes the
// shortest form of the program that holds (see speculation.hpp), for as long as that does.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/axis_values.hpp"
#include "cpu/executables.hpp"
#include "cpu/routine.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// It bounds a routine's stack, and the depth to which its compiler recurses.
constexpr int max_scattered_instructions = 1024;
/// Where no speculation holds, they are tried again after one turn, then two, and so on up to this.
constexpr int max_turns_between_tries = 8;

/// What jobs share.
struct ScatteredCode {
  explicit ScatteredCode(const plan::Kernel& kernel)
      : kernel(kernel),
        places(kernel),
        dependences(kernel.head),
        general(compile_scattered(kernel, {kernel.head})),
        steps(assemble(kernel.head, kernel.inputs, kernel.outputs, kernel.gathered)) {
    for (const auto speculate : {speculate_inside, speculate_outside}) {
      if (const std::optional<Speculation> speculation = speculate(kernel.head))
        speculations.push_back(compile_scattered(kernel, *speculation));
    }
  }

  plan::Kernel kernel;
  ScatteredPlaces places;
  Dependences dependences;
  std::vector<std::shared_ptr<const Routine>> speculations;
  std::shared_ptr<const Routine> general;
  Code steps;  ///< For rows that are shorter than a turn, and for pixels too far into their source.
};

class ScatteredWorker {
 public:
  ScatteredWorker(const ScatteredCode& code, const Job& job)
      : code_(code),
        job_(job),
        at_(code.places),
        turn_(code.general->turn),
        scalars_(at_.end),
        places_(at_.end),
        last_turn_(code.kernel.outputs.size() * turn_ * max_pixel_bytes) {
    for (ir::Id id = 0; id < at_.end; ++id) places_[id] = place_of(&scalars_[id]);
    const ir::Program& program = code.kernel.head;
    for (ir::Id id = 0; id < count(program.code); ++id) {
      if (code.dependences.is_fixed(id)) scalars_[id] = evaluate_fixed(program.code, id, scalars_, job);
    }
    for (int p = 0; p < count(job.gathered); ++p) {
      const std::ptrdiff_t pitch = job.gathered[p].pitch;
      scalars_[at_.pitches + p] = static_cast<std::uint32_t>(pitch);
      scalars_[at_.last_rows + p] = max_offset / std::max<std::ptrdiff_t>(std::abs(pitch), 1);
    }
  }

  void run(const Tile& tile) {
    if (job_.interruption != nullptr) job_.interruption->poll();
    for (int p = 0; p < count(job_.gathered); ++p)
      places_[at_.gathered + p] = {job_.gathered[p].row(tile.corner.image, 0), job_.gathered[p].pitch};
    const auto width = static_cast<int>(tile.size.width);
    const int whole = width - width % turn_;
    for (Position at = tile.corner; at.y < tile.corner.y + tile.size.height; ++at.y) {
      aim(at);
      int done = run_turns(whole);
      if (done == whole && done > 0 && done < width && run_last_turn(at, width)) done = width;
      if (done < width) interpret({at.x + done, at.y, at.image}, width - done);
    }
  }

 private:
  void aim(Position at) {
    scalars_[at_.x] = static_cast<std::uint32_t>(at.x);
    scalars_[at_.y] = at.y;
    for (int p = 0; const plan::Port& port : code_.kernel.inputs) {
      places_[at_.inputs + p] = {job_.inputs[p].row(at.image, at.y) + at.x * port.pixel_bytes()};
      ++p;
    }
    for (int p = 0; const plan::Port& port : code_.kernel.outputs) {
      places_[at_.outputs + p] = {job_.outputs[p].row(at.image, at.y) + at.x * port.pixel_bytes()};
      ++p;
    }
  }

  /// Returns how many of the pixels it could make.
  int run_turns(std::ptrdiff_t pixels) {
    std::ptrdiff_t done = 0;
    for (int turns = 1; done < pixels; turns = std::min(2 * turns, max_turns_between_tries)) {
      for (const std::shared_ptr<const Routine>& routine : code_.speculations) {
        const std::ptrdiff_t reached = done < pixels ? routine->entry(places_.data(), done, pixels) : done;
        if (std::exchange(done, reached) != reached) turns = 1;
      }
      const std::ptrdiff_t end = std::min(done + std::ptrdiff_t{turns} * turn_, pixels);
      if (done < end) done = code_.general->entry(places_.data(), done, end);
      if (done < end) break;
    }
    return static_cast<int>(done);
  }

  /// It overlaps the turn before it, so it is made in a buffer.
  bool run_last_turn(Position at, int width) {
    const std::ptrdiff_t pitch = std::ptrdiff_t{turn_} * max_pixel_bytes;
    aim({at.x + width - turn_, at.y, at.image});
    for (int p = 0; p < count(job_.outputs); ++p) places_[at_.outputs + p] = {&last_turn_[p * pitch]};
    if (run_turns(turn_) < turn_) return false;
    const int rest = width % turn_;
    for (int p = 0; p < count(job_.outputs); ++p) {
      const std::ptrdiff_t size = code_.kernel.outputs[p].pixel_bytes();
      std::memcpy(job_.outputs[p].row(at.image, at.y) + (at.x + width - rest) * size,
                  &last_turn_[p * pitch + (turn_ - rest) * size], rest * size);
    }
    return true;
  }

  void interpret(Position at, int pixels) {
    if (!interpreter_) interpreter_.emplace(code_.steps, job_);
    interpreter_->aim(code_.steps.inputs, job_.inputs, at, 1);
    interpreter_->aim(code_.steps.outputs, job_.outputs, at, 1);
    interpreter_->run(at, pixels);
  }

  const ScatteredCode& code_;
  const Job& job_;
  const ScatteredPlaces& at_;
  int turn_;
  std::vector<std::uint32_t> scalars_;  // By place.
  std::vector<Place> places_;
  std::vector<std::byte> last_turn_;
  std::optional<Interpreter> interpreter_;
};

class Scattered final : public Tiled {
 public:
  explicit Scattered(const plan::Kernel& kernel) : code_(kernel) {}

  void run(const Job& job) const override {
    run_workers(tiling_of(job), [&](TileQueue& queue) {
      ScatteredWorker worker(code_, job);
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    const int forms = 1 + count(code_.speculations);
    return {
        cpu::describe(tiling_of(job)),
        fmt::format("loads from anywhere in one compiled loop, of {} form{}", forms, forms == 1 ? "" : "s")};
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Extent largest{scattered_tile, scattered_tile};
    return make_tiling(tile_of(job.box()), job.batch, largest, code_.steps.cost() / 2.0, job.threads);
  }

  ScatteredCode code_;
};

/// Whether, inside its source, the program loads pixels side by side from a row that its own row does not
/// decide. Only those repay one long loop, whose turns wait for their loads as steps over strips do not.
bool loads_scattered_neighbours(const ir::Program& program) {
  const std::optional<Speculation> inside = speculate_inside(program);
  if (!inside) return false;
  const Dependences dependences(inside->program);
  return std::ranges::any_of(inside->program.code, [&](const ir::Instruction& load) {
    return load.op == ir::Op::load && !dependences.is_of_row(load.operands[1]) &&
           displacement_of(inside->program, load.operands[0]).offset != 0;
  });
}

}  // namespace

std::unique_ptr<device::Executable> load_scattered(const plan::Kernel& kernel) {
  const auto is_short = [](const plan::Port& port) { return port.pixel_bytes() <= 4; };
  const bool suits = has_compiler() && count(kernel.head.code) <= max_scattered_instructions &&
                     can_compile_scattered(kernel) && std::ranges::all_of(kernel.gathered, is_short) &&
                     loads_scattered_neighbours(kernel.head);
  return suits ? std::make_unique<Scattered>(kernel) : nullptr;
}

}  // namespace pf::cpu
