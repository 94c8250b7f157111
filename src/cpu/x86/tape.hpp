// The body of a loop over vectors, recorded without a thought for registers, and then assembled.
#pragma once

#include <xbyak/xbyak.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cpu/routine.hpp"

namespace pf::cpu::x86 {

using Machine = Xbyak::CodeGenerator;
/// Of either width.
using Register = Xbyak::Ymm;

inline Xbyak::Xmm low_16_bytes(const Register& vector) { return Xbyak::Xmm(vector.getIdx()); }
inline Register low_32_bytes(const Register& vector) { return Register(vector.getIdx()); }

/// Where an operation is being emitted.
struct Site {
  Machine& x;
  Register d;  ///< For the result. It may be one of the operands.
  Register a, b, c;
  Register spare;
  int pixel;  ///< How far the vector lies from the start of the turn.
  std::span<const ir::Id> pinned;
  const Xbyak::Label& exit;  ///< A jump there leaves the turn undone.

  /// Where this vector's pixels are in a place, which may be a port. It holds until the next call.
  [[nodiscard]] Xbyak::RegExp pixels(ir::Id place, int pixel_bytes) const;
  /// The same for the pixels that the port wants prefetched.
  [[nodiscard]] Xbyak::RegExp pixels_ahead(ir::Id place, int pixel_bytes) const;
  /// Puts the address of a gathered port's row in a register that is free until the next operation.
  [[nodiscard]] Xbyak::Reg64 row(ir::Id place, int y) const;
  /// The turn's first pixel, counted from the strip's.
  [[nodiscard]] static Xbyak::Reg32 turn_start();
};

/// The result of an operation on a tape.
enum class Vector : int {};

class Tape {
 public:
  using Emit = std::function<void(const Site&)>;

  /// There are 8 lanes for AVX2, or 16 for AVX-512. A turn is `ways` vectors, whose operations alternate, so
  /// that none waits for its last result.
  explicit Tape(int lanes, int ways = 2) : lanes_(lanes), ways_(ways) {}

  [[nodiscard]] int ways() const { return ways_; }
  [[nodiscard]] int lanes() const { return lanes_; }

  /// Keeps the address in that place in a register, for up to `max_pinned` places. Their pixels have to be
  /// words, and nothing may be prefetched for them.
  void pin(ir::Id place) { pinned_.push_back(place); }
  static constexpr int max_pinned = 4;

  /// Up to three operands.
  Vector record(std::vector<Vector> operands, Emit emit);
  Vector constant(const std::function<std::uint32_t(int lane)>& word);
  /// The scalar in that place, in every lane.
  Vector scalar(ir::Id place);

  /// Ends the routine before this turn if any lane is negative. It has to come before all stores, on 8 lanes.
  void leave_if_negative(Vector v);

  /// Fills in all but the routine's ports.
  void assemble(Routine& routine) const;

 private:
  friend class Assembly;

  /// One that is the same in every turn is a constant or a scalar, and has no `emit`.
  struct Operation {
    std::vector<Vector> operands{};
    Emit emit{};
    ir::Id scalar = unused;
  };

  Vector add(Operation operation);

  int lanes_, ways_;
  std::vector<ir::Id> pinned_;
  std::vector<Operation> operations_;
  std::map<std::vector<std::uint32_t>, Vector> constants_;
  std::map<ir::Id, Vector> scalars_;
};

}  // namespace pf::cpu::x86
