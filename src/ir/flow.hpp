// Tracing control flow: branches, loops, and the variables that carry values out of them.
//
// A Value that is made inside a block is good only until that block ends.
#pragma once

#include <functional>
#include <span>

#include "ir/value.hpp"

namespace pf::ir {

class Variable {
 public:
  explicit Variable(Value initial);

  [[nodiscard]] Value get() const;
  void set(Value value) const;

 private:
  Value cell_;
};

/// A branch or a loop that is being traced.
class Block {
 public:
  explicit Block(Value opening) : opening_(opening) {}

  /// Jumps past the block's end where `condition` holds, from any depth inside it.
  void leave(Value condition = boolean(true)) const;
  /// Of a loop: how many rounds came before this one.
  [[nodiscard]] Value round() const { return opening_; }

 private:
  Value opening_;
};

using BlockFunction = std::function<void(const Block&)>;

/// Runs `body` where `condition` holds. With a constant true, it is a block to `leave`.
void branch(Value condition, const BlockFunction& body);

/// Runs `body` until it is left, and at most `rounds` times. The planner adds the step budget.
void loop(Value rounds, const BlockFunction& body);

/// values[index], for an index in range. It is one instruction if all the values are uniforms or constants.
Value pick(Value index, std::span<const Value> values);

/// The rounds of the loops that are open, the outermost first.
Pixel open_rounds();

/// Whether the value may be used here, because no block that it was made in has ended.
bool in_scope(Value value);

}  // namespace pf::ir
