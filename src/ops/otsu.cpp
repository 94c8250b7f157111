// Otsu's threshold: the level that leaves the most variance between the two classes.
#include "ir/flow.hpp"
#include "ops/levels.hpp"

namespace pf::ops {
namespace {

constexpr int bins = 256;

/// About 48 bits, as the sum of two floats. Near the best level, one float cannot tell its neighbours from
/// it.
struct Wide {
  Value high, low;
};

Wide operator+(const Wide& a, const Wide& b) {
  const Value sum = a.high + b.high;
  const Value part = sum - a.high;
  const Value lost = a.high - (sum - part);
  const Value error = lost + (b.high - part) + a.low + b.low;
  const Value high = sum + error;
  return {high, error - (high - sum)};
}

Wide operator*(const Wide& a, const Wide& b) {
  const Value high = a.high * b.high;
  return {high, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, high * -1.0F)))};
}

Wide operator-(const Wide& a, const Wide& b) { return a + Wide{b.high * -1.0F, b.low * -1.0F}; }

/// In units of 2^16, which keeps the products in range.
Wide widened(Value count) {
  const Value high = to_float(count >> 8) * 0x1p-8F;
  return Wide{high, 0.0F} + Wide{to_float(count & UINT8_MAX) * 0x1p-16F, 0.0F};
}

struct WideVariable {
  ir::Variable high, low;

  explicit WideVariable(float initial) : high(initial), low(0.0F) {}

  [[nodiscard]] Wide get() const { return {high.get(), low.get()}; }
  void set(const Wide& value) const {
    high.set(value.high);
    low.set(value.low);
  }
};

/// With n samples up to a level whose sum is s, of N whose sum is S, that variance goes as (N s - n S)^2 / (n
/// (N - n)). Of equal ones, the first wins.
Value best_level(Value running_counts, Value row) {
  const auto for_each_level = [&](const WideVariable& sum, const auto& visit) {
    ir::loop(bins, [&](const ir::Block& block) {
      const Value level = block.round() & (bins - 1);
      const Value darker = load(running_counts, level, row);
      const Wide own = widened(darker - count_before(running_counts, level, row));
      const Wide added = own * Wide{to_float(level), 0.0F};
      sum.set(sum.get() + added);
      visit(level, darker);
    });
  };
  const Value samples = load(running_counts, bins - 1, row);
  const WideVariable total(0), sum(0), best_above(0), best_below(1);
  const ir::Variable best(0);
  for_each_level(total, [](Value, Value) {});
  for_each_level(sum, [&](Value level, Value darker) {
    const Wide own = widened(samples) * sum.get();
    const Wide apart = own - widened(darker) * total.get();
    const Wide above = apart * apart;
    const Wide below = widened(darker) * widened(samples - darker);
    const Wide mine = above * best_below.get();
    const Wide gain = mine - best_above.get() * below;
    ir::branch((gain.high > mine.high * 0x1p-40F) & (below.high > 0.0F), [&](const ir::Block&) {
      best.set(level);
      best_above.set(above);
      best_below.set(below);
    });
  });
  return best.get();
}

}  // namespace

Picture threshold_by_otsu(const Picture& in, const Args& args) {
  const Population population = finite_samples_of(in, args);
  const Levels levels = population.bits() == 8 ? Levels(population) : Levels(population, bins);
  ir::Graph& graph = *in.graph;
  const ir::NodeId best =
      graph.map({levels.running_counts(population)}, 1, in.colors(),
                [](const Pixel& totals) { return Pixel{best_level(totals[0], ir::pixel_y())}; });
  std::vector<Scalar> thresholds(in.colors());
  for (int c = 0; c < in.colors(); ++c) thresholds[c] = graph.read({best}, 0, c, SampleType::i32);
  return map_color(in, [&](Value v, int c) {
    const Value level = levels.of(v, c);
    return select(level > Value(thresholds[c], ir::Kind::i32), 1.0F, 0.0F);
  });
}

}  // namespace pf::ops
