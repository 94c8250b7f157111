// The operators, on scalars, vectors and matrices.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/arithmetic.hpp"
#include "glsl/datum.hpp"
#include "glsl/lexer.hpp"
#include "ir/elementary.hpp"

namespace pf::glsl {
namespace {

bool is_shift(std::string_view op) { return op == "<<" || op == ">>"; }
bool needs_integers(std::string_view op) { return is_shift(op) || op.find_first_of("%&|^") == 0; }

/// A power of two has an exact reciprocal, and a product is ten times as fast.
Value divide(Value a, Value b) {
  const float divisor = is_constant(b) ? std::bit_cast<float>(b.imm()) : 0;
  int exponent = 0;
  const bool is_exact = std::abs(std::frexp(divisor, &exponent)) == 0.5F && std::isnormal(1 / divisor);
  return is_exact ? a * (1 / divisor) : a / b;
}

Value shift(std::string_view op, Base base, Value a, Value bits) {
  if (op == ">>" && base == Base::u32) return unsigned_shift_right_by(a, bits);
  if (!is_constant(bits)) return op == "<<" ? shift_left_by(a, bits) : shift_right_by(a, bits);
  const auto fixed = static_cast<int>(bits.imm() % 32);
  return op == "<<" ? a << fixed : a >> fixed;
}

Value arithmetic(std::string_view op, Base base, Value a, Value b) {
  const auto whole = [&] { return base == Base::u32 ? unsigned_quotient(a, b) : quotient(a, b); };
  switch (op.front()) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return base == Base::f32 ? divide(a, b) : whole();
    case '%': return a - whole() * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    default: return shift(op, base, a, b);
  }
}

/// The type of arithmetic that goes component by component.
std::optional<Type> common_type(const Type& a, const Type& b) {
  if (!a.is_numeric() || !b.is_numeric()) return std::nullopt;
  const Base base = std::max(a.base, b.base);
  if (!a.is_scalar() && !b.is_scalar() && a.with_base(base) != b.with_base(base)) return std::nullopt;
  return (a.is_scalar() ? b : a).with_base(base);
}

bool is_matrix_product(const Type& a, const Type& b) {
  return a.is_numeric() && b.is_numeric() && !a.is_scalar() && !b.is_scalar() &&
         (a.is_matrix() || b.is_matrix());
}

/// A vector is a row on the left, and a column on the right.
std::optional<Datum> matrix_product(const Datum& a, const Datum& b) {
  const int rows = a.type.is_matrix() ? a.type.rows : 1;
  const int inner = a.type.size() / rows;
  if (inner != b.type.rows) return std::nullopt;
  Datum product{rows == 1 ? Type{Base::f32, b.type.columns} : Type{Base::f32, rows, b.type.columns}};
  for (int start = 0; start < b.type.size(); start += inner) {
    for (int row = 0; row < rows; ++row) {
      Pixel across;
      for (int k = 0; k < inner; ++k) across.push_back(a[k * rows + row]);
      product.values.push_back(dot(across, std::span(b.values).subspan(start, inner)));
    }
  }
  return product;
}

std::optional<Datum> comparison(std::string_view op, Datum a, Datum b, const Location& where) {
  if (converts(a.type, b.type)) a = coerce(a, b.type, where);
  if (converts(b.type, a.type)) b = coerce(b, a.type, where);
  if (a.type != b.type || a.type.base == Base::none) return std::nullopt;
  if (op != "==" && op != "!=") {
    if (!a.type.is_scalar() || !a.type.is_numeric()) return std::nullopt;
    return Datum{{Base::boolean}, {compare(op, a.type.base, a[0], b[0])}};
  }
  Value same = compare("==", a.type.base_at(0), a[0], b[0]);
  for (int i = 1; i < a.type.size(); ++i) same = same & compare("==", a.type.base_at(i), a[i], b[i]);
  return Datum{{Base::boolean}, {op == "==" ? same : !same}};
}

bool is_comparison(std::string_view op) {
  return precedence(op) == precedence("==") || precedence(op) == precedence("<");
}

std::optional<Datum> try_binary(std::string_view op, const Datum& a, const Datum& b, const Location& where) {
  if (is_comparison(op)) return comparison(op, a, b, where);
  if (op == "^^") return a.type == Type{Base::boolean} ? comparison("!=", a, b, where) : std::nullopt;
  if (op == "*" && is_matrix_product(a.type, b.type))
    return matrix_product(convert(a, Base::f32), convert(b, Base::f32));
  const std::optional<Type> type = common_type(a.type, b.type);
  if (!type || (needs_integers(op) && !type->is_integer())) return std::nullopt;
  Datum result{type->with_base(is_shift(op) ? a.type.base : type->base)};
  const Datum left = convert(a, result.type.base);
  const Datum right = convert(b, result.type.base);
  for (int i = 0; i < type->size(); ++i)
    result.values.push_back(arithmetic(op, result.type.base, left[i], right[i]));
  return result;
}

std::string_view hint_for(std::string_view op, const Type& a, const Type& b) {
  if (!a.is_numeric() || !b.is_numeric()) return "";
  if (op == "%" && std::max(a.base, b.base) == Base::f32) return "; mod(a, b) is for floats";
  return is_comparison(op) && (a.rows > 1 || b.rows > 1) ? "; lessThan, equal and step compare components"
                                                         : "";
}

}  // namespace

