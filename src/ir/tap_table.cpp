// Works a table out on the host, for many outputs at once.
#include "ir/tap_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"

namespace pf::ir {
namespace {

constexpr int max_lanes = 64;

/// What a value changes with.
enum class Level : std::uint8_t { table, output, source };

/// Runs a program's steps for a number of outputs side by side.
class Lanes {
 public:
  Lanes(const HostProgram& program, std::span<const double> arguments, int lanes)
      : program_(program), lanes_(lanes), values_(program.slots()), levels_(program.slots()) {
    for (int slot = 0; slot < count(values_); ++slot) values_[slot].fill(program.traced_values()[slot]);
    const std::span<const int> inputs = program.input_slots();
    for (int i = 0; i < count(arguments); ++i) values_[inputs[i]].fill(arguments[i]);
    levels_[inputs[arguments.size()]] = Level::output;
    levels_[inputs.back()] = Level::source;
    for (const auto& [op, result, a, b] : program.steps()) levels_[result] = std::max(levels_[a], levels_[b]);
    run(Level::table);
  }

  [[nodiscard]] double at(int slot, int lane) const { return values_[slot][lane]; }

  /// Gives each lane what `value_of` gives for it, as the input of that level.
  void set(Level level, const auto& value_of) {
    const int slot = program_.input_slots().rbegin()[level == Level::output ? 1 : 0];
    for (int lane = 0; lane < lanes_; ++lane) values_[slot][lane] = value_of(lane);
    run(level);
  }

 private:
  void run(Level level) {
    for (const HostProgram::Step& step : program_.steps()) {
      if (levels_[step.result] != level) continue;
      const auto each = [&](const auto& function) {
        std::transform(values_[step.a].begin(), values_[step.a].begin() + lanes_, values_[step.b].begin(),
                       values_[step.result].begin(), function);
      };
      switch (step.op) {
        case HostOp::add: each(std::plus()); break;
        case HostOp::sub: each(std::minus()); break;
        case HostOp::mul: each(std::multiplies()); break;
        case HostOp::div: each(std::divides()); break;
        case HostOp::min: each([](double a, double b) { return a < b ? a : b; }); break;
        case HostOp::max: each([](double a, double b) { return a > b ? a : b; }); break;
        case HostOp::less: each([](double a, double b) { return a < b ? 1.0 : 0.0; }); break;
        case HostOp::floor: each([](double a, double) { return std::floor(a); }); break;
        default: internal_error("a formula of taps has a step that devices round differently");
      }
    }
  }

  const HostProgram& program_;
  int lanes_;
  std::vector<std::array<double, max_lanes>> values_;
  std::vector<Level> levels_;
};

std::uint32_t bits_of(double weight, std::optional<int> fraction_bits) {
  if (!fraction_bits) return std::bit_cast<std::uint32_t>(static_cast<float>(weight));
  return static_cast<std::uint32_t>(
      static_cast<int>(weight * (1 << *fraction_bits) + (weight < 0 ? -0.5 : 0.5)));
}

}  // namespace

TapTable::TapTable(int arguments, const Formula& formula, std::optional<int> fraction_bits)
    : fraction_bits(fraction_bits) {
  const auto trace = [&](HostProgram& into) {
    std::vector<Scalar> inputs(arguments + 2);
    for (Scalar& input : inputs) input = into.input(1);
    return formula(std::span(inputs).first(arguments), inputs[arguments], inputs.back());
  };
  first_alone_ = start_.slot_of(trace(start_).first);
  start_.prune({&first_alone_, 1});
  const Taps taps = trace(program);
  first = program.slot_of(taps.first);
  end = program.slot_of(taps.end);
  weight = program.slot_of(taps.weight);
}

int TapTable::first_source(std::span<const double> arguments, int row) const {
  thread_local std::vector<double> inputs, values;
  inputs.assign(arguments.begin() + size_arguments, arguments.end());
  inputs.insert(inputs.end(), {static_cast<double>(row), 0});
  start_.run(inputs, values);
  return static_cast<int>(values[first_alone_]);
}

std::vector<std::uint32_t> TapTable::build(std::span<const double> arguments) const {
  const auto columns = static_cast<std::size_t>(arguments[0]);
  const auto rows = static_cast<int>(arguments[1]);
  const int width = std::min(rows, max_lanes);
  Lanes lanes(program, arguments.subspan(size_arguments), width);
  std::vector<std::uint32_t> table(columns * rows);
  std::vector<double> weights(columns * width);
  for (int top = 0; top < rows; top += width) {
    lanes.set(Level::output, [&](int lane) { return std::min(top + lane, rows - 1); });
    const auto taps_of = [&](int lane) {
      return static_cast<int>(lanes.at(end, lane) - lanes.at(first, lane));
    };
    int most = 0;
    for (int lane = 0; lane < width; ++lane) most = std::max(most, taps_of(lane));
    for (int k = 0; k < most; ++k) {
      lanes.set(Level::source, [&](int lane) { return lanes.at(first, lane) + k; });
      for (int lane = 0; lane < width; ++lane) weights[lane * columns + k] = lanes.at(weight, lane);
    }
    for (int lane = 0; lane < std::min(width, rows - top); ++lane) {
      const std::span own = std::span(weights).subspan(lane * columns, taps_of(lane));
      const double total = std::accumulate(own.begin(), own.end(), 0.0);
      auto word = table.begin() + static_cast<std::ptrdiff_t>((top + lane) * columns);
      *word++ = static_cast<int>(lanes.at(first, lane));
      *word++ = count(own);
      for (const double each : own) *word++ = bits_of(total == 0 ? 0 : each / total, fraction_bits);
    }
  }
  return table;
}

}  // namespace pf::ir
