// The sizes, parts and names of types.
#include "glsl/types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "base/arithmetic.hpp"

namespace pf::glsl {

int Type::size() const {
  if (base == Base::none) return 0;
  return std::max(length, 1) * (structure != nullptr ? count(structure->bases) : rows * columns);
}

Base Type::base_at(int index) const {
  return structure != nullptr ? structure->bases[index % count(structure->bases)] : base;
}

Type Type::element() const {
  if (length > 0) return {base, rows, columns, 0, structure};
  return {base, columns > 1 ? rows : 1};
}

int Type::elements() const {
  if (length > 0) return length;
  return columns > 1 ? columns : rows > 1 ? rows : 0;
}

std::optional<Type> builtin_type(std::string_view name) {
  static const auto types = [] {
    std::map<std::string, Type, std::less<>> all{{"void", {}}};
    for (int rows = 1; rows <= 4; ++rows) {
      for (const Base base : {Base::boolean, Base::i32, Base::u32, Base::f32})
        all[to_text(Type{base, rows})] = {base, rows};
      for (int columns = 2; columns <= 4 && rows > 1; ++columns) {
        const Type matrix{Base::f32, rows, columns};
        all[to_text(matrix)] = all[fmt::format("mat{}x{}", columns, rows)] = matrix;
      }
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Type list_type(int length) {
  if (length >= 2 && length <= 4) return {.base = Base::f32, .rows = length, .is_list = true};
  return {.base = Base::f32, .length = length};
}

std::string to_text(const Type& type) {
  constexpr std::array scalars{"void", "bool", "int", "uint", "float"};
  constexpr std::array prefixes{"", "b", "i", "u", ""};
  if (type.length > 0) return fmt::format("{}[{}]", to_text(type.element()), type.length);
  if (type.structure != nullptr) return std::string(type.structure->name);
  if (type.columns > 1) {
    return type.columns == type.rows ? fmt::format("mat{}", type.rows)
                                     : fmt::format("mat{}x{}", type.columns, type.rows);
  }
  const auto base = static_cast<std::size_t>(type.base);
  return type.rows > 1 ? fmt::format("{}vec{}", prefixes.at(base), type.rows) : scalars.at(base);
}

std::string to_text(const std::vector<Type>& types) {
  std::string text;
  for (const Type& type : types) text += (text.empty() ? "" : ", ") + to_text(type);
  return text;
}

}  // namespace pf::glsl
