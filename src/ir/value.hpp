// Tracing: ordinary-looking arithmetic on Values appends instructions to a pixel program.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ir/program.hpp"
#include "ir/range.hpp"
#include "ir/scalar.hpp"

namespace pf::ir {

/// One number of the pixel being traced. It lives only inside the function given to `trace`.
class Value {
 public:
  Value(float literal);
  Value(std::int32_t literal);
  /// A uniform: a number that the host computes, which no pass may look at.
  Value(const Scalar& scalar, Kind kind = Kind::f32);
  Value(double) = delete;  // There is no f64 on a device: write 0.5F, or a Scalar.

  /// Appends an instruction, unless the program has it already or its operands are all constants.
  static Value emit(Op op, Kind kind, std::span<const Value> operands, std::uint32_t imm = 0);

  [[nodiscard]] Id id() const { return id_; }
  [[nodiscard]] Op op() const;
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] std::uint32_t imm() const;
  [[nodiscard]] std::vector<Value> operands() const;
  [[nodiscard]] Value operand(int index) const { return operands()[index]; }
  [[nodiscard]] Range range() const;
  /// What a uniform was made from.
  [[nodiscard]] Scalar scalar() const;

 private:
  friend std::vector<Value> open_rounds();

  Value() = default;
  static Value at(Id id);

  Id id_ = 0;
};

using Pixel = std::vector<Value>;
using PixelFunction = std::function<Pixel(const Pixel&)>;

/// Records what `function` makes of a pixel with these channels.
Program trace(HostProgram& host, const std::vector<Channel>& inputs, const PixelFunction& function);

/// Given a value just replayed, and its id in the old program, returns what to use instead, if anything.
using Rule = std::function<std::optional<Value>(const Value&, Id)>;

/// Given an instruction and its operands' new values, returns what to use in its place, if anything.
using Substitute = std::function<std::optional<Value>(const Instruction&, const Pixel&)>;

/// Appends `program` to the current trace.
Pixel replay(const Program& program, const Substitute& substitute);

/// A new program in which `rule` has been offered every value, operands first.
Program rewrite(HostProgram& host, const Program& program, const Rule& rule);

Value pixel_x();
Value pixel_y();

/// One of the channels that the traced function was given, read at (x, y) instead of at this pixel.
/// The position must lie inside that channel's image.
Value load(Value channel, Value x, Value y);
Pixel load(const Pixel& channels, Value x, Value y);

// Where an i32 meets an f32 it is converted. Nothing is contracted: an fma is only where one is written.
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator<(Value a, Value b);
Value operator>(Value a, Value b);
Value operator<=(Value a, Value b);
Value operator>=(Value a, Value b);
Value operator!(Value condition);
Value operator^(Value a, Value b);
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator<<(Value a, int bits);
Value operator>>(Value a, int bits);
Value shift_left_by(Value a, Value bits);
Value shift_right_by(Value a, Value bits);
Value unsigned_shift_right_by(Value a, Value bits);
Value quotient(Value a, Value b);
Value unsigned_quotient(Value a, Value b);
Value boolean(bool literal);
Value equal(Value a, Value b);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value select(Value condition, Value if_true, Value if_false);
Value fma(Value a, Value b, Value c);
Value abs(Value a);
Value sqrt(Value a);
Value floor(Value a);
Value saturate(Value a);
Value approx_log2(Value a);
Value approx_exp2(Value a);
Value pow(Value base, Value exponent);

Value to_float(Value a);
Value round_to_int(Value a);
Value truncate(Value a);
Value as_float(Value a);
Value as_int(Value a);
Value float_bits(Value a);
Value from_half(Value a);
Value to_half(Value a);
Value from_bfloat(Value a);
Value to_bfloat(Value a);
Value quantize(Value fraction, int full_scale);
Value round_code(Value number, int full_scale);
Value unorm(Value code, int full_scale);

struct Term {
  Value value;
  Scalar weight;
};

/// A weighted sum that the planner may merge with its neighbours, which changes how it rounds.
Value affine(const std::vector<Term>& terms, const std::optional<Scalar>& bias = {});

}  // namespace pf::ir
