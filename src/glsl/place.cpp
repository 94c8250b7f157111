// Narrows places, and reads and writes them.
#include "glsl/place.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"

namespace pf::glsl {
namespace {

std::vector<int> run_of(int first, int size) {
  std::vector<int> indices(size);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// Keeps these scalars of each alternative.
Place narrow(Place place, const Type& type, const std::vector<int>& kept) {
  std::vector<int> scalars;
  for (int start = 0; start < count(place.scalars); start += place.type.size()) {
    for (const int index : kept) scalars.push_back(place.scalars[start + index]);
  }
  place.scalars = std::move(scalars);
  place.type = type;
  return place;
}

/// Nothing unless the letters are all of one set.
std::vector<int> swizzle_indices(std::string_view letters) {
  for (const std::string_view set : {"xyzw", "rgba", "stpq"}) {
    if (letters.size() > 4 || letters.find_first_not_of(set) != std::string_view::npos) continue;
    std::vector<int> indices;
    for (const char letter : letters) indices.push_back(static_cast<int>(set.find(letter)));
    return indices;
  }
  return {};
}

}  // namespace

Place whole(const Expression& variable, const Type& type) {
  return {type, &variable, {}, run_of(0, type.size())};
}

Place whole(Datum value) {
  return {value.type, nullptr, std::move(value.values), run_of(0, value.type.size())};
}

Place field_of(Place place, std::string_view name, const Location& where) {
  const Type type = place.type;
  if (type.structure != nullptr && type.length == 0) {
    std::vector<std::string_view> names;
    for (const Struct::Field& field : type.structure->fields) {
      if (field.name == name)
        return narrow(std::move(place), field.type, run_of(field.offset, field.type.size()));
      names.push_back(field.name);
    }
    where.fail("{} has no field '{}'{}", to_text(type), name, suggestion(name, names));
  }
  const std::vector<int> indices = swizzle_indices(name);
  if (!type.is_scalar_or_vector() || indices.empty() || std::ranges::max(indices) >= type.rows)
    where.fail("{} has no .{}", to_text(type), name);
  return narrow(std::move(place), {type.base, count(indices)}, indices);
}

Place element_of(Place place, const Datum& index, const Location& where) {
  const int elements = place.type.elements();
  const Type element = place.type.element();
  if (elements == 0) where.fail("{} cannot be indexed", to_text(place.type));
  if (!index.type.is_scalar() || !index.type.is_integer())
    where.fail("an index is an int or a uint, not {}", to_text(index.type));
  const Value last = elements - 1;
  const Value clamped = index.type.base == Base::u32 ? choose(less(Base::u32, index[0], last), index[0], last)
                                                     : min(max(index[0], 0), last);
  if (is_constant(clamped))
    return narrow(std::move(place), element,
                  run_of(static_cast<int>(clamped.imm()) * element.size(), element.size()));
  // Elements lie in turn, so each becomes an alternative where it is.
  place.alternative = place.alternative ? *place.alternative * elements + clamped : clamped;
  place.type = element;
  return place;
}

Datum read(const Place& place, const std::vector<Symbol>& symbols) {
  Datum datum{place.type};
  const int size = place.type.size();
  for (int i = 0; i < size; ++i) {
    Pixel choices;
    for (int k = i; k < count(place.scalars); k += size) {
      const int scalar = place.scalars[k];
      choices.push_back(place.root != nullptr ? symbols[place.root->variable].slots[scalar].value
                                              : place.temporary[scalar]);
    }
    const bool all_alike = std::ranges::count(choices, choices[0].id(), &Value::id) == count(choices);
    datum.values.push_back(all_alike ? choices[0] : pick(*place.alternative, choices));
  }
  return datum;
}

void write(const Place& place, const Pixel& values, Symbol& symbol) {
  for (int k = 0; k < count(place.scalars); ++k) {
    Value& old = symbol.slots[place.scalars[k]].value;
    const Value value = values[k % count(values)];
    old = place.alternative ? choose(equal(*place.alternative, k / count(values)), value, old) : value;
  }
}

}  // namespace pf::glsl
