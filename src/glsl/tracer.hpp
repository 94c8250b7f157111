// Walks the syntax tree twice, with the same code.
//
// The first walk checks. It visits every statement once, into a trace that is thrown away, with unknown
// values in all but the consts, and records each construct's Effects. The second traces: it inlines calls,
// follows only the branches that can be taken, and picks each construct's form by its Effects.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "glsl/place.hpp"

namespace pf::glsl {

/// What a piece of code may do, as far as the code around it can tell.
struct Effects {
  struct Span {
    int first, last;
  };

  std::map<VariableId, Span> writes{};
  std::set<VariableId> reads{};
  std::array<int, 3> jumps{};  ///< How many of each kind go past its end.
  std::int64_t cost = 0;       ///< About how many instructions it becomes.
  bool loops = false;          ///< Whether it holds a loop that is not unrolled.

  [[nodiscard]] int count(Jump jump) const { return jumps.at(static_cast<int>(jump)); }
  [[nodiscard]] int all_jumps() const { return jumps[0] + jumps[1] + jumps[2]; }
  void add_write(VariableId variable, Span span);
  void add(const Effects& inner);
};

class Tracer {
 public:
  Tracer(const Unit& unit, const std::vector<Type>& externals);

  void check();
  /// After `check`.
  Pixel trace(Environment& environment);

  /// How far it has come.
  [[nodiscard]] std::int64_t steps() const { return steps_; }

 private:
  /// One more step, and one more level of recursion for as long as it lives.
  class Visit {
   public:
    Visit(Tracer& tracer, const Location& where);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { --tracer_.depth_; }

   private:
    Tracer& tracer_;
  };

  /// A loop whose variable goes by equal steps to a bound that stays.
  struct Counter {
    const Expression* test;  ///< The comparison.
    const Expression* rest;  ///< What && joins to it, or null.
    VariableId variable;
    std::uint32_t step;  ///< Its bits.
  };

  // Variables, types and accounts: tracer.cpp.
  [[nodiscard]] bool checking() const { return environment_ == nullptr; }
  Type resolve(const TypeName& name, int given_length = 0);
  Type variable_type(const Declaration& declaration, int given_length = 0);
  void define_struct(const Statement& definition);
  void declare(VariableId variable, const Datum& value, bool is_const = false);
  [[nodiscard]] Datum value_of(VariableId variable) const;
  Datum load(const Place& place);
  void store(const Place& place, const Datum& value, const Location& where);
  void set(VariableId variable, const Pixel& values);
  void spend(std::int64_t cost, const Location& where);
  /// The effects of `action`, which are not yet added to those around it.
  Effects record(const Action& action);
  void add_effects(const Effects& effects, const Location& where);
  Slots slots_of(const Effects& effects);

  // trace_expressions.cpp
  Datum evaluate(const Expression& expression);
  Place locate(const Expression& expression);
  Value condition(const Expression& expression);
  Datum evaluate_binary(const Expression& expression);
  Datum combine(const Datum& left, const Expression& operation);
  Datum assign(const Expression& expression);
  Datum choice(const Expression& expression);
  Datum evaluate_construct(const Expression& expression);
  Datum image_call(const Expression& call);

  // trace_calls.cpp
  Datum call(const Expression& call);
  const std::vector<Type>& parameter_types(const Function& function);
  const Function* best_overload(const Expression& call, const std::vector<Type>& given, bool must_be_exact);
  std::optional<Datum> call_builtin(const Expression& call, const std::vector<Place>& places,
                                    const Data& arguments);
  Datum noise(const Expression& call);
  [[noreturn]] void refuse_call(const Expression& call, const std::vector<Type>& given);
  Datum call_function(const Function& function, const Expression& call, const std::vector<Place>& places,
                      const Data& arguments);
  const Effects& check_function(const Function& function, const Location& call);
  void check_all_functions();
  void run_body(const Function& function);
  void yield(const Statement& statement);

  // trace_statements.cpp
  void execute(const Statement& statement);
  void execute_all(const std::vector<Statement>& statements);
  void declare_variable(const Declaration& declaration);
  void jump(Jump jump);
  /// The first two are known by `node`, for which the check keeps their effects.
  void fork(const void* node, Value condition, const Location& where, const Action& then,
            const Action& otherwise = nullptr);
  void region(const Statement& node, Jump jump, const Action& body);
  void run_region(const Effects& effects, Jump jump, const Action& body);
  void selection(const Statement& statement);

  // trace_loops.cpp
  void check_loop(const Statement& loop);
  void trace_loop(const Statement& loop);
  std::optional<Counter> find_counter(const Statement& loop, const Effects& round);
  std::optional<Value> count_rounds(const Counter& counter, Value start);
  void leave_unless(const Expression* test);
  void run_round(const Statement& loop);

  const Unit& unit_;
  const std::vector<Type>& externals_;
  Environment* environment_ = nullptr;
  std::vector<Symbol> symbols_;
  Control control_;
  const Function* function_ = nullptr;  // The one that is running.
  std::int64_t steps_ = 0, spent_ = 0;
  int depth_ = 0;

  // What the check finds.
  std::vector<Effects> recording_;
  std::unordered_map<const void*, Effects> effects_;
  std::unordered_map<const Statement*, Counter> counters_;
  std::unordered_map<const Expression*, Type> choice_types_;
  std::unordered_map<const Function*, std::vector<Type>> parameter_types_;
  std::set<const Function*> begun_;
  std::vector<Struct> structs_;
  Type pixel_type_;
};

}  // namespace pf::glsl
