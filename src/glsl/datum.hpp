// Typed values in a trace, and the arithmetic on them that needs no variable.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/location.hpp"
#include "glsl/types.hpp"
#include "ir/value.hpp"

namespace pf::glsl {

using ir::Pixel;
using ir::Value;

struct Datum {
  Type type{};
  Pixel values{};

  /// A scalar stands for every component.
  [[nodiscard]] Value operator[](int index) const { return values[values.size() == 1 ? 0 : index]; }
};

using Data = std::vector<Datum>;

inline bool is_constant(Value value) { return value.op() == ir::Op::constant; }
/// `select`, but with no instruction where the outcome is plain.
Value choose(Value condition, Value if_true, Value if_false);

// conversions.cpp
Datum zero(const Type& type);
/// Values that no arithmetic folds, for checking code that may never run.
Datum unknown(const Type& type);
Value convert(Value value, Base from, Base to);
/// Of a scalar, a vector or a matrix.
Datum convert(Datum datum, Base base);
/// Whether the one becomes the other by itself.
bool converts(const Type& from, const Type& to);
/// Converts, or throws.
Datum coerce(Datum datum, const Type& type, const Location& where);
Datum construct(const Type& type, const Data& arguments, const Location& where);

// operators.cpp
Datum unary(std::string_view op, const Datum& a, const Location& where);
Datum binary(std::string_view op, const Datum& a, const Datum& b, const Location& where);
/// `c op a * b` for + or -, or with the product first. Floats take one fma for each component.
Datum multiply_add(const Datum& a, const Datum& b, const Location& times, std::string_view op, const Datum& c,
                   bool product_first, const Location& where);
Value negate(Value a);
Value less(Base base, Value a, Value b);
/// For < > <= >= == and !=.
Value compare(std::string_view op, Base base, Value a, Value b);
Value dot(std::span<const Value> a, std::span<const Value> b);

// builtins.cpp and geometric.cpp
struct Builtin {
  std::string_view name;
  int arity;
  int cost;  ///< About how many instructions it takes for each scalar of its widest argument.
  /// Nothing if the types do not suit.
  std::optional<Datum> (*apply)(const Data& arguments);
};

/// A name may come with several arities.
const std::vector<Builtin>& builtins();
std::vector<Builtin> geometric_builtins();

}  // namespace pf::glsl
