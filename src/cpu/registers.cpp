// Finds how long each place is in use, and lets places share memory where those times allow.
#include "cpu/registers.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using ir::Id;
using Role = Step::Role;

bool holds(const std::vector<Id>& ids, Id id) { return std::ranges::find(ids, id) != ids.end(); }

bool is_stream(const Code& code, Id id) { return std::ranges::count(code.outputs, id, &Stream::place) != 0; }

/// The steps from a place's first write to its last use. A loop that it was written before needs it up
/// to the step that repeats.
struct Life {
  int first = unused, last = unused;
};

std::vector<Life> find_lives(const Code& code) {
  std::vector<Life> lives(code.values.size());
  std::vector<int> open;
  for (int s = 0; s < count(code.steps); ++s) {
    const Step& step = code.steps[s];
    for (const Id id : step.operands) lives[id].last = s;
    for (const Id id : step.results) {
      if (id != unused) lives[id] = {lives[id].first == unused ? s : lives[id].first, s};
    }
    if (step.role == Role::open) open.push_back(s);
    if (step.role == Role::close) open.pop_back();
    if (step.role != Role::repeat) continue;
    for (Life& life : lives) {
      if (life.first <= open.back() && life.last > open.back()) life.last = s;
    }
  }
  return lives;
}

class CopyRemover {
 public:
  explicit CopyRemover(Code& code) : code_(code), lives_(find_lives(code)) {}

  /// Uses a variable in place of a read of it.
  void read_in_place(int s) {
    const Id copy = code_.steps[s].results[0];
    const Id variable = code_.steps[s].operands[0];
    if (is_temporary(copy) && is_variable(variable) && keeps_value(variable, s, copy))
      merge(copy, variable, s);
  }

  /// Makes a value right in the variable that it is assigned to.
  void write_in_place(int s) {
    const Id variable = code_.steps[s].results[0];
    const Id value = code_.steps[s].operands[0];
    if (!is_variable(variable) || !is_temporary(value) || !keeps_value(variable, s, value)) return;
    const auto interferes = [&](const Step& step) {
      return step.role > Role::copy || holds(step.operands, variable) || holds(step.results, variable);
    };
    const int made = lives_[value].first;
    if (code_.steps[made].results.size() == 1 && std::ranges::none_of(between(made, s), interferes))
      merge(value, variable, s);
  }

 private:
  [[nodiscard]] bool is_variable(Id id) const { return code_.values[id].op == ir::Op::variable; }

  /// Whether one step writes it, to memory of the interpreter's own. A loop's round has two.
  [[nodiscard]] bool is_temporary(Id id) const {
    return lives_[id].first != unused && !is_control_place(id) && !is_stream(code_, id);
  }

  [[nodiscard]] bool is_control_place(Id id) const {
    return is_variable(id) || code_.values[id].op == ir::Op::loop;
  }

  [[nodiscard]] std::span<const Step> between(int after, int before) const {
    return std::span(code_.steps).subspan(after + 1, std::max(before - after - 1, 0));
  }

  /// Whether nothing writes the variable from step `s` for as long as `value` is needed.
  [[nodiscard]] bool keeps_value(Id variable, int s, Id value) const {
    return std::ranges::none_of(between(s, lives_[value].last),
                                [&](const Step& step) { return holds(step.results, variable); });
  }

  void merge(Id value, Id variable, int copy) {
    for (int s = lives_[value].first; s <= lives_[value].last; ++s) {
      std::ranges::replace(code_.steps[s].operands, value, variable);
      std::ranges::replace(code_.steps[s].results, value, variable);
    }
    code_.steps[copy] = {};
  }

  Code& code_;
  std::vector<Life> lives_;  // Those of variables go out of date, and are not asked for.
};

}  // namespace

void remove_copies(Code& code) {
  CopyRemover remover(code);
  for (const auto remove : {&CopyRemover::read_in_place, &CopyRemover::write_in_place}) {
    for (int s = 0; s < count(code.steps); ++s) {
      if (code.steps[s].role == Role::copy) (remover.*remove)(s);
    }
  }
  std::erase_if(code.steps, [](const Step& step) { return step.loop == nullptr; });
}

void link_steps(Code& code) {
  std::vector<int> open;
  for (int s = 0; s < count(code.steps); ++s) {
    Step& step = code.steps[s];
    step.next = (step.role == Role::repeat ? open.back() : s) + 1;
    if (step.role == Role::open) open.push_back(s);
    if (step.role == Role::close) open.pop_back();
  }
  std::vector<int> closes{count(code.steps)};
  for (int s = count(code.steps) - 1; s >= 0; --s) {
    Step& step = code.steps[s];
    step.if_idle = closes.back();
    if (step.role == Role::close) closes.push_back(s);
    if (step.role == Role::open) closes.pop_back();
  }
}

/// A register is free again from the step that last reads it. The latest to be freed is the warmest.
void allocate_registers(Code& code) {
  const std::vector<Life> lives = find_lives(code);
  std::vector<std::vector<Id>> ending(code.steps.size() + 1);
  code.register_of.assign(code.values.size(), unused);
  std::vector<int> free;
  for (int s = 0; s < count(code.steps); ++s) {
    for (const Id id : ending[s]) free.push_back(code.register_of[id]);
    for (const Id id : code.steps[s].results) {
      if (id == unused || lives[id].first != s || !code.varies[id] || is_stream(code, id)) continue;
      if (free.empty()) free.push_back(code.registers++);
      code.register_of[id] = free.back();
      free.pop_back();
      const bool ends_written = holds(code.steps[lives[id].last].results, id);
      ending[lives[id].last + (ends_written ? 1 : 0)].push_back(id);
    }
  }
}

}  // namespace pf::cpu
