// Conversions between types, implicit and by constructor.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "glsl/datum.hpp"
#include "ir/elementary.hpp"

namespace pf::glsl {
namespace {

Datum filled(const Type& type, Value boolean, Value integer, Value real) {
  Datum datum{type};
  for (int i = 0; i < type.size(); ++i) {
    const Base base = type.base_at(i);
    datum.values.push_back(base == Base::f32 ? real : base == Base::boolean ? boolean : integer);
  }
  return datum;
}

/// An array or a struct, which takes one argument for each of its parts.
Datum assemble(const Type& type, const Data& parts, const Location& where) {
  const int wanted = type.length > 0 ? type.length : count(type.structure->fields);
  if (count(parts) != wanted) where.fail("{} takes {} values, not {}", to_text(type), wanted, parts.size());
  Datum whole{type};
  for (int i = 0; i < wanted; ++i) {
    const Datum part =
        coerce(parts[i], type.length > 0 ? type.element() : type.structure->fields[i].type, where);
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
  }
  return whole;
}

/// A scalar fills the diagonal. A matrix fills its own corner of the identity.
Datum matrix_from(const Type& type, const Datum& from) {
  Datum matrix{type};
  for (int column = 0; column < type.columns; ++column) {
    for (int row = 0; row < type.rows; ++row) {
      const bool is_given = from.type.is_matrix() && column < from.type.columns && row < from.type.rows;
      const Value diagonal = from.type.is_matrix() ? 1.0F : from[0];
      matrix.values.push_back(is_given        ? from[column * from.type.rows + row]
                              : row == column ? diagonal
                                              : 0.0F);
    }
  }
  return matrix;
}

}  // namespace

Value choose(Value condition, Value if_true, Value if_false) {
  if (is_constant(condition)) return condition.imm() != 0 ? if_true : if_false;
  if (if_true.id() == if_false.id()) return if_true;
  if (if_true.kind() == ir::Kind::boolean) {
    if (is_constant(if_true)) return if_true.imm() != 0 ? condition | if_false : (!condition) & if_false;
    if (is_constant(if_false)) return if_false.imm() != 0 ? (!condition) | if_true : condition & if_true;
  }
  return select(condition, if_true, if_false);
}

Datum zero(const Type& type) { return filled(type, ir::boolean(false), 0, 0.0F); }

Datum unknown(const Type& type) {
  const Value x = ir::pixel_x();
  return filled(type, x < ir::pixel_y(), x, as_float(x));
}

Value convert(Value value, Base from, Base to) {
  if (from == to) return value;
  if (from == Base::boolean) return to == Base::f32 ? choose(value, 1.0F, 0.0F) : choose(value, 1, 0);
  if (to == Base::boolean) return !equal(value, 0);
  if (to == Base::f32) return from == Base::u32 ? unsigned_to_float(value) : to_float(value);
  if (from == Base::f32) return to == Base::u32 ? float_to_unsigned(value) : truncate(value);
  return value;
}

Datum convert(Datum datum, Base base) {
  for (Value& value : datum.values) value = convert(value, datum.type.base, base);
  datum.type = datum.type.with_base(base);
  return datum;
}

bool converts(const Type& from, const Type& to) {
  if (from == to || (from.is_list && to == Type{.base = Base::f32, .length = from.rows})) return true;
  return from.is_numeric() && to.is_numeric() && from.base < to.base && from.with_base(to.base) == to;
}

Datum coerce(Datum datum, const Type& type, const Location& where) {
  const Type& from = datum.type;
  if (!converts(from, type)) {
    const bool constructs =
        from.is_basic() && type.is_basic() && (from.is_scalar() || from.size() >= type.size());
    where.fail("expected {}, not {}{}", to_text(type), to_text(from),
               constructs ? fmt::format("; {}(...) converts it", to_text(type)) : "");
  }
  return {type, from.base == type.base ? std::move(datum.values) : convert(datum, type.base).values};
}

Datum construct(const Type& type, const Data& arguments, const Location& where) {
  if (type.base == Base::none) where.fail("there is no value of type void");
  if (!type.is_basic()) return assemble(type, arguments, where);
  Datum result{type};
  for (const auto& [from, values] : arguments) {
    if (from.base == Base::none || from.base == Base::structure)
      where.fail("{} cannot be made from {}", to_text(type), to_text(from));
    if (count(result.values) >= type.size()) where.fail("too many arguments for {}", to_text(type));
    for (const Value value : values) result.values.push_back(convert(value, from.base, type.base));
  }
  const bool from_scalar = arguments.size() == 1 && arguments[0].type.is_scalar();
  if (type.is_matrix() && (from_scalar || (arguments.size() == 1 && arguments[0].type.is_matrix())))
    return matrix_from(type, {arguments[0].type, result.values});
  if (!from_scalar && count(result.values) < type.size())
    where.fail("{} takes {} numbers, but gets {}", to_text(type), type.size(), result.values.size());
  result.values.resize(type.size(), result[0]);
  return result;
}

}  // namespace pf::glsl
