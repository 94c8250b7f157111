// Interprets a window's program, over strips of outputs and then over strips of taps.
#include "cpu/window_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "cpu/interpreter.hpp"
#include "cpu/words.hpp"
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
  Questions(const Code& code, const device::Job& job) : code_(code), interpreter_(code, job) {
    rows_.reserve(std::ptrdiff_t{2 + count(code.outputs)} * max_strip);
  }

  [[nodiscard]] int room() const { return max_strip - asked_; }

  /// About so many successive outputs, or taps of one.
  void ask(int output, int output_step, int tap, int tap_step, int questions) {
    std::int32_t* const outputs = row(0) + asked_;
    std::int32_t* const taps = row(1) + std::exchange(asked_, asked_ + questions);
    for (int i = 0; i < questions; ++i) {
      outputs[i] = output + i * output_step;
      taps[i] = tap + i * tap_step;
    }
  }

  /// Returns how many answers there are.
  int run() {
    for (const int r : {0, 1}) std::fill(row(r) + asked_, row(r) + round_up(asked_, block), 0);
    for (int r = 0; r < 2 + count(code_.outputs); ++r)
      interpreter_.aim(r < 2 ? code_.inputs[r] : code_.outputs[r - 2], row(r));
    interpreter_.run({}, asked_);
    return std::exchange(asked_, 0);
  }

  [[nodiscard]] const std::int32_t* answers(int result) const { return row(2 + result); }

 private:
  [[nodiscard]] std::int32_t* row(std::ptrdiff_t index) const { return rows_.data() + index * max_strip; }

  const Code& code_;
  Interpreter interpreter_;
  Words rows_;
  int asked_ = 0;
};

void place_taps(WindowTable& table, Questions extents, int source_size) {
  table.starts.assign(table.end - table.first + 1, 0);
  auto start = table.starts.begin();
  for (int i = table.first; i < table.end;) {
    extents.ask(i, 1, 0, 0, std::min(extents.room(), table.end - i));
    const std::span taps(extents.answers(1), extents.run());
    table.taps.resize(*start + std::reduce(taps.begin(), taps.end(), std::size_t{0}));
    for (int n = 0; n < count(taps); ++n, ++i, ++start) {
      const std::int64_t first = extents.answers(0)[n];
      const std::span own = std::span(table.taps).subspan(*start, taps[n]);
      for (int k = 0; k < count(own); ++k)
        own[k].index = static_cast<int>(std::clamp<std::int64_t>(first + k, 0, source_size - 1));
      start[1] = *start + own.size();
      table.reach = std::max(table.reach, taps[n]);
    }
  }
}

void weigh_taps(WindowTable& table, Questions weights) {
  auto next = table.taps.begin();
  const auto collect = [&] {
    for (const std::int32_t weight : std::span(weights.answers(0), weights.run())) next++->weight = weight;
  };
  for (int i = table.first; i < table.end; ++i) {
    for (int k = 0, taps = count(table[i].taps); k < taps;) {
      const int questions = std::min(taps - k, weights.room());
      weights.ask(i, 0, k, 1, questions);
      k += questions;
      if (weights.room() == 0) collect();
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
