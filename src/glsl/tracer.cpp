// The tracer's two walks, its variables and types, and its accounts.
#include "glsl/tracer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"

namespace pf::glsl {
namespace {

constexpr std::int64_t max_cost = 200'000;
/// Nodes visited and scalars copied, which bounds the time that a walk takes.
constexpr std::int64_t max_steps = 2'000'000;
/// Through calls too. It bounds the stack.
constexpr int max_depth = 600;
/// Scalars that take about as long to copy as a node takes to visit.
constexpr int scalars_a_step = 8;

[[noreturn]] void refuse_size(const Location& where) {
  where.fail("this code is too large: with its calls inlined, the limit is about {} instructions",
             with_commas(max_cost));
}

}  // namespace

void Effects::add_write(VariableId variable, Span span) {
  Span& known = writes.try_emplace(variable, span).first->second;
  known = {std::min(known.first, span.first), std::max(known.last, span.last)};
}

void Effects::add(const Effects& inner) {
  for (const auto& [variable, span] : inner.writes) add_write(variable, span);
  reads.insert(inner.reads.begin(), inner.reads.end());
  std::ranges::transform(jumps, inner.jumps, jumps.begin(), std::plus());
  cost += inner.cost;
  loops |= inner.loops;
}

Tracer::Visit::Visit(Tracer& tracer, const Location& where) : tracer_(tracer) {
  if (++tracer.steps_ > max_steps) refuse_size(where);
  if (++tracer.depth_ > max_depth)
    where.fail("with its calls inlined, pixel code nests at most {} deep", max_depth);
}

Tracer::Tracer(const Unit& unit, const std::vector<Type>& externals)
    : unit_(unit), externals_(externals), symbols_(unit.variables), structs_(unit.structs) {}

void Tracer::check() {
  ir::HostProgram scratch;
  ir::trace(scratch, {}, [&](const Pixel&) {
    recording_.emplace_back();
    for (int i = 0; i < count(externals_); ++i)
      declare(unit_.external_variables[i], unknown(externals_[i]), unit_.externals[i].name != own_pixel);
    symbols_[unit_.main.result.variable].depth = count(recording_);
    Effects effects = record([&] {
      run_body(unit_.main);
      check_all_functions();
    });
    std::erase_if(effects.writes,
                  [&](const auto& write) { return write.first != unit_.main.result.variable; });
    effects_[&unit_.main] = std::move(effects);
    return Pixel();
  });
}

Pixel Tracer::trace(Environment& environment) {
  environment_ = &environment;
  steps_ = spent_ = 0;
  symbols_.assign(unit_.variables, {});
  for (int i = 0; i < count(externals_); ++i) {
    if (unit_.externals[i].is_value)
      declare(unit_.external_variables[i], {externals_[i], environment.value(i)});
  }
  const VariableId result = unit_.main.result.variable;
  declare(result, zero(pixel_type_));
  run_body(unit_.main);
  return value_of(result).values;
}

Type Tracer::resolve(const TypeName& name, int given_length) {
  Type type = name.builtin;
  if (name.structure >= 0) {
    type = {.base = Base::structure, .structure = &structs_[name.structure]};
    if (type.size() == 0)
      name.where.fail("this struct is needed before its definition is reached; move that up");
  }
  if (!name.is_array) return type;
  std::int64_t length = given_length;
  if (name.length) {
    const Datum written = evaluate(*name.length);
    if (!written.type.is_scalar() || !written.type.is_integer() || !is_constant(written[0]))
      name.length->where.fail("an array's length must be a constant integer");
    length = std::bit_cast<std::int32_t>(written[0].imm());
  }
  if (type.base == Base::none) name.where.fail("there is no array of void");
  if (length < 1) name.where.fail("this array needs a length of at least 1");
  if (length * type.size() > max_scalars)
    name.where.fail("an array holds at most {} numbers", with_commas(max_scalars));
  type.length = static_cast<int>(length);
  return type;
}

Type Tracer::variable_type(const Declaration& declaration, int given_length) {
  const Type type = resolve(declaration.type, given_length);
  if (type.base == Base::none) declaration.where.fail("only a function's result can be void");
  return type;
}

void Tracer::define_struct(const Statement& definition) {
  if (!checking()) return;
  Struct made{definition.name};
  for (const Declaration& field : definition.declarations) {
    const Type type = variable_type(field);
    made.fields.push_back({field.name, type, count(made.bases)});
    for (int i = 0; i < type.size(); ++i) made.bases.push_back(type.base_at(i));
    if (count(made.bases) > max_scalars)
      field.where.fail("a struct holds at most {} numbers", with_commas(max_scalars));
  }
  steps_ += count(made.bases) / scalars_a_step;
  structs_[definition.structure] = std::move(made);
}

void Tracer::declare(VariableId variable, const Datum& value, bool is_const) {
  Symbol& symbol = symbols_[variable];
  symbol = {.type = value.type, .is_const = is_const, .depth = count(recording_)};
  for (const Value initial : checking() && !is_const ? unknown(value.type).values : value.values)
    symbol.slots.push_back({initial});
  steps_ += count(symbol.slots);
}

Datum Tracer::value_of(VariableId variable) const {
  Datum datum{symbols_[variable].type};
  for (const Slot& slot : symbols_[variable].slots) datum.values.push_back(slot.value);
  return datum;
}

Datum Tracer::load(const Place& place) {
  if (place.root != nullptr) {
    const Symbol& symbol = symbols_[place.root->variable];
    if (checking()) recording_.back().reads.insert(place.root->variable);
    steps_ += count(symbol.slots) / scalars_a_step;
    // A table of constants is one lookup; any other array is a chain of selects.
    const bool is_table = symbol.is_const || (!checking() && symbol.slots[0].value.op() <= ir::Op::uniform);
    if (place.alternative) spend(is_table ? place.type.size() : count(place.scalars), place.root->where);
  }
  steps_ += count(place.scalars) / scalars_a_step;
  return checking() && place.alternative ? unknown(place.type) : read(place, symbols_);
}

void Tracer::store(const Place& place, const Datum& value, const Location& where) {
  if (place.root == nullptr) where.fail("only a variable can be assigned to");
  Symbol& symbol = symbols_[place.root->variable];
  const Pixel values = coerce(value, place.type, where).values;
  steps_ += count(symbol.slots) / scalars_a_step;
  if (place.alternative) spend(count(place.scalars), where);
  if (!checking()) return write(place, values, symbol);
  if (symbol.is_const) place.root->where.fail("'{}' is read-only; copy it into a variable", place.root->text);
  const auto first = std::span(place.scalars).first(std::min(count(values), 4));
  if (std::set(first.begin(), first.end()).size() < first.size())
    where.fail("a swizzle that repeats a component cannot be assigned to");
  const auto [lowest, highest] = std::ranges::minmax(place.scalars);
  recording_.back().add_write(place.root->variable, {lowest, highest});
}

void Tracer::set(VariableId variable, const Pixel& values) {
  if (values.empty()) return;
  if (checking()) return recording_.back().add_write(variable, {0, count(values) - 1});
  for (int i = 0; i < count(values); ++i) symbols_[variable].slots[i].value = values[i];
}

void Tracer::spend(std::int64_t cost, const Location& where) {
  spent_ += cost;
  if (spent_ > max_cost) refuse_size(where);
  if (checking()) recording_.back().cost += cost;
}

Effects Tracer::record(const Action& action) {
  recording_.emplace_back();
  action();
  Effects effects = std::move(recording_.back());
  recording_.pop_back();
  const auto is_inner = [&](VariableId variable) { return symbols_[variable].depth > count(recording_); };
  std::erase_if(effects.reads, is_inner);
  std::erase_if(effects.writes, [&](const auto& write) { return is_inner(write.first); });
  return effects;
}

void Tracer::add_effects(const Effects& effects, const Location& where) {
  steps_ += count(effects.reads) + count(effects.writes);
  recording_.back().add(effects);
  if (recording_.back().cost > max_cost) refuse_size(where);
}

Slots Tracer::slots_of(const Effects& effects) {
  Slots slots;
  for (const auto& [variable, span] : effects.writes) {
    for (int i = span.first; i <= span.last; ++i) slots.push_back(&symbols_[variable].slots[i]);
  }
  return slots;
}

}  // namespace pf::glsl
