// Makes a tree of statements, which one class traces and another runs.
#include "support/random_flow.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <variant>

#include "base/fail.hpp"
#include "ir/flow.hpp"
#include "plan/plan.hpp"
#include "support/dice.hpp"

namespace pf::test {
namespace {

using ir::Kind;
using ir::Value;
using Bits = std::uint32_t;

/// Expressions are i32. A slot is the pixel, x, y, a value, a variable or a loop's round.
struct Expression {
  enum class Is : std::uint8_t {
    constant,
    uniform,
    slot,
    add,
    mul,
    mix,
    low_bits,
    divide,
    curve,
    less,
    at_most
  };

  Is is = Is::constant;
  int number = 0;
  std::vector<Expression> operands{};
};

/// `load` and `lookup` assign if their index is in range. Elsewhere it is far outside.
struct Statement {
  enum class Is : std::uint8_t { let, variable, assign, load, lookup, branch, loop, leave };

  Is is = Is::let;
  Expression expression{};
  int target = 0;  ///< A slot, or the depth of a block.
  std::vector<Statement> body{};
};

constexpr int first_variable = 3;
constexpr int results = 3;  ///< The variables that the output is made of.
constexpr std::array table{7, -2, 40, 3, 1000};

/// An f32 variable holds the low 16 bits of what it is given, and a boolean the lowest.
Kind kind_of(int slot) {
  return std::array{Kind::i32, Kind::f32, Kind::i32, Kind::boolean}.at((slot + 1) % 4);
}

class Writer {
 public:
  Writer(Dice& dice, bool counts_rounds) : dice_(dice), counts_rounds_(counts_rounds) {}

  std::vector<Statement> program() {
    std::vector<Statement> body;
    for (int i = 0; i < results; ++i) body.push_back(declare(Statement::Is::variable));
    if (counts_rounds_) std::erase(variables_, first_variable);
    return block(0, std::move(body));
  }

 private:
  Expression expression(int depth) {
    using enum Expression::Is;
    if (depth > 0 && !dice_.one_in(4)) {
      const auto is = dice_.pick({add, add, mul, mix, low_bits, divide, curve, less, at_most});
      return {is, 0, {expression(depth - 1), expression(depth - 1)}};
    }
    if (dice_.one_in(3)) return {dice_.pick({constant, uniform}), dice_.between(-2, 9)};
    return {slot, dice_.between(dice_.one_in(2) ? 0 : std::max(slots_ - 3, 0), slots_ - 1)};
  }

  Statement declare(Statement::Is is) {
    Statement statement{is, expression(dice_.between(0, 2))};
    if (is == Statement::Is::variable) variables_.push_back(slots_);
    ++slots_;
    return statement;
  }

  std::vector<Statement> block(int depth, std::vector<Statement> body = {}) {
    using enum Statement::Is;
    const int slots = slots_;
    for (int n = dice_.between(2, 6); n > 0; --n) {
      const auto is = dice_.pick({let, variable, assign, assign, assign, load, lookup, branch, loop, leave});
      if (is == let || is == variable) {
        body.push_back(declare(is));
      } else if (is == leave && depth > 0) {
        body.push_back({is, expression(2), dice_.between(0, depth - 1)});
      } else if ((is == branch || is == loop || is == leave) && depth < 4) {
        body.push_back(nest(is == branch ? branch : loop, depth));
      } else {
        body.push_back({is == load || is == lookup ? is : assign, expression(dice_.between(0, 2)),
                        variables_[dice_.between(0, count(variables_) - 1)]});
      }
    }
    slots_ = slots;
    std::erase_if(variables_, [&](int slot) { return slot >= slots; });
    return body;
  }

  Statement nest(Statement::Is is, int depth) {
    Statement statement{is, expression(dice_.between(0, 2))};
    const int round = is == Statement::Is::loop ? 1 : 0;
    // A loop without an effect is dropped, and takes no steps.
    if (round != 0 && counts_rounds_) {
      const Expression more{Expression::Is::add, 0, {{Expression::Is::slot, first_variable}, {.number = 1}}};
      statement.body.push_back({Statement::Is::assign, more, first_variable});
    }
    slots_ += round;
    statement.body = block(depth + 1, std::move(statement.body));
    slots_ -= round;
    return statement;
  }

  Dice& dice_;
  bool counts_rounds_;
  int slots_ = first_variable;
  std::vector<int> variables_;
};

class Tracer {
 public:
  Tracer(Value pixel, int width)
      : pixel_(pixel), width_(width), slots_{pixel, ir::pixel_x(), ir::pixel_y()} {}

  Value result(const std::vector<Statement>& program) {
    for (const Statement& statement : program) run(statement);
    return get(first_variable) * 31 + get(first_variable + 1) * 7 + get(first_variable + 2);
  }

 private:
  static Value is_odd(Value v) { return !equal(v & 1, 0); }
  static Value uniform(int number) { return {ir::Scalar(number), Kind::i32}; }

