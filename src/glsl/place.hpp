// Variables, and the parts of them that fields, swizzles and indices pick out.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "glsl/control.hpp"
#include "glsl/syntax.hpp"

namespace pf::glsl {

struct Symbol {
  Type type{};
  std::vector<Slot> slots{};  ///< None before its declaration has run.
  bool is_const = false;
  int depth = 0;  ///< How many Effects were being recorded around its declaration.
};

struct Place {
  Type type{};
  const Expression* root = nullptr;  ///< The variable, or null for a part of `temporary`.
  Pixel temporary{};
  /// Indices among the root's scalars: those of each alternative in turn.
  std::vector<int> scalars{};
  std::optional<Value> alternative{};  ///< Which one it is, after an index that is not constant.
};

/// All of a variable, or of a value that is in none.
Place whole(const Expression& variable, const Type& type);
Place whole(Datum value);

/// A field, or a swizzle.
Place field_of(Place place, std::string_view name, const Location& where);

/// The index is clamped.
Place element_of(Place place, const Datum& index, const Location& where);

Datum read(const Place& place, const std::vector<Symbol>& symbols);
void write(const Place& place, const Pixel& values, Symbol& symbol);

}  // namespace pf::glsl
