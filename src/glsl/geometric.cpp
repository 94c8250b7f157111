// The built-in functions of whole vectors and matrices.
#include "base/arithmetic.hpp"
#include "glsl/datum.hpp"
#include "ir/elementary.hpp"

namespace pf::glsl {
namespace {

using Result = std::optional<Datum>;
using Vectors = std::vector<Pixel>;

/// For a function of float vectors of one size, which gives another or a scalar.
template <Pixel (*function)(const Vectors&)>
Result of_vectors(const Data& arguments) {
  Vectors vectors;
  for (const Datum& argument : arguments) {
    if (!converts(argument.type, {Base::f32, arguments[0].type.rows})) return std::nullopt;
    vectors.push_back(convert(argument, Base::f32).values);
  }
  const Pixel result = function(vectors);
  return Datum{{Base::f32, count(result)}, result};
}

Pixel scaled(Pixel v, Value factor) {
  for (Value& component : v) component = component * factor;
  return v;
}

/// v + factor * direction
Pixel moved(Pixel v, Value factor, const Pixel& direction) {
  for (int i = 0; i < count(v); ++i) v[i] = fma(factor, direction[i], v[i]);
  return v;
}

/// a * b - c * d
Value difference_of_products(Value a, Value b, Value c, Value d) { return fma(a, b, negate(c * d)); }

Pixel dot_product(const Vectors& v) { return {dot(v[0], v[1])}; }
Pixel length(const Vectors& v) { return {v[0].size() == 1 ? abs(v[0][0]) : sqrt(dot(v[0], v[0]))}; }
Pixel normalize(const Vectors& v) { return scaled(v[0], inverse_sqrt(dot(v[0], v[0]))); }
Pixel reflect(const Vectors& v) { return moved(v[0], dot(v[1], v[0]) * -2.0F, v[1]); }
Pixel face_forward(const Vectors& v) { return scaled(v[0], choose(dot(v[2], v[1]) < 0.0F, 1.0F, -1.0F)); }

Pixel distance(const Vectors& v) {
  Pixel between = v[0];
  for (int i = 0; i < count(between); ++i) between[i] = between[i] - v[1][i];
  return length({between});
}

Pixel cross_product(const Vectors& v) {
  const auto part = [&](int i, int j) { return difference_of_products(v[0][i], v[1][j], v[0][j], v[1][i]); };
  return {part(1, 2), part(2, 0), part(0, 1)};
}

Result cross(const Data& arguments) {
  return arguments[0].type.rows == 3 ? of_vectors<cross_product>(arguments) : std::nullopt;
}

Pixel refracted(const Vectors& v) {
  const Value eta = v[2][0];
  const Value cosine = dot(v[1], v[0]);
  const Value k = fma(eta * eta, fma(cosine, cosine, -1.0F), 1.0F);
  Pixel result = moved(scaled(v[0], eta), negate(fma(eta, cosine, sqrt(k))), v[1]);
  for (Value& component : result) component = choose(k < 0.0F, 0.0F, component);
  return result;
}

Result refract(const Data& arguments) {
  const Datum& eta = arguments[2];
  if (!eta.type.is_scalar()) return std::nullopt;
  const int rows = arguments[0].type.rows;
  return of_vectors<refracted>({arguments[0], arguments[1], {{eta.type.base, rows}, Pixel(rows, eta[0])}});
}

Datum matrix_of(int columns, int rows, const auto& entry) {
  Datum matrix{{Base::f32, rows, columns}};
  for (int i = 0; i < rows * columns; ++i) matrix.values.push_back(entry(i / rows, i % rows));
  return matrix;
}

Result component_product(const Data& m) {
  const Type& type = m[0].type;
  if (!type.is_matrix() || type != m[1].type) return std::nullopt;
  return matrix_of(type.columns, type.rows,
                   [&](int c, int r) { return m[0][c * type.rows + r] * m[1][c * type.rows + r]; });
}

Result outer_product(const Data& v) {
  for (const Datum& vector : v) {
    if (vector.type.rows == 1 || !converts(vector.type, {Base::f32, vector.type.rows})) return std::nullopt;
  }
  const Datum column = convert(v[0], Base::f32);
  const Datum row = convert(v[1], Base::f32);
  return matrix_of(row.type.rows, column.type.rows, [&](int c, int r) { return column[r] * row[c]; });
}

Result transpose(const Data& m) {
  const Type& type = m[0].type;
  if (!type.is_matrix()) return std::nullopt;
  return matrix_of(type.rows, type.columns, [&](int c, int r) { return m[0][r * type.rows + c]; });
}

Value cofactor(const Pixel& m, int n, int column, int row);

/// Along the first column.
Value determinant_of(const Pixel& m, int n) {
  if (n == 1) return m[0];
  Pixel cofactors;
  for (int row = 0; row < n; ++row) cofactors.push_back(cofactor(m, n, 0, row));
  return dot(cofactors, m);
}

Value cofactor(const Pixel& m, int n, int column, int row) {
  Pixel rest;
  for (int i = 0; i < n * n; ++i) {
    if (i / n != column && i % n != row) rest.push_back(m[i]);
  }
  const Value minor = determinant_of(rest, n - 1);
  return (column + row) % 2 == 0 ? minor : negate(minor);
}

bool is_square(const Type& type) { return type.is_matrix() && type.rows == type.columns; }

Result determinant(const Data& m) {
  if (!is_square(m[0].type)) return std::nullopt;
  return Datum{{Base::f32}, {determinant_of(m[0].values, m[0].type.rows)}};
}

Result inverse(const Data& m) {
  if (!is_square(m[0].type)) return std::nullopt;
  const int n = m[0].type.rows;
  const Value scale = 1.0F / determinant_of(m[0].values, n);
  return matrix_of(n, n, [&](int c, int r) { return cofactor(m[0].values, n, r, c) * scale; });
}

}  // namespace

std::vector<Builtin> geometric_builtins() {
  return {{"cross", 2, 3, cross},
          {"determinant", 1, 5, determinant},
          {"distance", 2, 4, of_vectors<distance>},
          {"dot", 2, 1, of_vectors<dot_product>},
          {"faceforward", 3, 3, of_vectors<face_forward>},
          {"inverse", 1, 20, inverse},
          {"length", 1, 3, of_vectors<length>},
          {"matrixCompMult", 2, 1, component_product},
          {"normalize", 1, 5, of_vectors<normalize>},
          {"outerProduct", 2, 4, outer_product},
          {"reflect", 2, 2, of_vectors<reflect>},
          {"refract", 3, 7, refract},
          {"transpose", 1, 1, transpose}};
}

}  // namespace pf::glsl
