// Branches, loops and jumps, as selects or as blocks.
#include "glsl/control.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::glsl {
namespace {

Pixel values_of(const Slots& slots) {
  Pixel values;
  for (const Slot* slot : slots) values.push_back(slot->value);
  return values;
}

void set_values(const Slots& slots, const Pixel& values) {
  for (int i = 0; i < count(slots); ++i) slots[i]->value = values[i];
}

/// Takes `values` where the condition holds.
void merge(const Slots& slots, Value condition, const Pixel& values) {
  for (int i = 0; i < count(slots); ++i) slots[i]->value = choose(condition, values[i], slots[i]->value);
}

void write_cells(const Slots& slots) {
  for (Slot* slot : slots) {
    if (std::exchange(slot->stored, slot->value.id()) != slot->value.id()) slot->cell->set(slot->value);
  }
}

void read_cells(const Slots& slots) {
  for (Slot* slot : slots) {
    slot->value = slot->cell->get();
    slot->stored = slot->value.id();
  }
}

/// While it lives, each of the slots has a cell. They start up to date.
class Cells {
 public:
  explicit Cells(const Slots& slots) {
    for (Slot* slot : slots) {
      if (slot->cell) continue;
      slot->cell.emplace(slot->value);
      slot->stored = slot->value.id();
      own_.push_back(slot);
    }
    write_cells(slots);
  }
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  ~Cells() {
    for (Slot* slot : own_) slot->cell.reset();
  }

 private:
  Slots own_;
};

}  // namespace

void Control::fork(Value condition, const Slots& slots, bool flat, const Action& then,
                   const Action& otherwise) {
  if (is_constant(condition)) {
    if (const Action& taken = condition.imm() != 0 ? then : otherwise) taken();
  } else if (flat || is_flat()) {
    select_between(condition, slots, then, otherwise);
  } else {
    branch_between(condition, slots, then, otherwise);
  }
}

void Control::select_between(Value condition, const Slots& slots, const Action& then,
                             const Action& otherwise) {
  const Pixel before = values_of(slots);
  ++flat_;
  guards_.push_back(condition);
  then();
  const bool then_goes_on = std::exchange(reachable_, true);
  const Pixel after_then = values_of(slots);
  set_values(slots, before);
  guards_.back() = !condition;
  if (otherwise) otherwise();
  guards_.pop_back();
  --flat_;
  if (!then_goes_on) return;
  std::exchange(reachable_, true) ? merge(slots, condition, after_then) : set_values(slots, after_then);
}

void Control::branch_between(Value condition, const Slots& slots, const Action& then,
                             const Action& otherwise) {
  const Cells cells(slots);
  const Pixel before = values_of(slots);
  const auto goes_on = [&](Value taken, const Action& arm) {
    ir::branch(taken, [&](const ir::Block&) {
      arm();
      if (reachable_) write_cells(slots);
    });
    // For the pixels that passed it by, nothing has changed.
    set_values(slots, before);
    for (Slot* slot : slots) slot->stored = slot->value.id();
    return std::exchange(reachable_, true);
  };
  if (!goes_on(condition, then)) {
    if (otherwise) otherwise();
    return;
  }
  if (otherwise) goes_on(!condition, otherwise);
  read_cells(slots);
}

std::vector<Control::Exit> Control::aim_at(Jump jump, const Slots& slots, const ir::Block* block,
                                           const Action& body) {
  targets_.push_back({jump, &slots, block, guards_.size()});
  body();
  if (block != nullptr && reachable_) write_cells(slots);
  std::vector<Exit> exits = std::move(targets_.back().exits);
  targets_.pop_back();
  return exits;
}

void Control::region(Jump jump, const Slots& slots, Region form, const Action& body) {
  if (form == Region::block && !is_flat()) {
    const Cells cells(slots);
    ir::branch(ir::boolean(true), [&](const ir::Block& block) { aim_at(jump, slots, &block, body); });
    read_cells(slots);
    reachable_ = true;
    return;
  }
  const int flattens = form == Region::flat ? 1 : 0;
  flat_ += flattens;
  const std::vector<Exit> exits = aim_at(jump, slots, nullptr, body);
  flat_ -= flattens;
  // The first exit that a pixel meets is the one that it takes.
  for (auto exit = exits.rbegin(); exit != exits.rend(); ++exit)
    std::exchange(reachable_, true) ? merge(slots, exit->condition, exit->values)
                                    : set_values(slots, exit->values);
}

void Control::loop(Value rounds, const Slots& slots, const std::function<void(Value)>& body) {
  const Cells cells(slots);
  ir::loop(rounds, [&](const ir::Block& block) {
    read_cells(slots);
    aim_at(Jump::exit, slots, &block, [&] { body(block.round()); });
  });
  read_cells(slots);
  reachable_ = true;
}

void Control::jump(Jump jump) {
  Target& target = *std::ranges::find(targets_.rbegin(), targets_.rend(), jump, &Target::jump);
  Value condition = target.guards < guards_.size() ? guards_[target.guards] : ir::boolean(true);
  for (std::size_t i = target.guards + 1; i < guards_.size(); ++i) condition = condition & guards_[i];
  if (target.block != nullptr) {
    write_cells(*target.slots);
    target.block->leave(condition);
  } else {
    target.exits.push_back({condition, values_of(*target.slots)});
  }
  reachable_ = false;
}

}  // namespace pf::glsl