Value negate(Value a) { return a.kind() == ir::Kind::f32 ? a * -1.0F : 0 - a; }

Value less(Base base, Value a, Value b) { return base == Base::u32 ? unsigned_less(a, b) : a < b; }

Value compare(std::string_view op, Base base, Value a, Value b) {
  if (op == "==") return base == Base::boolean ? !(a ^ b) : equal(a, b);
  if (op == "!=") return base == Base::boolean ? a ^ b : !equal(a, b);
  if (op.front() == '>') std::swap(a, b);
  if (op.size() == 1) return less(base, a, b);
  return base == Base::u32 ? !unsigned_less(b, a) : a <= b;
}

Value dot(std::span<const Value> a, std::span<const Value> b) {
  Value sum = a[0] * b[0];
  for (int i = 1; i < count(a); ++i) sum = fma(a[i], b[i], sum);
  return sum;
}

Datum unary(std::string_view op, const Datum& a, const Location& where) {
  const bool suits = op == "!"   ? a.type == Type{Base::boolean}
                     : op == "~" ? a.type.is_integer()
                                 : a.type.is_numeric();
  if (!suits) where.fail("{} does not take {}", op, to_text(a.type));
  Datum result = a;
  for (Value& value : result.values)
    value = op == "!" ? !value : op == "~" ? value ^ -1 : op == "-" ? negate(value) : value;
  return result;
}

Datum binary(std::string_view op, const Datum& a, const Datum& b, const Location& where) {
  if (std::optional<Datum> result = try_binary(op, a, b, where)) return std::move(*result);
  where.fail("{} does not take {} and {}{}", op, to_text(a.type), to_text(b.type),
             hint_for(op, a.type, b.type));
}

Datum multiply_add(const Datum& a, const Datum& b, const Location& times, std::string_view op, const Datum& c,
                   bool product_first, const Location& where) {
  const std::optional<Type> product =
      is_matrix_product(a.type, b.type) ? std::nullopt : common_type(a.type, b.type);
  const std::optional<Type> sum =
      product && product->base == Base::f32 ? common_type(*product, c.type) : std::nullopt;
  if (!sum) {
    const Datum term = binary("*", a, b, times);
    return product_first ? binary(op, term, c, where) : binary(op, c, term, where);
  }
  Data terms{convert(a, Base::f32), convert(b, Base::f32), convert(c, Base::f32)};
  if (op == "-") {
    // The sign goes where it costs least: on a constant, or else on a scalar.
    const bool on_second = is_constant(b[0]) || (!is_constant(a[0]) && b.type.is_scalar());
    Datum& negative = terms[product_first ? 2 : on_second ? 1 : 0];
    negative = unary("-", negative, where);
  }
  Datum result{*sum};
  for (int i = 0; i < sum->size(); ++i) result.values.push_back(fma(terms[0][i], terms[1][i], terms[2][i]));
  return result;
}

}  // namespace pf::glsl