  static Value held(int slot, Value v) {
    return kind_of(slot) == Kind::i32 ? v : kind_of(slot) == Kind::f32 ? to_float(v & 0xFFFF) : is_odd(v);
  }

  [[nodiscard]] Value get(int slot) const {
    if (const auto* value = std::get_if<Value>(&slots_[slot])) return *value;
    const Value v = std::get<ir::Variable>(slots_[slot]).get();
    return v.kind() == Kind::boolean ? select(v, 1, 0) : truncate(v);
  }

  [[nodiscard]] Value condition(const Expression& e) const {
    if (e.is == Expression::Is::less) return value(e.operands[0]) < value(e.operands[1]);
    if (e.is == Expression::Is::at_most) return to_float(value(e.operands[0])) <= value(e.operands[1]);
    return is_odd(value(e));
  }

  [[nodiscard]] Value value(const Expression& e) const {
    using enum Expression::Is;
    if (e.operands.empty())
      return e.is == slot ? get(e.number) : e.is == constant ? e.number : Tracer::uniform(e.number);
    if (e.is == less || e.is == at_most) return select(condition(e), 1, 0);
    const Value a = value(e.operands[0]);
    const Value b = value(e.operands[1]);
    const Value t = to_float(a & 15);
    switch (e.is) {
      case add: return a + b;
      case mul: return a * b;
      case mix: return a ^ (b >> 3);
      case low_bits: return a & 7;
      case divide: return quotient(a, (b & 7) + 1);
      default: return truncate(fma(fma(fma(0.5F, t, 2.0F), t, 1.0F), 3.0F, to_float(b & 255) * 0.25F));
    }
  }

  void run(const Statement& statement) {
    using enum Statement::Is;
    const Expression& e = statement.expression;
    const auto set = [&](Value v) {
      std::get<ir::Variable>(slots_[statement.target]).set(held(statement.target, v));
    };
    const auto fetch = [&](int size, const auto& entry) {
      const Value near = value(e) & 255;
      const Value index = select(near < size, near, near << 22);
      ir::branch(index < size, [&](const ir::Block&) { set(entry(index)); });
    };
    const auto run_body = [&](const ir::Block& block) {
      const int slots = count(slots_);
      if (statement.is == loop) slots_.emplace_back(block.round());
      blocks_.push_back(block);
      for (const Statement& inner : statement.body) run(inner);
      blocks_.pop_back();
      slots_.erase(slots_.begin() + slots, slots_.end());
    };
    const ir::Pixel entries{table[0], uniform(table[1]), table[2], table[3], uniform(table[4])};
    switch (statement.is) {
      case let: slots_.emplace_back(value(e)); break;
      case variable: slots_.emplace_back(ir::Variable(held(count(slots_), value(e)))); break;
      case assign: set(value(e)); break;
      case load: fetch(width_, [&](Value x) { return ir::load(pixel_, x, 0); }); break;
      case lookup: fetch(count(table), [&](Value i) { return pick(i, entries); }); break;
      case branch: ir::branch(condition(e), run_body); break;
      case loop: ir::loop(min(value(e), 4), run_body); break;
      case leave: blocks_[statement.target].leave(condition(e)); break;
    }
  }

  Value pixel_;
  int width_;
  std::vector<std::variant<Value, ir::Variable>> slots_;
  std::vector<ir::Block> blocks_;
};

/// One pixel, with nothing of the IR.
class Runner {
 public:
  Runner(std::span<const Bits> first_row, Bits pixel, Bits x, Bits y)
      : first_row_(first_row), slots_{pixel, x, y} {}

  Bits result(const std::vector<Statement>& program) {
    for (const Statement& statement : program) run(statement, 0);
    return slots_[first_variable] * 31 + slots_[first_variable + 1] * 7 + slots_[first_variable + 2];
  }

  int steps = 0;

 private:
  static Bits held(int slot, Bits v) {
    return kind_of(slot) == Kind::i32 ? v : v & (kind_of(slot) == Kind::f32 ? 0xFFFF : 1);
  }

  [[nodiscard]] Bits value(const Expression& e) const {
    using enum Expression::Is;
    if (e.operands.empty()) return e.is == slot ? slots_[e.number] : e.number;
    const Bits a = value(e.operands[0]);
    const Bits b = value(e.operands[1]);
    const auto [ia, ib] = std::bit_cast<std::array<int, 2>>(std::array{a, b});
    const double t = a & 15;
    switch (e.is) {
      case add: return a + b;
      case mul: return a * b;
      case mix: return a ^ (ib >> 3);
      case low_bits: return a & 7;
      case divide: return ia / ((ib & 7) + 1);
      case less: return ia < ib ? 1 : 0;
      case at_most: return static_cast<float>(ia) <= static_cast<float>(ib) ? 1 : 0;
      default: return static_cast<Bits>((t * t / 2 + 2 * t + 1) * 3 + (b & 255) / 4.0);
    }
  }

