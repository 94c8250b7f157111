// Lays out a program's values, and takes its steps.
#include "cpu/interpreter.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "base/interruption.hpp"
#include "cpu/columns.hpp"
#include "cpu/term.hpp"
#include "ir/evaluate.hpp"

namespace pf::cpu {
namespace {

/// Memory is idle while a strip computes, unless the strips after it have been asked for.
constexpr std::ptrdiff_t bytes_ahead = 8192;

Lanes first_lanes(int pixels) {
  Lanes lanes{.chunks = ~0U >> (32 - ceil_div(pixels, chunk)), .pixels = pixels};
  std::fill_n(lanes.words.begin(), pixels / chunk, ~0U);
  if (pixels % chunk != 0) lanes.words[pixels / chunk] = (1U << pixels % chunk) - 1;
  return lanes;
}

/// With room for a shuffle to write past the last pixel.
int floats_for(const Stream& buffer, int strip) { return buffer.pixel_bytes * strip / 4 + 16; }

int floats_for(const std::vector<Stream>& buffers, int strip) {
  int floats = 0;
  for (const Stream& buffer : buffers) floats += floats_for(buffer, strip);
  return floats;
}

/// A poll reads the clock. A round of a loop counts as a strip.
int strips_between_polls(const Code& code) {
  constexpr int cost_between_polls = 1000;
  return std::max(cost_between_polls / std::max(code.cost(), 1), 16);
}

}  // namespace

std::uint32_t evaluate_fixed(std::span<const ir::Instruction> values, ir::Id id,
                             std::span<const std::uint32_t> earlier, const device::Job& job) {
  const auto& [op, kind, operands, imm] = values[id];
  if (operands.empty()) return bits_of(values[id], job.uniforms);
  std::array<std::uint32_t, 3> bits{};
  for (int i = 0; i < count(operands); ++i) bits.at(i) = earlier[operands[i]];
  return ir::evaluate(op, values[operands[0]].kind, bits, imm);
}

Interpreter::Interpreter(const Code& code, const device::Job& job)
    : code_(code),
      gathered_(job.gathered),
      strip_(code.strip()),
      registers_(code.registers, strip_),
      buffers_(1, floats_for(code.buffers, strip_)),
      columns_(code.column_code ? std::make_unique<Columns>(code, job) : nullptr),
      scalars_(code.values.size()),
      places_(code.values.size()),
      waiting_(code.waiting.size()),
      overrun_(code.overrun != unused ? job.overrun : nullptr),
      interruption_(job.interruption) {
  for (const ir::Id id : code.fixed) scalars_[id] = evaluate_fixed(code.values, id, scalars_, job);
  for (ir::Id id = 0; id < count(places_); ++id) {
    const int index = code.register_of[id];
    places_[id] = index != unused ? place_of(registers_[index]) : place_of(&scalars_[id]);
  }
  for (const float* next = buffers_[0]; const Stream& buffer : code.buffers)
    places_[buffer.place] = place_of(std::exchange(next, next + floats_for(buffer, strip_)));
  for (const auto [place, first] : code.tables)
    places_[place] = place_of(&job.uniforms[first], count(job.uniforms) - 1 - first);
  for (int depth = 0; depth < count(waiting_); ++depth)
    places_[code.waiting[depth]] = place_of(&waiting_[depth]);
  if (code.overrun != unused) places_[code.overrun] = place_of(overrun_);
}

void Interpreter::stream_outputs() {
  for (const Stream& output : code_.outputs) stores_.emplace_back(strip_ * output.pixel_bytes);
}

Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() {
  if (!stores_.empty()) stream_loops().fence();
}

void Interpreter::aim(std::span<const Stream> ports, std::span<const device::Plane> planes, Position at,
                      int rows_ahead) {
  for (int p = 0; p < count(ports); ++p) {
    const auto [place, pixel_bytes] = ports[p];
    places_[place] = {.data = planes[p].row(at.image, at.y) + at.x * pixel_bytes,
                      .ahead = rows_ahead > 0 ? rows_ahead * planes[p].pitch : bytes_ahead};
  }
}

void Interpreter::aim(std::span<const Stream> channels, const FloatRows& rows, int first_row, int column) {
  for (int c = 0; c < count(channels); ++c) {
    places_[channels[c].place].data = reinterpret_cast<std::byte*>(rows[first_row + c] + column);
  }
}

void Interpreter::run(Position at, std::int64_t pixels) {
  scalars_[code_.y] = at.y;
  for (int p = 0; p < count(code_.gathered); ++p) {
    const ir::Id place = code_.gathered[p];
    if (place != unused) places_[place] = {gathered_[p].row(at.image, 0), gathered_[p].pitch};
  }
  for (int p = 0; p < count(stores_); ++p) stores_[p].open(places_[code_.outputs[p].place].data);
  int strips_covered = 0;
  for (std::int64_t done = 0; done < pixels; done += strip_) {
    if (overrun_ != nullptr && std::atomic_ref(*overrun_).load(std::memory_order_relaxed) != 0) return;
    count_towards_poll();
    const auto strip = static_cast<int>(std::min<std::int64_t>(strip_, pixels - done));
    scalars_[code_.x] = static_cast<std::uint32_t>(at.x + done);
    if (columns_ != nullptr) {
      if (strips_covered * strip_ >= max_columns) strips_covered = 0;
      if (strips_covered == 0) columns_->cover(at.x + done, pixels - done);
      columns_->aim(places_.data(), strips_covered++);
    }
    for (int p = 0; p < count(stores_); ++p) places_[code_.outputs[p].place] = {stores_[p].strip()};
    run_strip(strip);
    for (int p = 0; p < count(stores_); ++p) stores_[p].send(strip * code_.outputs[p].pixel_bytes);
    for (const auto* streams : {&code_.inputs, &code_.outputs}) {
      for (const auto [place, pixel_bytes] : *streams)
        places_[place].data += std::ptrdiff_t{strip} * pixel_bytes;
    }
  }
  for (StreamingStore& store : stores_) store.close();
}

void Interpreter::count_towards_poll() {
  if (interruption_ == nullptr || --strips_to_poll_ >= 0) return;
  strips_to_poll_ = strips_between_polls(code_);
  interruption_->poll();
}

void Interpreter::run_strip(int pixels) {
  if (pixels != active_.pixels) active_ = first_lanes(pixels);
  const std::span steps(code_.steps);
  Place* places = places_.data();
  for (int s = 0; s < count(steps);) {
    const Step& step = steps[s];
    step.loop(step, places, active_);
    if (active_.chunks != 0) [[likely]] {
      if (step.next <= s) count_towards_poll();
      s = step.next;
    } else {
      s = step.if_idle;
    }
  }
}

}  // namespace pf::cpu
