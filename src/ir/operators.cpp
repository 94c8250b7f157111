// The arithmetic of Values: each function settles its operands' kinds and emits one instruction.
#include <initializer_list>

#include "base/fail.hpp"
#include "ir/value.hpp"

namespace pf::ir {
namespace {

Value emit(Op op, Kind kind, std::initializer_list<Value> operands, int imm = 0) {
  return Value::emit(op, kind, {operands.begin(), operands.size()}, imm);
}

Value integer(Value a) {
  ensure(a.kind() == Kind::i32, "an integer instruction got another kind");
  return a;
}

/// An instruction on two numbers of one kind, whose result has that kind too unless told.
Value mixed(Op op, Value a, Value b, std::optional<Kind> result = {}) {
  if (a.kind() == Kind::i32 && b.kind() == Kind::i32) return emit(op, result.value_or(Kind::i32), {a, b});
  return emit(op, result.value_or(Kind::f32), {to_float(a), to_float(b)});
}

Value on_integers(Op op, Value a, Value b) { return emit(op, Kind::i32, {integer(a), integer(b)}); }

Value bitwise(Op op, Value a, Value b) {
  ensure(a.kind() == b.kind() && a.kind() != Kind::f32, "a bitwise instruction got a float or mixed kinds");
  return emit(op, a.kind(), {a, b});
}

}  // namespace

Value pixel_x() { return emit(Op::x, Kind::i32, {}); }
Value pixel_y() { return emit(Op::y, Kind::i32, {}); }

Value load(Value channel, Value x, Value y) {
  ensure(channel.op() == Op::input, "only an input can be loaded");
  return emit(Op::load, channel.kind(), {integer(x), integer(y)}, static_cast<int>(channel.imm()));
}

Pixel load(const Pixel& channels, Value x, Value y) {
  Pixel loaded;
  for (const Value& channel : channels) loaded.push_back(load(channel, x, y));
  return loaded;
}

Value operator+(Value a, Value b) { return mixed(Op::add, a, b); }
Value operator-(Value a, Value b) { return mixed(Op::sub, a, b); }
Value operator*(Value a, Value b) { return mixed(Op::mul, a, b); }
Value operator/(Value a, Value b) { return emit(Op::div, Kind::f32, {to_float(a), to_float(b)}); }
Value operator<(Value a, Value b) { return mixed(Op::less, a, b, Kind::boolean); }
Value operator>(Value a, Value b) { return b < a; }
Value operator<=(Value a, Value b) { return mixed(Op::less_equal, a, b, Kind::boolean); }
Value operator>=(Value a, Value b) { return b <= a; }
Value operator!(Value condition) { return condition ^ boolean(true); }
Value operator^(Value a, Value b) { return bitwise(Op::bit_xor, a, b); }
Value operator&(Value a, Value b) { return bitwise(Op::bit_and, a, b); }
Value operator|(Value a, Value b) { return bitwise(Op::bit_or, a, b); }
Value operator<<(Value a, int bits) { return emit(Op::shift_left, Kind::i32, {integer(a)}, bits); }
Value operator>>(Value a, int bits) { return emit(Op::shift_right, Kind::i32, {integer(a)}, bits); }
Value shift_left_by(Value a, Value bits) { return on_integers(Op::shift_left_by, a, bits); }
Value shift_right_by(Value a, Value bits) { return on_integers(Op::shift_right_by, a, bits); }
Value unsigned_shift_right_by(Value a, Value bits) {
  return on_integers(Op::unsigned_shift_right_by, a, bits);
}
Value quotient(Value a, Value b) { return on_integers(Op::quotient, a, b); }
Value unsigned_quotient(Value a, Value b) { return on_integers(Op::unsigned_quotient, a, b); }
Value boolean(bool literal) { return emit(Op::constant, Kind::boolean, {}, literal ? -1 : 0); }
Value equal(Value a, Value b) { return mixed(Op::equal, a, b, Kind::boolean); }
Value min(Value a, Value b) { return mixed(Op::min, a, b); }
Value max(Value a, Value b) { return mixed(Op::max, a, b); }

Value select(Value condition, Value if_true, Value if_false) {
  ensure(condition.kind() == Kind::boolean, "select needs a boolean");
  if (if_true.kind() == if_false.kind())
    return emit(Op::select, if_true.kind(), {condition, if_true, if_false});
  return emit(Op::select, Kind::f32, {condition, to_float(if_true), to_float(if_false)});
}

Value fma(Value a, Value b, Value c) {
  return emit(Op::fma, Kind::f32, {to_float(a), to_float(b), to_float(c)});
}
Value abs(Value a) { return emit(Op::abs, Kind::f32, {to_float(a)}); }
Value sqrt(Value a) { return emit(Op::sqrt, Kind::f32, {to_float(a)}); }
Value floor(Value a) { return emit(Op::floor, Kind::f32, {to_float(a)}); }
Value saturate(Value a) { return emit(Op::saturate, Kind::f32, {to_float(a)}); }
Value approx_log2(Value a) { return emit(Op::approx_log2, Kind::f32, {to_float(a)}); }
Value approx_exp2(Value a) { return emit(Op::approx_exp2, Kind::f32, {to_float(a)}); }
Value pow(Value base, Value exponent) {
  return emit(Op::pow, Kind::f32, {to_float(base), to_float(exponent)});
}

Value to_float(Value a) { return a.kind() == Kind::f32 ? a : emit(Op::to_float, Kind::f32, {integer(a)}); }
Value round_to_int(Value a) { return a.kind() == Kind::i32 ? a : emit(Op::round_to_int, Kind::i32, {a}); }
Value truncate(Value a) { return a.kind() == Kind::i32 ? a : emit(Op::truncate, Kind::i32, {a}); }
Value as_float(Value a) { return emit(Op::as_float, Kind::f32, {integer(a)}); }
Value as_int(Value a) { return emit(Op::as_int, Kind::i32, {to_float(a)}); }
Value float_bits(Value a) { return emit(Op::float_bits, Kind::i32, {to_float(a)}); }
Value from_half(Value a) { return emit(Op::from_half, Kind::f32, {integer(a)}); }
Value to_half(Value a) { return emit(Op::to_half, Kind::i32, {to_float(a)}); }
Value from_bfloat(Value a) { return emit(Op::from_bfloat, Kind::f32, {integer(a)}); }
Value to_bfloat(Value a) { return emit(Op::to_bfloat, Kind::i32, {to_float(a)}); }

Value quantize(Value fraction, int full_scale) {
  return emit(Op::quantize, Kind::i32, {to_float(fraction)}, full_scale);
}

Value round_code(Value number, int full_scale) {
  return emit(Op::round_code, Kind::i32, {to_float(number)}, full_scale);
}

Value unorm(Value code, int full_scale) { return emit(Op::unorm, Kind::f32, {to_float(code)}, full_scale); }

Value affine(const std::vector<Term>& terms, const std::optional<Scalar>& bias) {
  Pixel operands;
  for (const auto& [value, weight] : terms) operands.insert(operands.end(), {to_float(value), Value(weight)});
  if (bias) operands.emplace_back(*bias);
  return Value::emit(Op::affine, Kind::f32, operands);
}

}  // namespace pf::ir
