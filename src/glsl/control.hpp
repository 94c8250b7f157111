// Turns assignments and jumps into SSA and the IR's blocks.
//
// A variable is a Value for as long as it can be. It gets an ir::Variable only while a block that assigns it
// is open, and that is written only on the ways out of the block.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "glsl/datum.hpp"
#include "ir/flow.hpp"

namespace pf::glsl {

/// One scalar of a variable.
struct Slot {
  Value value;
  std::optional<ir::Variable> cell{};
  ir::Id stored = 0;  ///< The value that the cell holds.
};

/// Those that a piece of code may assign, and that outlive it.
using Slots = std::vector<Slot*>;

enum class Jump : std::uint8_t { exit, next, yield };

using Action = std::function<void()>;

class Control {
 public:
  /// Whether anything can arrive here: not so after a jump.
  [[nodiscard]] bool is_reachable() const { return reachable_; }
  /// Whether this is inside code that runs for every pixel, and whose results are then selected.
  [[nodiscard]] bool is_flat() const { return flat_ > 0; }

  /// Flat code holds no loop, and its jumps are either conditional leaves or aim at a flat region.
  void fork(Value condition, const Slots& slots, bool flat, const Action& then, const Action& otherwise);

  enum class Region : std::uint8_t {
    straight,  ///< Its only jump is its last statement.
    flat,
    block,
  };

  /// Runs `body`, in which that kind of jump goes to its end.
  void region(Jump jump, const Slots& slots, Region form, const Action& body);

  /// `body` is given the round's number. Jump::exit ends the loop.
  void loop(Value rounds, const Slots& slots, const std::function<void(Value)>& body);

  void jump(Jump jump);

 private:
  struct Exit {
    Value condition;
    Pixel values;
  };

  struct Target {
    Jump jump;
    const Slots* slots;
    const ir::Block* block;  ///< Without one, its exits are selected among.
    std::size_t guards;      ///< How many there were when it opened.
    std::vector<Exit> exits{};
  };

  void select_between(Value condition, const Slots& slots, const Action& then, const Action& otherwise);
  void branch_between(Value condition, const Slots& slots, const Action& then, const Action& otherwise);
  std::vector<Exit> aim_at(Jump jump, const Slots& slots, const ir::Block* block, const Action& body);

  std::vector<Target> targets_;
  Pixel guards_;  // The conditions of the flat forks that are open.
  int flat_ = 0;
  bool reachable_ = true;
};

}  // namespace pf::glsl
