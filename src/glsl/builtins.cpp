// The built-in functions that go component by component.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "glsl/datum.hpp"
#include "ir/elementary.hpp"

namespace pf::glsl {
namespace {

using Result = std::optional<Datum>;

/// Applies `function` to each component, once the arguments have a base in common of at least `least`. A
/// scalar may stand for a vector anywhere.
Result lift(const Data& arguments, Base least, Value (*function)(Base, const Pixel&),
            Base result = Base::none) {
  Type type{least};
  for (const Datum& argument : arguments) {
    const Type& given = argument.type;
    if (!given.is_scalar_or_vector() || given.is_numeric() != type.is_numeric()) return std::nullopt;
    if (given.rows > 1 && type.rows > 1 && given.rows != type.rows) return std::nullopt;
    type = {std::max(type.base, given.base), std::max(type.rows, given.rows)};
  }
  Datum lifted{type.with_base(result == Base::none ? type.base : result)};
  for (int i = 0; i < type.rows; ++i) {
    Pixel operands;
    for (const Datum& argument : arguments)
      operands.push_back(convert(argument[i], argument.type.base, type.base));
    lifted.values.push_back(function(type.base, operands));
  }
  return lifted;
}

template <Value (*function)(Value), Base result = Base::f32>
Result of_one(const Data& arguments) {
  return lift(arguments, Base::f32, [](Base, const Pixel& v) { return function(v[0]); }, result);
}

template <Value (*function)(Value, Value)>
Result of_two(const Data& arguments) {
  return lift(arguments, Base::f32, [](Base, const Pixel& v) { return function(v[0], v[1]); });
}

template <Value (*function)(Value, Value, Value)>
Result of_three(const Data& arguments) {
  return lift(arguments, Base::f32, [](Base, const Pixel& v) { return function(v[0], v[1], v[2]); });
}

/// These keep integers whole.
template <Value (*function)(Base, const Pixel&)>
Result of_numbers(const Data& arguments) {
  return lift(arguments, Base::i32, function);
}

template <char... op>
Result relation(const Data& arguments) {
  static constexpr std::array text{op...};
  const bool takes_bools = (text[0] == '=' || text[0] == '!') && arguments[0].type.base == Base::boolean;
  const auto holds = [](Base base, const Pixel& v) {
    return compare({text.data(), text.size()}, base, v[0], v[1]);
  };
  return lift(arguments, takes_bools ? Base::boolean : Base::i32, holds, Base::boolean);
}

Value radians(Value x) { return x * static_cast<float>(std::numbers::pi / 180); }
Value degrees(Value x) { return x * static_cast<float>(180 / std::numbers::pi); }
Value is_nan(Value x) { return !equal(x, x); }
Value is_infinite(Value x) { return equal(abs(x), INFINITY); }

Value least(Base base, const Pixel& v) {
  return base == Base::u32 ? choose(unsigned_less(v[0], v[1]), v[0], v[1]) : min(v[0], v[1]);
}
Value greatest(Base base, const Pixel& v) {
  return base == Base::u32 ? choose(unsigned_less(v[0], v[1]), v[1], v[0]) : max(v[0], v[1]);
}
Value bounded(Base base, const Pixel& v) {
  return base == Base::u32 ? least(base, {greatest(base, v), v[2]}) : clamp(v[0], v[1], v[2]);
}
Value magnitude(Base base, const Pixel& v) {
  return base == Base::f32 ? abs(v[0]) : base == Base::i32 ? max(v[0], negate(v[0])) : v[0];
}
Value signum(Base base, const Pixel& v) { return base == Base::u32 ? least(base, {v[0], 1}) : sign(v[0]); }

/// Booleans pick one side or the other.
Result mix(const Data& arguments) {
  const Datum& pick = arguments[2];
  if (pick.type.base != Base::boolean) return of_three<ir::mix>(arguments);
  const Base base = arguments[0].type.base == Base::boolean ? Base::boolean : Base::i32;
  Result first = lift({arguments[0], arguments[1]}, base, [](Base, const Pixel& v) { return v[0]; });
  const Result second = lift({arguments[0], arguments[1]}, base, [](Base, const Pixel& v) { return v[1]; });
  if (!first || (!pick.type.is_scalar() && pick.type != first->type.with_base(Base::boolean)))
    return std::nullopt;
  for (int i = 0; i < first->type.rows; ++i) first->values[i] = choose(pick[i], (*second)[i], (*first)[i]);
  return first;
}

Result bits_to_float(const Data& arguments) {
  if (!arguments[0].type.is_integer()) return std::nullopt;
  return lift(arguments, Base::i32, [](Base, const Pixel& v) { return as_float(v[0]); }, Base::f32);
}

/// A vector of as many floats as the arguments hold.
Result side_by_side(const Data& arguments) {
  Datum vector{{Base::f32}};
  for (const Datum& argument : arguments) {
    if (!argument.type.is_scalar_or_vector()) return std::nullopt;
    for (const Value value : argument.values)
      vector.values.push_back(convert(value, argument.type.base, Base::f32));
  }
  vector.type.rows = static_cast<int>(vector.values.size());
  return vector.type.rows <= 4 ? Result(vector) : std::nullopt;
}

Result negation(const Data& arguments) {
  return lift(arguments, Base::boolean, [](Base, const Pixel& v) { return !v[0]; });
}

template <bool needs_all>
Result reduction(const Data& arguments) {
  const auto& [type, values] = arguments[0];
  if (!type.is_basic() || type.base != Base::boolean) return std::nullopt;
  Value result = values[0];
  for (int i = 1; i < type.rows; ++i) result = needs_all ? result & values[i] : result | values[i];
  return Datum{{Base::boolean}, {result}};
}

// Between a float and the 16 bits that stand for it.
Value to_unorm(Value v) { return quantize(v, 0xFFFF); }
Value from_unorm(Value bits) { return bits / 65535.0F; }
Value to_snorm(Value v) { return round_to_int(clamp(v, -1.0F, 1.0F) * 32767.0F) & 0xFFFF; }
Value from_snorm(Value bits) { return max((bits << 16 >> 16) / 32767.0F, -1.0F); }

template <Value (*encode)(Value)>
Result pack(const Data& arguments) {
  if (!converts(arguments[0].type, {Base::f32, 2})) return std::nullopt;
  const Datum pair = convert(arguments[0], Base::f32);
  const Value low = encode(pair[0]);
  return Datum{{Base::u32}, {low | encode(pair[1]) << 16}};
}

template <Value (*decode)(Value)>
Result unpack(const Data& arguments) {
  if (!converts(arguments[0].type, {Base::u32})) return std::nullopt;
  const Value both = arguments[0][0];
  return Datum{{Base::f32, 2}, {decode(both & 0xFFFF), decode(unsigned_shift_right_by(both, 16))}};
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all = [] {
    std::vector<Builtin> list{
        {"abs", 1, 1, of_numbers<magnitude>},
        {"acos", 1, 30, of_one<ir::acos>},
        {"acosh", 1, 50, of_one<ir::acosh>},
        {"all", 1, 1, reduction<true>},
        {"any", 1, 1, reduction<false>},
        {"asin", 1, 30, of_one<ir::asin>},
        {"asinh", 1, 50, of_one<ir::asinh>},
        {"atan", 1, 30, of_one<ir::atan>},
        {"atan", 2, 40, of_two<ir::atan2>},
        {"atanh", 1, 40, of_one<ir::atanh>},
        {"ceil", 1, 2, of_one<ir::ceil>},
        {"clamp", 3, 2, of_numbers<bounded>},
        {"cos", 1, 20, of_one<ir::cos>},
        {"cosh", 1, 30, of_one<ir::cosh>},
        {"degrees", 1, 1, of_one<degrees>},
        {"equal", 2, 1, relation<'=', '='>},
        {"exp", 1, 20, of_one<ir::exp>},
        {"exp2", 1, 20, of_one<ir::exp2>},
        {"floatBitsToInt", 1, 1, of_one<ir::float_bits, Base::i32>},
        {"floatBitsToUint", 1, 1, of_one<ir::float_bits, Base::u32>},
        {"floor", 1, 1, of_one<ir::floor>},
        {"fma", 3, 1, of_three<ir::fma>},
        {"fract", 1, 2, of_one<ir::fract>},
        {"greaterThan", 2, 1, relation<'>'>},
        {"greaterThanEqual", 2, 1, relation<'>', '='>},
        {"intBitsToFloat", 1, 1, bits_to_float},
        {"inversesqrt", 1, 10, of_one<ir::inverse_sqrt>},
        {"isinf", 1, 2, of_one<is_infinite, Base::boolean>},
        {"isnan", 1, 2, of_one<is_nan, Base::boolean>},
        {"lessThan", 2, 1, relation<'<'>},
        {"lessThanEqual", 2, 1, relation<'<', '='>},
        {"log", 1, 25, of_one<ir::log>},
        {"log2", 1, 25, of_one<ir::log2>},
        {"max", 2, 1, of_numbers<greatest>},
        {"min", 2, 1, of_numbers<least>},
        {"mix", 3, 2, mix},
        {"mod", 2, 8, of_two<ir::mod>},
        {"modf", 2, 4,
         [](const Data& arguments) { return of_one<ir::trunc>({arguments[0]}); }},  // Its out argument.
        {"not", 1, 1, negation},
        {"notEqual", 2, 2, relation<'!', '='>},
        {"packHalf2x16", 1, 2, pack<ir::to_half>},
        {"packSnorm2x16", 1, 10, pack<to_snorm>},
        {"packUnorm2x16", 1, 4, pack<to_unorm>},
        {"pow", 2, 45, of_two<ir::power>},
        {"radians", 1, 1, of_one<radians>},
        {"round", 1, 4, of_one<ir::round_even>},
        {"roundEven", 1, 4, of_one<ir::round_even>},
        {"sign", 1, 4, of_numbers<signum>},
        {"sin", 1, 20, of_one<ir::sin>},
        {"sinh", 1, 35, of_one<ir::sinh>},
        {"smoothstep", 3, 10, of_three<ir::smoothstep>},
        {"sqrt", 1, 5, of_one<ir::sqrt>},
        {"step", 2, 2, of_two<ir::step>},
        {"tan", 1, 30, of_one<ir::tan>},
        {"tanh", 1, 35, of_one<ir::tanh>},
        {"trunc", 1, 3, of_one<ir::trunc>},
        {"uintBitsToFloat", 1, 1, bits_to_float},
        {"unpackHalf2x16", 1, 4, unpack<ir::from_half>},
        {"unpackSnorm2x16", 1, 20, unpack<from_snorm>},
        {"unpackUnorm2x16", 1, 16, unpack<from_unorm>},
        {"vec", 2, 0, side_by_side},
        {"vec", 3, 0, side_by_side},
        {"vec", 4, 0, side_by_side},
    };
    for (const Builtin& builtin : geometric_builtins()) list.push_back(builtin);
    return list;
  }();
  return all;
}

}  // namespace pf::glsl
