// Gives vectors their registers in one pass. When none is free, the vector that is needed latest gives way.
#include "cpu/x86/tape.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <utility>

#include "base/arithmetic.hpp"

namespace pf::cpu::x86 {
namespace {

namespace reg = Xbyak::util;

// A routine's arguments, by the System V convention, and registers that it need not save.
constexpr Xbyak::Reg64 places = reg::rdi, position = reg::rsi, end = reg::rdx;
constexpr Xbyak::Reg64 address = reg::rax, thrice_position = reg::rcx;
constexpr std::array<Xbyak::Reg64, Tape::max_pinned> pinned_addresses{reg::r8, reg::r9, reg::r10, reg::r11};

constexpr int none = -1;
constexpr int slot_bytes = 64;

Xbyak::Address field(ir::Id place, std::size_t offset) {
  return reg::ptr[places + place * sizeof(Place) + offset];
}

}  // namespace

Xbyak::RegExp Site::pixels(ir::Id place, int pixel_bytes) const {
  const std::size_t offset = static_cast<std::size_t>(pixel) * pixel_bytes;
  if (const auto found = std::ranges::find(pinned, place); found != pinned.end())
    return pinned_addresses.at(found - pinned.begin()) + position * pixel_bytes + offset;
  x.mov(address, field(place, offsetof(Place, data)));
  if (pixel_bytes % 3 == 0) return address + thrice_position * (pixel_bytes / 3) + offset;
  constexpr int largest_scale = 8;
  if (pixel_bytes > largest_scale)
    x.lea(address, reg::ptr[address + position * (pixel_bytes - largest_scale)]);
  return address + position * std::min(pixel_bytes, largest_scale) + offset;
}

Xbyak::RegExp Site::pixels_ahead(ir::Id place, int pixel_bytes) const {
  const Xbyak::RegExp here = pixels(place, pixel_bytes);
  x.add(address, field(place, offsetof(Place, ahead)));
  return here;
}

Xbyak::Reg64 Site::row(ir::Id place, int y) const {
  if (y == 0) {
    x.mov(address, field(place, offsetof(Place, data)));
  } else {
    x.imul(address, field(place, offsetof(Place, ahead)), y);
    x.add(address, field(place, offsetof(Place, data)));
  }
  return address;
}

Xbyak::Reg32 Site::turn_start() { return position.cvt32(); }

class Assembly {
 public:
  Assembly(const Tape& tape, Machine& x)
      : tape_(tape),
        x_(x),
        values_(tape.operations_.size() * tape.ways()),
        held_(2 * tape.lanes() - 1, none),
        labels_(tape.operations_.size()) {
    for_each_operation([&](int time, int way) {
      for (const Vector operand : operation_of(time).operands)
        values_[id_of(operand, way)].uses.push_back(time);
    });
    for (Value& value : values_) std::ranges::reverse(value.uses);
  }

  void run() {
    x_.push(reg::rbp);
    x_.mov(reg::rbp, reg::rsp);
    x_.sub(reg::rsp, INT_MAX);
    const std::size_t frame_size_at = x_.getSize() - sizeof(std::int32_t);
    x_.and_(reg::rsp, -slot_bytes);
    pin_invariants();
    for (int i = 0; i < count(tape_.pinned_); ++i)
      x_.mov(pinned_addresses.at(i), field(tape_.pinned_[i], offsetof(Place, data)));

    Xbyak::Label turn;
    x_.L(turn);
    x_.lea(thrice_position, reg::ptr[position + position * 2]);
    for_each_operation([&](int time, int way) { emit(time, way); });
    x_.add(position, tape_.ways() * tape_.lanes());
    x_.cmp(position, end);
    x_.jl(turn);
    x_.L(exit_);
    x_.mov(reg::rax, position);
    x_.vzeroupper();
    x_.leave();
    x_.ret();
    x_.rewrite(frame_size_at, std::uint64_t{slot_bytes} * slots_, sizeof(std::int32_t));

    while (x_.getSize() % slot_bytes != 0) x_.int3();
    for (const auto& [words, vector] : tape_.constants_) {
      x_.L(labels_[static_cast<int>(vector)]);
      for (const std::uint32_t word : words) x_.dd(word);
    }
  }

 private:
  /// One way of an operation's result. Its id is the time at which it is made.
  struct Value {
    std::vector<int> uses;  ///< Their times, with the next one last.
    int in_register = none, in_slot = none;
    bool is_pinned = false;
  };

  [[nodiscard]] const Tape::Operation& operation_of(int id) const {
    return tape_.operations_[id / tape_.ways()];
  }
  [[nodiscard]] bool is_invariant(int id) const { return !operation_of(id).emit; }

  [[nodiscard]] int id_of(Vector vector, int way) const {
    const int first = static_cast<int>(vector) * tape_.ways();
    return is_invariant(first) ? first : first + way;
  }

  void for_each_operation(const std::function<void(int time, int way)>& visit) const {
    for (int time = 0; time < count(values_); ++time) {
      if (!is_invariant(time)) visit(time, time % tape_.ways());
    }
  }

  [[nodiscard]] Register named(int index) const {
    return tape_.lanes() == 16 ? Register(Xbyak::Zmm(index)) : Register(index);
  }
  [[nodiscard]] static Xbyak::Address slot(int index) {
    return reg::ptr[reg::rsp + std::size_t{slot_bytes} * index];
  }

