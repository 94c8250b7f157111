// Orders steps, finds what each run takes and leaves, and calls its routine on a strip.
#include "cpu/fusion.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/routine.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using Kind = Meaning::Kind;

/// These bound a routine's stack, and the buffers of its ports.
constexpr int max_run = 512, max_ports = 64;

bool is_variable(const Code& code, Id id) { return id != unused && code.values[id].op == ir::Op::variable; }

/// Whether all that orders the step is the values that it takes, each of which is written once.
bool is_movable(const Code& code, const Step& step) {
  const auto changes = [&](Id id) { return is_variable(code, id); };
  return step.role == Step::Role::compute && std::ranges::none_of(step.results, changes) &&
         std::ranges::none_of(step.operands, changes);
}

/// Stages take turns: the even ones are interpreted, and go as early as they can; the odd ones are fused, and
/// go as late as they can. Stores stay behind all loads, since a kernel may run in place.
void order(std::span<Step> steps) {
  std::map<Id, int> maker;
  std::vector<int> stage(steps.size());
  const auto for_each_maker = [&](int s, const auto& visit) {
    for (const Id id : steps[s].operands) {
      if (const auto found = maker.find(id); found != maker.end()) visit(found->second);
    }
  };
  int last = 1;
  for (int s = 0; s < count(steps); ++s) {
    for_each_maker(s, [&](int m) { stage[s] = std::max(stage[s], stage[m]); });
    stage[s] += (stage[s] % 2 == 1) != can_compile(steps[s]) ? 1 : 0;
    if (steps[s].meaning.kind != Kind::store) last = std::max(last, stage[s] | 1);
    for (const Id id : steps[s].results) maker[id] = s;
  }

  std::vector<int> latest(steps.size(), last);
  for (int s = count(steps) - 1; s >= 0; --s) {
    if (can_compile(steps[s])) {
      stage[s] = latest[s];
    } else if (steps[s].meaning.kind == Kind::store) {
      stage[s] = last + 1;
    }
    for_each_maker(s, [&](int m) { latest[m] = std::min(latest[m], (stage[s] - 1) | 1); });
  }

  std::vector<int> indices(steps.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](int s) { return stage[s]; });
  std::vector<Step> sorted;
  for (const int s : indices) sorted.push_back(std::move(steps[s]));
  std::ranges::move(sorted, steps.begin());
}

/// The last pixels, which do not fill a turn, pass through buffers: a routine would reach past their ports.
void run_ragged_turn(const Routine& routine, Place* places, std::ptrdiff_t first, std::ptrdiff_t pixels) {
  alignas(64) std::array<std::array<std::byte, std::size_t{max_pixel_bytes} * chunk>, max_ports> buffers;
  std::array<std::byte*, max_ports> homes;
  for (int p = 0; const auto [place, pixel_bytes, is_stored] : routine.ports) {
    const std::uintptr_t origin = reinterpret_cast<std::uintptr_t>(buffers[p].data()) - first * pixel_bytes;
    homes[p] = std::exchange(places[place].data, std::bit_cast<std::byte*>(origin));
    if (!is_stored) {
      std::fill_n(buffers[p].begin(), routine.turn * pixel_bytes, std::byte{});
      std::memcpy(buffers[p].data(), homes[p] + first * pixel_bytes, pixels * pixel_bytes);
    }
    ++p;
  }
  routine.entry(places, first, first + routine.turn);
  for (int p = 0; const auto [place, pixel_bytes, is_stored] : routine.ports) {
    places[place].data = homes[p];
    if (is_stored) std::memcpy(homes[p] + first * pixel_bytes, buffers[p].data(), pixels * pixel_bytes);
    ++p;
  }
}

void run_routine(const Step& step, Place* places, Lanes& active) {
  const Routine& routine = *step.routine;
  const int whole = routine.ports.empty() ? max_strip : active.pixels & -routine.turn;
  for (std::uint64_t rest = active.chunks; rest != 0; rest &= rest + (rest & -rest)) {
    const int first = std::countr_zero(rest);
    const int end = std::min((first + std::countr_one(rest >> first)) * chunk, whole);
    if (first * chunk < end) routine.entry(places, std::ptrdiff_t{first} * chunk, end);
  }
  if (whole < active.pixels) run_ragged_turn(routine, places, whole, active.pixels - whole);
}

/// `readers` counts, for each place, the steps and streams that take it.
Step fused(const Code& code, std::span<const Step> run, const std::vector<int>& readers) {
  std::set<Id> operands;
  std::map<Id, int> readers_inside;  // Of each place that the run has written.
  for (const Step& step : run) {
    for (const Id id : step.operands)
      readers_inside.contains(id) ? void(++readers_inside[id]) : void(operands.insert(id));
    for (const Id id : step.results) readers_inside.emplace(id, 0);
  }
  Step step{.loop = run_routine, .operands = {operands.begin(), operands.end()}};
  for (const auto& [id, inside] : readers_inside) {
    if (id != unused && (inside < readers[id] || is_variable(code, id))) step.results.push_back(id);
  }
  step.routine = compile(run, step.results);
  return step;
}

std::size_t run_length(std::span<const Step> steps) {
  std::size_t length = 0;
  for (int ports = 0; length < std::min<std::size_t>(steps.size(), max_run) && can_compile(steps[length]);
       ++length) {
    if (steps[length].meaning.kind != Kind::instruction && ++ports > max_ports) break;
  }
  return length;
}

}  // namespace

void gather_runs(Code& code) {
  const auto movable = [&](const Step& step) { return is_movable(code, step); };
  for (auto first = code.steps.begin(); first != code.steps.end();) {
    const auto end = std::find_if_not(first, code.steps.end(), movable);
    order({first, end});
    first = std::find_if(end, code.steps.end(), movable);
  }
}

void fuse_runs(Code& code) {
  std::vector<int> readers(code.values.size());
  for (const Stream& stream : code.outputs) ++readers[stream.place];
  for (const Step& step : code.steps) {
    for (const Id id : step.operands) ++readers[id];
  }
  std::vector<Step> steps;
  for (std::span<const Step> rest = code.steps; !rest.empty();) {
    const std::size_t length = run_length(rest);
    const bool gains = length > 1 || (length == 1 && rest[0].meaning.kind != Kind::instruction);
    steps.push_back(gains ? fused(code, rest.first(length), readers) : rest[0]);
    rest = rest.subspan(std::max<std::size_t>(length, 1));
  }
  code.steps = std::move(steps);
}

}  // namespace pf::cpu
