// The pixel program: SSA over 32-bit values, in nested blocks. `evaluate` defines each instruction's bits.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pf::ir {

/// A boolean is all ones or all zeros.
enum class Kind : std::uint8_t { f32, i32, boolean };

/// The number that the bits of a value stand for. A boolean is -1 or 0.
constexpr double as_number(Kind kind, std::uint32_t bits) {
  return kind == Kind::f32 ? double{std::bit_cast<float>(bits)}
                           : static_cast<double>(std::bit_cast<std::int32_t>(bits));
}

/// Rounds to an f32, or takes a whole number that fits an i32.
constexpr std::uint32_t as_bits(Kind kind, double number) {
  return kind == Kind::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                           : std::bit_cast<std::uint32_t>(static_cast<std::int32_t>(number));
}

enum class Op : std::uint8_t {
  // Leaves.
  constant,  ///< `imm` holds its bits.
  /// The same for all pixels. `imm` is a host slot or, in a kernel, an index of its uniforms. A boolean one
  /// is
  /// the condition of an op, and no back end sees it.
  uniform,
  input,  ///< `imm` is an index of Program::inputs.
  x,      ///< The pixel's column, as i32.
  y,

  /// Input number `imm` at column a and row b, which the program must keep inside that image. In a
  /// kernel, `imm` numbers the samples of its gathered ports instead.
  load,
  /// Only in the tail of a stencil: input number `imm`, a columns to the right of this pixel and b rows below
  /// it.
  neighbor,

  // On f32 or on i32, which wraps.
  add,
  sub,
  mul,
  min,  ///< a < b ? a : b
  max,  ///< a > b ? a : b
  less,
  less_equal,
  equal,
  select,  ///< a ? b : c

  // On f32.
  div,
  fma,
  abs,
  sqrt,
  floor,
  saturate,     ///< Clamps to [0, 1]. NaN and -0 become +0.
  approx_log2,  ///< Whatever the hardware gives. Only GPU plans under `fast` hold these two.
  approx_exp2,

  // On i32; the first three on booleans too.
  bit_and,
  bit_or,
  bit_xor,
  shift_left,     ///< By `imm`, 0 to 31.
  shift_right,    ///< By `imm`, keeping the sign.
  shift_left_by,  ///< These three shift by the low 5 bits of b.
  shift_right_by,
  unsigned_shift_right_by,
  quotient,  ///< Towards zero, and 0 where b is 0. The least i32 over -1 wraps.
  unsigned_quotient,

  // Conversions.
  to_float,
  round_to_int,  ///< Half to even, saturating. NaN becomes 0.
  truncate,      ///< Likewise, towards zero.
  as_float,      ///< The same bits.
  as_int,        ///< The same bits. Not for NaNs, whose bits differ between devices.
  float_bits,    ///< The same bits, but `nan_bits` for every NaN.
  from_half,     ///< From the low 16 bits.
  to_half,       ///< Half to even. Every NaN becomes 0x7FFF.
  from_bfloat,   ///< The same two for bf16.
  to_bfloat,
  quantize,    ///< The code nearest saturate(a) * imm, half to even, rounded once.
  round_code,  ///< The code nearest `a` in [0, imm], half to even. NaN becomes 0.

  /// The uniform that `a` numbers among the further operands; the program must keep `a` in range. In a
  /// kernel there are no further operands, and it is uniform number imm + a.
  lookup,

  /// A value of the result of a device function, whose arguments are the operands. `imm` is a Call. Only a
  /// GPU has it.
  call,

  // Control flow. A block is the code from a branch or a loop up to its `end`. Nothing after it may use
  // a value from inside: results leave it in variables. None of these is ever merged with its like.
  variable,  ///< A cell that starts as `a`.
  read,      ///< What variable `a` holds now.
  assign,    ///< Puts `b` in variable `a`.
  branch,    ///< Opens a block that runs where `a` holds.
  loop,      ///< Opens a block that runs `a` times, if at all. Inside, its value counts the rounds from 0.
  leave,     ///< Where `b` holds, jumps past the end of block `a`, which may be any that is open.
  end,       ///< Closes block `a`.
  overrun,   ///< Where `a` holds, reports that the pixel has run out of steps.

  // What ops mean, for the planner to rewrite and lower. No back end sees these.
  affine,  ///< Operands v0, w0, v1, w1, ... and perhaps a bias; the weights and the bias are uniforms.
  /// b, which is the index that the border `imm` puts in place of index a, in an image whose side is c.
  bordered,
  unorm,  ///< a / imm: a code as a fraction of full scale.
  pow,    ///< For a >= +0 and 0 < b < inf.
};

/// The one NaN that is ever stored.
inline constexpr std::uint32_t nan_bits = 0x7FFFFFFF;

/// The index of the instruction that makes a value.
using Id = int;

struct Instruction {
  Op op = Op::constant;
  Kind kind = Kind::f32;  ///< Of the result.
  std::vector<Id> operands{};
  std::uint32_t imm = 0;

  friend auto operator<=>(const Instruction&, const Instruction&) = default;
};

/// What a program reads. An i32 of under 32 bits is an unsigned sample, straight from memory.
struct Channel {
  Kind kind = Kind::f32;
  int bits = 32;
};

struct Program {
  std::vector<Channel> inputs;
  std::vector<Instruction> code;  ///< Each comes after its operands.
  std::vector<Id> outputs;
};

std::string_view name(Op op);

/// Whether the result follows from the operands' bits and `imm` alone, by `evaluate`.
constexpr bool is_arithmetic(Op op) { return op > Op::neighbor && op < Op::lookup; }

constexpr bool is_control(Op op) { return op >= Op::variable && op <= Op::overrun; }

/// Whether the program holds the op.
bool contains(const Program& program, Op op);

/// The `imm` of each uniform.
std::vector<int> uniforms_of(const Program& program);

/// Whether `imm` is an operand of the op, as opposed to a leaf's identity or unused.
bool takes_immediate(Op op);

/// Whether the program asks where its pixel is.
bool uses_position(const Program& program);

/// Roughly how many machine instructions the program takes for a pixel.
int cost(const Program& program);

/// Whether the outputs are the inputs, in order.
bool is_identity(const Program& program);

Program identity(const std::vector<Channel>& channels);

/// Without the instructions that no output needs.
Program without_dead_code(const Program& program);

/// One instruction a line, each behind `indent`.
std::string to_text(const Program& program, std::string_view indent = "");

}  // namespace pf::ir