  /// The most varying values that are alive at once.
  [[nodiscard]] int pressure() const {
    std::vector<int> deaths(values_.size());
    int alive = 0;
    int most = 0;
    for_each_operation([&](int time, int /*way*/) {
      alive -= deaths[time];
      if (values_[time].uses.empty()) return;
      ++deaths[values_[time].uses.front()];
      most = std::max(most, ++alive);
    });
    return most;
  }

  /// The busiest stay in the registers that nothing else needs. The rest are loaded in each turn.
  void pin_invariants() {
    std::vector<int> invariants;
    for (int id = 0; id < count(values_); ++id) {
      if (is_invariant(id) && !values_[id].uses.empty()) invariants.push_back(id);
    }
    std::ranges::stable_sort(invariants, std::greater(), [&](int id) { return values_[id].uses.size(); });
    constexpr int for_operands = 3;
    const int room = count(held_) - pressure() - for_operands;
    for (int i = 0; i < std::min(room, count(invariants)); ++i) {
      fetch(invariants[i]);
      values_[invariants[i]].is_pinned = true;
    }
  }

  [[nodiscard]] int next_use(int index) const {
    if (held_[index] == none) return INT_MAX;
    return values_[held_[index]].is_pinned ? none : values_[held_[index]].uses.back();
  }

  /// An operand of the present operation is the one that is needed soonest, so it stays.
  int vacate() {
    int index = 0;
    for (int i = 1; i < count(held_); ++i) index = next_use(i) > next_use(index) ? i : index;
    if (held_[index] == none) return index;
    Value& value = values_[held_[index]];
    if (!is_invariant(held_[index]) && value.in_slot == none) {
      if (free_slots_.empty()) free_slots_.push_back(slots_++);
      value.in_slot = free_slots_.back();
      free_slots_.pop_back();
      x_.vmovaps(slot(value.in_slot), named(index));
    }
    value.in_register = held_[index] = none;
    return index;
  }

  void hold(int id, int index) {
    held_[index] = id;
    values_[id].in_register = index;
  }

  Register fetch(int id) {
    if (values_[id].in_register != none) return named(values_[id].in_register);
    hold(id, vacate());
    const Register to = named(values_[id].in_register);
    if (!is_invariant(id)) {
      x_.vmovaps(to, slot(values_[id].in_slot));
    } else if (const ir::Id place = operation_of(id).scalar; place != unused) {
      x_.mov(address, field(place, offsetof(Place, data)));
      x_.vbroadcastss(to, reg::ptr[address]);
    } else {
      x_.vmovups(to, reg::ptr[reg::rip + labels_[id / tape_.ways()]]);
    }
    return to;
  }

  /// Returns the value's register if that has become free.
  int release(int id) {
    Value& value = values_[id];
    value.uses.pop_back();
    if (!value.uses.empty() || value.is_pinned) return none;
    if (value.in_slot != none) free_slots_.push_back(value.in_slot);
    held_[value.in_register] = none;
    return std::exchange(value.in_register, none);
  }

  void emit(int time, int way) {
    const Tape::Operation& operation = operation_of(time);
    std::array<Register, 3> operands;
    for (int i = 0; i < count(operation.operands); ++i)
      operands.at(i) = fetch(id_of(operation.operands[i], way));
    // Some instructions overwrite an operand, so one that has died makes the best result.
    int result = none;
    for (const Vector operand : operation.operands) result = std::max(result, release(id_of(operand, way)));
    const int spare = count(held_);
    if (values_[time].uses.empty()) {
      result = spare;
    } else {
      hold(time, result = result == none ? vacate() : result);
    }
    operation.emit({x_, named(result), operands[0], operands[1], operands[2], named(spare),
                    way * tape_.lanes(), tape_.pinned_, exit_});
  }

  const Tape& tape_;
  Machine& x_;
  std::vector<Value> values_;
  std::vector<int> held_;  // The value in each register but the last, which is spare.
  std::vector<int> free_slots_;
  int slots_ = 0;                     // On the stack.
  std::vector<Xbyak::Label> labels_;  // Of constants, by operation.
  Xbyak::Label exit_;
};

Vector Tape::add(Operation operation) {
  operations_.push_back(std::move(operation));
  return Vector{count(operations_) - 1};
}

Vector Tape::record(std::vector<Vector> operands, Emit emit) {
  return add({std::move(operands), std::move(emit)});
}

Vector Tape::constant(const std::function<std::uint32_t(int lane)>& word) {
  std::vector<std::uint32_t> words(lanes_);
  for (int lane = 0; lane < lanes_; ++lane) words[lane] = word(lane);
  const auto found = constants_.find(words);
  return found != constants_.end() ? found->second : constants_[words] = add({});
}

Vector Tape::scalar(ir::Id place) {
  const auto found = scalars_.find(place);
  return found != scalars_.end() ? found->second : scalars_[place] = add({.scalar = place});
}

void Tape::leave_if_negative(Vector v) {
  record({v}, [](const Site& s) {
    s.x.vtestps(s.a, s.a);
    s.x.jnz(s.exit, Machine::T_NEAR);
  });
}

void Tape::assemble(Routine& routine) const try {
  // Its pages are never writable and executable at once.
  const auto machine = std::make_shared<Machine>(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow);
  Assembly(*this, *machine).run();
  machine->readyRE();
  routine.entry = machine->getCode<decltype(routine.entry)>();
  routine.turn = ways_ * lanes_;
  routine.memory = machine;
} catch (const Xbyak::Error& error) {
  if (error == Xbyak::ERR_CANT_ALLOC || error == Xbyak::ERR_CANT_PROTECT) throw std::bad_alloc();
  throw;
}

}  // namespace pf::cpu::x86
