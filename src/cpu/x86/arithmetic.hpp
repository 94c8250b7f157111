// The IR's instructions as formulas over a tape's vectors. A boolean is all ones or all zeros in its lane.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "cpu/x86/tape.hpp"

namespace pf::cpu::x86 {

class Arithmetic {
 public:
  explicit Arithmetic(Tape& tape) : tape_(tape) {}

  static bool has(ir::Op op) { return op != ir::Op::quotient && op != ir::Op::unsigned_quotient; }

  /// Operands past the instruction's own are ignored.
  Vector instruction(const Meaning& meaning, Vector a, Vector b, Vector c);

  Vector splat(auto number) {
    return tape_.constant([&](int /*lane*/) { return std::bit_cast<std::uint32_t>(number); });
  }

  Vector bit_and(Vector a, Vector b);
  Vector bit_or(Vector a, Vector b);
  Vector shift_left(Vector a, std::uint8_t bits);
  Vector select(Vector condition, Vector then, Vector otherwise);
  Vector to_float(Vector a);
  Vector float_bits(Vector a);
  /// In its low 23 bits, the whole number nearest clamp(a, top) * scale.
  Vector nearest_code(Vector a, Vector top, Vector scale);

 private:
  /// Of vcmpps.
  enum Predicate : std::uint8_t {
    equal = 0x00,
    unordered = 0x03,
    ordered = 0x07,
    less = 0x11,
    less_equal = 0x12
  };

  Vector of(Vector a, Tape::Emit emit) { return tape_.record({a}, std::move(emit)); }
  Vector of(Vector a, Vector b, Tape::Emit emit) { return tape_.record({a, b}, std::move(emit)); }

  Vector add(Vector a, Vector b);
  Vector bit_xor(Vector a, Vector b);
  Vector shift_right(Vector a, std::uint8_t bits);
  Vector min(Vector a, Vector b);
  Vector max(Vector a, Vector b);
  Vector clamp(Vector a, Vector top);
  Vector distance(Vector bits);
  Vector code(Vector a, Vector top, Vector scale);
  Vector fma(Vector a, Vector b, Vector c);
  Vector test(Vector a, Vector b, auto into);
  Vector compare(Predicate predicate, Vector a, Vector b);
  Vector is_greater(Vector a, Vector b);
  Vector is_same(Vector a, Vector b);
  Vector unless_nan(Vector a, Vector result, std::uint32_t for_nan);
  Vector saturated(Vector a, Vector converted);
  Vector floor(Vector a);
  Vector from_half(Vector a);
  Vector to_half(Vector a);
  Vector to_bfloat(Vector a);
  Vector count_up(Vector first);

  Tape& tape_;
};

}  // namespace pf::cpu::x86
