// Loops: finding how often they run, and unrolling the small ones.
#include <algorithm>
#include <bit>
#include <limits>

#include "glsl/tracer.hpp"

namespace pf::glsl {
namespace {

using Kind = Expression::Kind;

constexpr std::int32_t endless = std::numeric_limits<std::int32_t>::max();
constexpr int max_unrolled_rounds = 32;
constexpr int max_unrolled_cost = 2048;
/// A float's rounds are counted by going through them.
constexpr int max_float_rounds = 4096;

bool names(const Expression& expression, VariableId variable) {
  return expression.kind == Kind::variable && expression.variable == variable;
}

bool is_and(const Expression& expression) {
  return expression.kind == Kind::choice && expression.text == "&&";
}

std::optional<int> rounds_to_unroll(const std::optional<Value>& rounds, const Effects& round) {
  if (!rounds || !is_constant(*rounds) || round.loops) return std::nullopt;
  const int number = std::max(std::bit_cast<std::int32_t>(rounds->imm()), 0);
  // A loop that is left early seldom runs all its rounds, and its copies would save little.
  const int most = round.count(Jump::exit) > 0 ? max_unrolled_rounds / 4 : max_unrolled_rounds;
  if (number > most || number * round.cost > max_unrolled_cost) return std::nullopt;
  return number;
}

std::optional<Value> float_rounds(std::string_view op, Value start, Value bound, float step) {
  if (!is_constant(start) || !is_constant(bound)) return std::nullopt;
  const float sign = op.front() == '<' ? 1 : -1;
  const float end = sign * std::bit_cast<float>(bound.imm());
  auto at = std::bit_cast<float>(start.imm());
  for (int rounds = 0; rounds <= max_float_rounds; ++rounds) {
    if (!(op.size() == 1 ? sign * at < end : sign * at <= end)) return rounds;
    at += step;
  }
  return std::nullopt;
}

std::optional<Value> integer_rounds(std::string_view op, Base base, Value start, Value bound,
                                    std::int32_t step) {
  const bool rises = op.front() == '<';
  if (step == 0 || step == -endless - 1 || rises != (step > 0)) return std::nullopt;
  if (op == "<" && base == Base::i32 && step == 1 && is_constant(start) && start.imm() == 0) return bound;
  const Value distance = rises ? bound - start : start - bound;
  const Value reach = op.size() == 1 ? distance - 1 : distance;
  const Value further = std::abs(step) == 1 ? reach : unsigned_quotient(reach, std::abs(step));
  const Value rounds = choose(less(Base::u32, further, endless), further + 1, endless);
  return choose(compare(op, base, start, bound), rounds, 0);
}

}  // namespace

void Tracer::check_loop(const Statement& loop) {
  Effects round = record([&] { run_round(loop); });
  const Effects test = record([&] { leave_unless(loop.value.get()); });
  round.add(test);
  const std::optional<Counter> counter = find_counter(loop, round);
  if (loop.step) round.add(record([&] { evaluate(*loop.step); }));

  std::optional<Value> rounds;
  if (counter) {
    counters_.emplace(&loop, *counter);
    if (counter->rest == nullptr) --round.jumps.at(static_cast<int>(Jump::exit));
    // Variables are unknown to the check, so the start has to be in plain sight.
    for (const Declaration& declaration : loop.body[0].declarations) {
      if (declaration.variable != counter->variable || !declaration.initial ||
          loop.body[0].declarations.size() > 1)
        continue;
      const Datum start = evaluate(*declaration.initial);
      rounds = count_rounds(*counter, coerce(start, symbols_[counter->variable].type, loop.where)[0]);
    }
  }
  effects_[&loop] = round;
  const std::optional<int> copies = rounds_to_unroll(rounds, round);
  round.cost *= copies.value_or(1);
  round.loops = !copies;
  round.jumps.at(static_cast<int>(Jump::exit)) = 0;
  add_effects(round, loop.where);
}

/// `round` is all that the loop does but its step.
std::optional<Tracer::Counter> Tracer::find_counter(const Statement& loop, const Effects& round) {
  if (!loop.value || !loop.step) return std::nullopt;
  const Expression& step = *loop.step;
  const Expression& test = is_and(*loop.value) ? loop.value->operands[0] : *loop.value;
  if (test.kind != Kind::binary ||
      (test.text != "<" && test.text != "<=" && test.text != ">" && test.text != ">="))
    return std::nullopt;
  const VariableId variable = test.operands[0].variable;
  if (!names(test.operands[0], variable) || round.writes.contains(variable) || step.kind != Kind::assign ||
      (step.text != "+" && step.text != "-") || !names(step.operands[0], variable)) {
    return std::nullopt;
  }
  Datum bound;
  Datum stride;
  const Effects limits = record([&] {
    bound = evaluate(test.operands[1]);
    stride = evaluate(step.operands[1]);
  });
  const Type type = symbols_[variable].type;
  const auto changes = [&](VariableId read) { return read == variable || round.writes.contains(read); };
  if (!limits.writes.empty() || limits.loops || std::ranges::any_of(limits.reads, changes) ||
      !converts(bound.type, type) || !converts(stride.type, type) || !is_constant(stride[0]) ||
      (type.base == Base::f32 && step.operands[1].kind == Kind::binary)) {  // That may be an fma.
    return std::nullopt;
  }
  const Value size = convert(stride, type.base)[0];
  return Counter{&test, is_and(*loop.value) ? &loop.value->operands[1] : nullptr, variable,
                 (step.text == "+" ? size : negate(size)).imm()};
}

std::optional<Value> Tracer::count_rounds(const Counter& counter, Value start) {
  const Base base = symbols_[counter.variable].type.base;
  const Value bound = convert(evaluate(counter.test->operands[1]), base)[0];
  const std::string_view op = counter.test->text;
  if (base == Base::f32) return float_rounds(op, start, bound, std::bit_cast<float>(counter.step));
  return integer_rounds(op, base, start, bound, std::bit_cast<std::int32_t>(counter.step));
}

void Tracer::leave_unless(const Expression* test) {
  if (test == nullptr || !control_.is_reachable()) return;
  const Value ends = !condition(*test);
  checking() ? jump(Jump::exit) : control_.fork(ends, {}, true, [&] { jump(Jump::exit); }, nullptr);
}

void Tracer::run_round(const Statement& loop) {
  if (control_.is_reachable()) region(loop.body[1], Jump::next, [&] { execute(loop.body[1]); });
}

void Tracer::trace_loop(const Statement& loop) {
  const auto found = counters_.find(&loop);
  const Counter* const counter = found == counters_.end() ? nullptr : &found->second;
  Slot* const index = counter == nullptr ? nullptr : symbols_[counter->variable].slots.data();
  const std::optional<Value> rounds =
      counter == nullptr ? std::nullopt : count_rounds(*counter, index->value);
  const auto go_round = [&](bool steps) {
    if (!loop.tests_last) leave_unless(rounds ? counter->rest : loop.value.get());
    run_round(loop);
    if (loop.tests_last) leave_unless(loop.value.get());
    if (steps && loop.step && control_.is_reachable()) evaluate(*loop.step);
  };

  Effects effects = effects_.at(&loop);
  const std::optional<int> copies = rounds_to_unroll(rounds, effects);
  // A counter that ends with the loop needs no cell, unless it has to add up its own rounding errors.
  const bool is_derived =
      rounds && (copies || index->value.kind() == ir::Kind::i32) &&
      std::ranges::count(loop.body[0].declarations, counter->variable, &Declaration::variable) != 0;
  if (is_derived) effects.writes.erase(counter->variable);
  if (copies) {
    effects.cost *= *copies;
    return run_region(effects, Jump::exit, [&] {
      for (int copy = 0; copy < *copies && control_.is_reachable(); ++copy) go_round(true);
    });
  }
  const Slots slots = slots_of(effects);
  spend(std::ssize(slots), loop.where);
  control_.loop(rounds.value_or(endless), slots, [&](Value round) {
    if (is_derived) {
      const Value start = index->value;
      const Value offset = counter->step == 1 ? round : round * std::bit_cast<std::int32_t>(counter->step);
      index->value = is_constant(start) && start.imm() == 0 ? offset : start + offset;
    }
    go_round(!is_derived);
  });
}

}  // namespace pf::glsl