  /// Returns the depth of the block that is being left, if any.
  std::optional<int> run(const Statement& statement, int depth) {
    using enum Statement::Is;
    const Bits v = value(statement.expression);
    const auto set = [&](Bits bits) { slots_[statement.target] = held(statement.target, bits); };
    if (statement.is == let) slots_.push_back(v);
    if (statement.is == variable) slots_.push_back(held(count(slots_), v));
    if (statement.is == assign) set(v);
    if (statement.is == load && v % 256 < first_row_.size()) set(first_row_[v % 256]);
    if (statement.is == lookup && v % 256 < table.size()) set(table.at(v % 256));
    if (statement.is == leave && v % 2 != 0) return statement.target;
    if (statement.is != branch && statement.is != loop) return std::nullopt;

    const int rounds = statement.is == loop ? std::min(static_cast<int>(v), 4) : static_cast<int>(v % 2);
    const std::size_t slots = slots_.size();
    std::optional<int> left;
    for (int round = 0; round < rounds && !left; ++round) {
      if (statement.is == loop) slots_.push_back(round);
      if (statement.is == loop) ++steps;
      for (const Statement& inner : statement.body) left = left ? left : run(inner, depth + 1);
      slots_.resize(slots);
    }
    return left == depth ? std::nullopt : left;
  }

  std::span<const Bits> first_row_;
  std::vector<Bits> slots_;
};

/// The program reads a Map of the input, which is inlined at its loads.
void plan_case(FlowCase& run, const std::vector<Statement>& program, int max_steps) {
  ir::HostProgram host;
  ir::Graph graph(host);
  const ir::NodeId input = graph.input(0, {}, run.size.width, run.size.height);
  const ir::NodeId raised = graph.map(input, [](const ir::Pixel& p) { return ir::Pixel{p[0] + 1}; });
  graph.outputs.push_back({.node = graph.map(raised,
                                             [&](const ir::Pixel& p) {
                                               return ir::Pixel{Tracer(p[0], run.size.width).result(program)};
                                             }),
                           .storage = {}});
  const plan::Plan plan = plan::make_plan(graph, {.max_steps = max_steps});
  ensure(plan.kernels.size() == 1, "a random program took several kernels");
  run.kernel = plan.kernels[0];
  const std::vector<double> values = host.run({}).value_or(std::vector<double>{});
  for (const plan::Uniform& uniform : run.kernel.uniforms)
    run.uniforms.push_back(static_cast<std::int32_t>(values.at(uniform.slot)));
}

}  // namespace

device::Job FlowCase::job(const void* from, void* to, std::uint32_t* overrun) const {
  const std::ptrdiff_t pitch = std::ptrdiff_t{4} * size.width;
  const device::Plane source{static_cast<std::byte*>(const_cast<void*>(from)), pitch};
  return {.inputs = std::vector(kernel.inputs.size(), source),
          .outputs = {{static_cast<std::byte*>(to), pitch}},
          .gathered = std::vector(kernel.gathered.size(), source),
          .source = size,
          .target = size,
          .uniforms = uniforms,
          .overrun = overrun};
}

FlowCase random_flow(std::uint32_t seed) {
  std::mt19937 engine(seed);
  Dice dice(engine);
  const bool has_budget = dice.one_in(3);
  const std::vector<Statement> program = Writer(dice, has_budget).program();

  FlowCase run;
  run.size = {dice.one_in(8) ? dice.between(250, 600) : dice.between(1, 100), 2};
  // Runs of equal pixels let whole vectors go one way.
  const int run_length = dice.pick({1, 3, 50});
  std::vector<Bits> raised;
  for (int i = 0; i < run.size.width * run.size.height; ++i) {
    run.input.push_back(i > 0 && !dice.one_in(run_length) ? run.input.back() : dice.between(-2, 12));
    raised.push_back(run.input.back() + 1);
  }
  int steps = 0;
  for (int i = 0; i < count(raised); ++i) {
    Runner runner({raised.begin(), raised.begin() + run.size.width}, raised[i], i % run.size.width,
                  i / run.size.width);
    run.expected.push_back(runner.result(program));
    steps = std::max(steps, runner.steps);
  }
  run.overruns = has_budget && steps > 0 && dice.one_in(2);
  plan_case(run, program, has_budget ? steps - (run.overruns ? 1 : 0) : plan::Options{}.max_steps);
  return run;
}

bool gives_expected(const FlowCase& run, const device::Device& backend) {
  std::vector<Bits> output(run.expected.size());
  std::uint32_t overrun = 0;
  backend.load(run.kernel)->run(run.job(run.input.data(), output.data(), &overrun));
  return run.overruns ? overrun == 1 : overrun == 0 && output == run.expected;
}

}  // namespace pf::test
