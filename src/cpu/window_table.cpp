// Interprets a window's program, over strips of outputs and then over strips of taps.
#include "cpu/window_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "cpu/interpreter.hpp"
#include "ir/evaluate.hpp"

namespace pf::cpu {
namespace {

Code assemble_part(ir::Program program, std::vector<ir::Id> outputs, std::span<const plan::Port> gathered) {
  program.inputs.assign(2, {ir::Kind::i32});
  program.outputs = std::move(outputs);
  for (auto& [op, kind, operands, imm] : program.code) {
    if (op != ir::Op::x && op != ir::Op::y) continue;
    imm = op == ir::Op::x ? 0 : 1;
    op = ir::Op::input;
  }
  return assemble(without_dead_code(program), {}, {}, gathered);
}

/// Collects pairs of an output and a tap, and runs a part of the program on them all.
class Questions {
 public:
  Questions(const Code& code, const device::Job& job)
      : code_(code), interpreter_(code, job), rows_(2 + count(code.outputs), max_strip) {}

  void ask(int output, int tap) {
    std::memcpy(rows_[0] + asked_, &output, sizeof output);
    std::memcpy(rows_[1] + asked_++, &tap, sizeof tap);
  }

  [[nodiscard]] bool full() const { return asked_ == max_strip; }

  /// Returns how many answers there are.
  int run() {
    interpreter_.aim(code_.inputs, rows_, 0, 0);
    interpreter_.aim(code_.outputs, rows_, 2, 0);
    interpreter_.run({}, asked_);
    return std::exchange(asked_, 0);
  }

  [[nodiscard]] std::int32_t answer(int question, int result) const {
    std::int32_t bits = 0;
    std::memcpy(&bits, rows_[2 + result] + question, sizeof bits);
    return bits;
  }

 private:
  const Code& code_;
  Interpreter interpreter_;
  FloatRows rows_;
  int asked_ = 0;
};

void place_taps(WindowTable& table, Questions extents, int source_size) {
  table.starts.push_back(0);
  for (int i = table.first; i < table.end; ++i) {
    extents.ask(i, 0);
    if (!extents.full() && i + 1 < table.end) continue;
    for (int n = 0, answers = extents.run(); n < answers; ++n) {
      const std::int64_t first = extents.answer(n, 0);
      const int taps = extents.answer(n, 1);
      for (int k = 0; k < taps; ++k) {
        table.taps.push_back({border_index(ir::Border::replicate, first + k, source_size)});
      }
      table.starts.push_back(table.taps.size());
      table.reach = std::max(table.reach, taps);
    }
  }
}

void weigh_taps(WindowTable& table, Questions weights) {
  auto next = table.taps.begin();
  const auto collect = [&] {
    for (int n = 0, answers = weights.run(); n < answers; ++n) next++->weight = weights.answer(n, 0);
  };
  for (int i = table.first; i < table.end; ++i) {
    for (int k = 0, taps = count(table[i].taps); k < taps; ++k) {
      weights.ask(i, k);
      if (weights.full()) collect();
    }
  }
  collect();
}

float total_of(std::span<const Tap> taps) {
  float total = 0;
  for (const Tap& tap : taps) total += std::bit_cast<float>(tap.weight);
  return total;
}

/// See ir::Window::whole_total.
void make_whole(std::span<Tap> taps, float whole_total) {
  const float unit = whole_total / total_of(taps);
  float running = 0;
  std::uint32_t before = 0;
  for (Tap& tap : taps) {
    running += std::bit_cast<float>(tap.weight);
    const float scaled = running * unit;
    const std::uint32_t total =
        std::abs(scaled) < 0x1p31F
            ? std::lrint(scaled)
            : ir::evaluate(ir::Op::round_to_int, ir::Kind::f32, {std::bit_cast<std::uint32_t>(scaled)}, 0);
    tap.weight = static_cast<std::int32_t>(total - std::exchange(before, total));
  }
}

}  // namespace

WindowCode::WindowCode(const plan::Window& window, std::span<const plan::Port> gathered)
    : extent(assemble_part(window.program, {window.program.outputs[0], window.program.outputs[1]}, gathered)),
      weight(assemble_part(window.program, {window.program.outputs[2]}, gathered)),
      normalize(window.normalize),
      whole_total(window.whole_total) {}

WindowTable tabulate(const WindowCode& code, const device::Job& job, int source_size, int first, int end) {
  const DefaultFloatMode float_mode;
  WindowTable table;
  table.first = first;
  table.end = end;
  table.scales.assign(end - first, 1.0F);
  place_taps(table, {code.extent, job}, source_size);
  weigh_taps(table, {code.weight, job});
  for (int i = 0; i < end - first; ++i) {
    const std::span taps(table.taps.data() + table.starts[i], table.taps.data() + table.starts[i + 1]);
    if (code.normalize) table.scales[i] = 1 / total_of(taps);
    if (code.whole_total) make_whole(taps, static_cast<float>(job.uniforms[*code.whole_total]));
  }
  return table;
}

std::vector<Band::Run> close_gaps(WindowTable& table) {
  std::vector<Band::Run> runs;
  for (int i = 0; i < count(table.scales); ++i) {
    const std::span taps(table.taps.data() + table.starts[i], table.taps.data() + table.starts[i + 1]);
    if (taps.empty()) continue;
    const int left = taps.front().index;
    if (runs.empty() || left - runs.back().source_x - runs.back().width >= min_skipped_columns) {
      runs.push_back({runs.empty() ? 0 : runs.back().column + runs.back().width, left, 0});
    }
    auto& [column, source_x, width] = runs.back();
    width = std::max(width, taps.back().index + 1 - source_x);
    for (Tap& tap : taps) tap.index += column - source_x;
  }
  return runs;
}

void drop_zeros(WindowTable& table) {
  std::size_t kept = 0;
  for (std::size_t i = 0, next = 0; i + 1 < table.starts.size(); ++i) {
    for (; next < table.starts[i + 1]; ++next) {
      if (std::bit_cast<float>(table.taps[next].weight) != 0) table.taps[kept++] = table.taps[next];
    }
    table.starts[i + 1] = kept;
  }
  table.taps.resize(kept);
}

}  // namespace pf::cpu
