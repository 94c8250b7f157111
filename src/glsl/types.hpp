// The types of pixel code. A value of any of them is a flat list of scalars.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pf::glsl {

/// A number converts by itself to any later kind of number.
enum class Base : std::uint8_t { none, boolean, i32, u32, f32, structure };

/// The scalars in one value.
inline constexpr int max_scalars = 16384;

struct Struct;

struct Type {
  Base base = Base::none;
  int rows = 1, columns = 1;  ///< A vector is one column, and a matrix lies column by column.
  int length = 0;             ///< Of an array.
  const Struct* structure = nullptr;
  bool is_list = false;  ///< A vector that is a param's list, and so passes for an array too.

  [[nodiscard]] int size() const;
  /// The base of one of its scalars.
  [[nodiscard]] Base base_at(int index) const;

  /// A scalar, a vector or a matrix.
  [[nodiscard]] bool is_basic() const { return length == 0 && base != Base::none && base != Base::structure; }
  [[nodiscard]] bool is_numeric() const { return is_basic() && base != Base::boolean; }
  [[nodiscard]] bool is_integer() const { return is_numeric() && base != Base::f32; }
  [[nodiscard]] bool is_matrix() const { return is_basic() && columns > 1; }
  [[nodiscard]] bool is_scalar_or_vector() const { return is_basic() && columns == 1; }
  [[nodiscard]] bool is_scalar() const { return is_scalar_or_vector() && rows == 1; }

  /// What an index gives, and how many of those there are: none, unless it is an array, a matrix or a vector.
  [[nodiscard]] Type element() const;
  [[nodiscard]] int elements() const;

  [[nodiscard]] Type with_base(Base other) const { return {other, rows, columns}; }

  friend bool operator==(const Type& a, const Type& b) {
    return a.base == b.base && a.rows == b.rows && a.columns == b.columns && a.length == b.length &&
           a.structure == b.structure;
  }
};

struct Struct {
  struct Field {
    std::string_view name;
    Type type;
    int offset = 0;
  };

  std::string_view name{};
  std::vector<Field> fields{};
  std::vector<Base> bases{};  ///< Of each scalar.
};

/// The type that a keyword such as `vec3` or `void` names.
std::optional<Type> builtin_type(std::string_view name);

/// Of a param's list.
Type list_type(int length);

std::string to_text(const Type& type);
/// "vec3, float".
std::string to_text(const std::vector<Type>& types);

}  // namespace pf::glsl
