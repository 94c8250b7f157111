// Runs statements, and picks selects or blocks for their branches.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "glsl/tracer.hpp"

namespace pf::glsl {
namespace {

using Kind = Statement::Kind;

// Up to these costs, running both ways and selecting is cheaper than branching.
constexpr int max_flat_fork = 16;
constexpr int max_flat_region = 32;

bool costs_at_most(const Effects& effects, const Slots& slots, int limit) {
  return !effects.loops && effects.cost + count(slots) <= limit;
}

}  // namespace

void Tracer::execute(const Statement& statement) {
  const Visit visit(*this, statement.where);
  const std::vector<Statement>& body = statement.body;
  switch (statement.kind) {
    case Kind::block:
    case Kind::labelled: return execute_all(body);
    case Kind::expression: evaluate(*statement.value); return;
    case Kind::variables:
      for (const Declaration& declaration : statement.declarations) declare_variable(declaration);
      return;
    case Kind::structure: return define_struct(statement);
    case Kind::branch:
      return fork(
          &statement, condition(*statement.value), statement.where, [&] { execute_all(body[0].body); },
          body.size() == 2 ? Action([&] { execute_all(body[1].body); }) : nullptr);
    case Kind::loop: execute(body[0]); return checking() ? check_loop(statement) : trace_loop(statement);
    case Kind::selection: return selection(statement);
    case Kind::exit: return jump(Jump::exit);
    case Kind::next: return jump(Jump::next);
    case Kind::yield: return yield(statement);
  }
}

void Tracer::execute_all(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (control_.is_reachable()) execute(statement);
  }
}

void Tracer::declare_variable(const Declaration& declaration) {
  if (!declaration.initial) return declare(declaration.variable, zero(variable_type(declaration)));
  const Datum initial = evaluate(*declaration.initial);
  if (declaration.type.is_auto && initial.type.base == Base::none)
    declaration.initial->where.fail("this gives no value for '{}'", declaration.name);
  const Type type =
      declaration.type.is_auto ? initial.type : variable_type(declaration, initial.type.elements());
  declare(declaration.variable, coerce(initial, type, declaration.initial->where), declaration.is_const);
}

void Tracer::jump(Jump jump) {
  if (!checking()) return control_.jump(jump);
  ++recording_.back().jumps.at(static_cast<int>(jump));
}

void Tracer::fork(const void* node, Value condition, const Location& where, const Action& then,
                  const Action& otherwise) {
  if (checking()) {
    Effects effects = record([&] {
      then();
      if (otherwise) otherwise();
    });
    add_effects(effects, where);
    spend(1 + count(effects.writes), where);
    effects_[node] = std::move(effects);
    return;
  }
  const Effects& effects = effects_.at(node);
  const Slots slots = is_constant(condition) ? Slots() : slots_of(effects);
  spend(count(slots), where);
  const bool only_jumps = effects.cost == 0 && slots.empty() && !effects.loops;
  const bool flat = only_jumps || (effects.all_jumps() == 0 && costs_at_most(effects, slots, max_flat_fork));
  control_.fork(condition, slots, flat, then, otherwise);
}

void Tracer::region(const Statement& node, Jump jump, const Action& body) {
  if (!checking()) return run_region(effects_.at(&node), jump, body);
  Effects effects = record(body);
  effects_[&node] = effects;
  effects.jumps.at(static_cast<int>(jump)) = 0;
  add_effects(effects, node.where);
}

void Tracer::run_region(const Effects& effects, Jump jump, const Action& body) {
  if (effects.count(jump) == 0) return body();
  const Slots slots = slots_of(effects);
  steps_ += std::int64_t{count(slots)} * effects.count(jump);
  const bool flat =
      effects.count(jump) == effects.all_jumps() && costs_at_most(effects, slots, max_flat_region);
  control_.region(jump, slots, flat ? Control::Region::flat : Control::Region::block, body);
}

/// Each group of statements runs where it, or a group before it, has the label. A break takes a pixel out.
void Tracer::selection(const Statement& statement) {
  const Datum selector = evaluate(*statement.value);
  if (!selector.type.is_scalar() || !selector.type.is_integer())
    statement.value->where.fail("a switch takes an int or a uint, not {}", to_text(selector.type));
  std::set<std::uint32_t> seen;
  Pixel matches;
  Value any = ir::boolean(false);
  for (const Statement& group : statement.body) {
    Value& match = matches.emplace_back(ir::boolean(false));
    for (const Expression& label : group.labels) {
      const Datum value = evaluate(label);
      if (!value.type.is_scalar() || !value.type.is_integer() || !is_constant(value[0]))
        label.where.fail("a case label must be a constant integer");
      if (!seen.insert(value[0].imm()).second) label.where.fail("this case comes twice");
      match = choose(equal(selector[0], value[0]), ir::boolean(true), match);
      spend(2, label.where);
    }
    any = any | match;
  }
  region(statement, Jump::exit, [&] {
    Value entered = ir::boolean(false);
    for (int i = 0; i < count(matches) && control_.is_reachable(); ++i) {
      const Statement& group = statement.body[i];
      entered = choose(entered, ir::boolean(true), group.is_default ? matches[i] | !any : matches[i]);
      fork(&group, entered, group.where, [&] { execute(group); });
      if (!group.body.empty() && group.body.back().kind == Kind::exit) entered = ir::boolean(false);
    }
  });
}

}  // namespace pf::glsl
