// The worst that any image can do to a filter in fixed point, worked out from the integers that kernels get.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "cpu/cpu.hpp"
#include "cpu/window_table.hpp"
#include "reference/interpreter.hpp"
#include "runtime/plan_cache.hpp"
#include "support/dice.hpp"
#include "support/effort.hpp"
#include "support/pixels.hpp"
#include "text/script.hpp"

namespace pf::test {
namespace {

/// The weights of one output along one axis.
struct Weights {
  Numbers whole, exact;
};

double sum_of(const Numbers& numbers) { return std::reduce(numbers.begin(), numbers.end()); }

double magnitude_of(const Numbers& numbers) {
  return std::transform_reduce(numbers.begin(), numbers.end(), 0.0, std::plus(),
                               [](double number) { return std::abs(number); });
}

/// The least and the greatest sum of values from `low` to `high`.
std::pair<double, double> sums_under(const Numbers& weights, double low, double high) {
  const double middle = sum_of(weights) * (low + high) / 2;
  const double reach = magnitude_of(weights) * (high - low) / 2;
  return {middle - reach, middle + reach};
}

/// The one kernel of a pipeline from grey to grey.
class PlannedFilter {
 public:
  PlannedFilter(const std::string& text, device::Size source)
      : bound_(runtime::PlanCache(text::parse(text, ""))
                   .bind({Format::gray8, Format::gray8, &cpu::backend()}, source, {})),
        kernel_(bound_.compiled->plan.kernels.back()) {
    const plan::Plan& plan = bound_.compiled->plan;
    const plan::Buffer& output = plan.buffers[kernel_.outputs[0].buffer];
    job_.source = source;
    job_.target = bound_.size(output.width_slot, output.height_slot);
    for (const plan::Uniform& uniform : kernel_.uniforms)
      job_.uniforms.push_back(bits_of(uniform, bound_.values));
    for (const plan::Port& port : kernel_.gathered) {
      const plan::Buffer& table = plan.buffers[port.buffer];
      void* const words =
          tables_.emplace_back(bound_.compiled->tables.on_host(plan, table.index, bound_.values)).get();
      job_.gathered.push_back(
          {static_cast<std::byte*>(words), 4 * static_cast<std::ptrdiff_t>(bound_.values[table.width_slot])});
    }
  }

  [[nodiscard]] bool is_fixed_point() const { return kernel_.filter && kernel_.filter->rounding; }
  [[nodiscard]] double reach() const {
    return std::max(integer(filter().x.window.value().reach), integer(filter().y.window.value().reach));
  }
  [[nodiscard]] const plan::Filter& filter() const { return kernel_.filter.value(); }

  /// Of fixed taps, with these for their formula.
  [[nodiscard]] double worst_error(const Numbers& across, const Numbers& down) const {
    const auto whole = [&](const plan::Taps& taps) {
      Numbers weights;
      for (int k = 0; k < taps.count; ++k) weights.push_back(integer(taps.first_tap + k));
      return weights;
    };
    return worst_error(std::vector<Weights>{{whole(filter().x), across}}, {{whole(filter().y), down}}, 0);
  }

  /// Of windows, beside their f32 weights, which the tests of `resize` hold to its formulas. What it gives
  /// for less than `harmless` may be too much.
  [[nodiscard]] double worst_error(double harmless) const {
    return worst_error(windows(filter().x, job_.source.width, job_.target.width),
                       windows(filter().y, job_.source.height, job_.target.height), harmless);
  }

  void expect_strides_and_reaches_hold() const {
    expect_stride_and_reach_hold(filter().x.window.value(), job_.source.width, job_.target.width);
    expect_stride_and_reach_hold(filter().y.window.value(), job_.source.height, job_.target.height);
  }

  /// See ir::Rounding.
  void expect_windows_fit() const {
    expect_fit(windows(filter().x, job_.source.width, job_.target.width),
               windows(filter().y, job_.source.height, job_.target.height));
  }

 private:
  /// What the host program makes, which has to be an i32.
  [[nodiscard]] double integer(int uniform) const {
    const double value = bound_.values[kernel_.uniforms[uniform].slot];
    EXPECT_EQ(value, std::clamp(std::floor(value), -0x1p31, 0x1p31 - 1));
    return value;
  }

  /// The second operand of the tail's first such instruction.
  [[nodiscard]] double operand_of(ir::Op op) const {
    const std::vector<ir::Instruction>& code = kernel_.tail.code;
    return std::bit_cast<float>(
        job_.uniforms[code[std::ranges::find(code, op, &ir::Instruction::op)->operands[1]].imm]);
  }

  [[nodiscard]] std::vector<Weights> windows(const plan::Taps& taps, int sources, int outputs) const {
    plan::Window window = taps.window.value();
    const cpu::WindowTable whole = cpu::tabulate({window, kernel_.gathered}, job_, sources, 0, outputs);
    window.whole_total.reset();
    const cpu::WindowTable real = cpu::tabulate({window, kernel_.gathered}, job_, sources, 0, outputs);
    std::vector<Weights> all;
    for (int i = 0; i < outputs; ++i) {
      if (whole[i].taps.empty()) continue;
      Weights& weights = all.emplace_back();
      for (const cpu::Tap& tap : whole[i].taps) weights.whole.push_back(tap.weight);
      for (const cpu::Tap& tap : real[i].taps) weights.exact.push_back(std::bit_cast<float>(tap.weight));
      for (const double total = sum_of(weights.exact); double& weight : weights.exact) weight /= total;
    }
    return all;
  }

  void expect_stride_and_reach_hold(const plan::Window& window, int sources, int outputs) const {
    reference::Interpreter program(window.program, kernel_, job_, 0);
    const double stride = bound_.values[kernel_.uniforms[window.stride].slot];
    const double reach = integer(window.reach);
    double before = -sources - reach;
    double least_lead = INFINITY;
    for (int i = 0; i < outputs; ++i) {
      const std::span results = program({}, i, 0);
      const double first = static_cast<std::int32_t>(results[0]);
      least_lead = std::min(least_lead, first - i * stride);
      ASSERT_GE(first, std::exchange(before, first)) << "output " << i;
      ASSERT_LE(first - i * stride - least_lead, 2) << "output " << i;
      ASSERT_LE(results[1], reach) << "output " << i;
    }
  }

  void expect_fit(const std::vector<Weights>& across, const std::vector<Weights>& down) const {
    const plan::Rounding& rounding = filter().rounding.value();
    const double most = rounding.clamps ? 0x1p23 : 0x1p15;
    const auto expect_weights_fit = [&](const Numbers& weights) {
      EXPECT_GE(std::ranges::min(weights), -most);
      EXPECT_LE(std::ranges::max(weights), most - 1 - (rounding.clamps ? 32'897 : 129));
    };
    const auto round = [&](double sum) {
      EXPECT_LT(std::abs(sum + integer(rounding.bias)), 0x1p31);
      return std::floor(std::ldexp(sum + integer(rounding.bias), -static_cast<int>(integer(rounding.shift))));
    };
    double low = round(0);
    double high = low;
    for (const Weights& weights : across) {
      expect_weights_fit(weights.whole);
      const auto [least, greatest] = sums_under(weights.whole, 0, 255);
      low = std::min(low, round(least));
      high = std::max(high, round(greatest));
    }
    if (rounding.clamps) std::tie(low, high) = std::pair(0, 255);
    EXPECT_GE(low, INT16_MIN);
    EXPECT_LE(high, INT16_MAX);
    for (const Weights& weights : down) {
      expect_weights_fit(weights.whole);
      const auto [least, greatest] = sums_under(weights.whole, low, high);
      EXPECT_LT(std::max(-least, greatest), 0x1p31);
    }
  }

  /// In codes, for each pair of a column and a row under the image that is worst for that pair.
  [[nodiscard]] double worst_error(const std::vector<Weights>& across, const std::vector<Weights>& down,
                                   double harmless) const {
    expect_fit(across, down);
    const double last_place = std::exp2(integer(filter().rounding.value().shift));
    const double unit = operand_of(ir::Op::fma);
    const auto error_of_axis = [](const Weights& weights) {
      Numbers errors = weights.whole;
      const double scale = sum_of(weights.exact) / sum_of(weights.whole);
      for (int k = 0; k < count(errors); ++k) errors[k] = errors[k] * scale - weights.exact[k];
      return 127.5 * magnitude_of(errors);
    };
    double worst = 0;
    for (const Weights& y : down) {
      const double of_rounding = last_place > 1 ? magnitude_of(y.whole) * unit / 2 : 0;
      const double of_y = error_of_axis(y);
      for (const Weights& x : across) {
        // Quick, for weights that add up to 1, and never too little.
        const double at_most =
            of_rounding + 1.01 * (error_of_axis(x) * magnitude_of(y.exact) + of_y * magnitude_of(x.exact));
        if (harmless > 0 && at_most < std::max(harmless, worst)) continue;
        double above = 0;
        double below = 0;
        for (int j = 0; j < count(y.whole); ++j) {
          for (int i = 0; i < count(x.whole); ++i) {
            const double error = x.whole[i] * y.whole[j] * unit / last_place - x.exact[i] * y.exact[j];
            (error > 0 ? above : below) += std::abs(error);
          }
        }
        worst = std::max(worst, of_rounding + 255 * std::max(above, below));
      }
    }
    return worst;
  }

  runtime::BoundPlan bound_;
  const plan::Kernel& kernel_;
  device::Job job_;
  std::vector<std::shared_ptr<void>> tables_;
};

double stated_error(std::size_t taps) { return taps > 64 ? 0.1 : 0.05; }

Numbers gaussian_taps(double sigma) {
  Numbers taps;
  for (auto k = static_cast<int>(-std::ceil(3 * sigma)); k <= std::ceil(3 * sigma); ++k)
    taps.push_back(k == 0 ? 1 : std::exp(-k * k / (2 * sigma * sigma)));
  for (const double total = sum_of(taps); double& tap : taps) tap /= total;
  return taps;
}

TEST(WholeWeights, GaussiansAreWithinTheStatedError) {
  // NOLINTNEXTLINE(bugprone-float-loop-counter): the values only have to be spread out.
  for (double sigma = 0.7; sigma < 340; sigma *= sigma < 20 ? 1.03 : 1.3) {
    for (const auto& [x, y] : {std::pair{sigma, sigma}, {sigma + 1, 0.0}, {0.0, sigma + 1}, {2.0, sigma}}) {
      const PlannedFilter planned(fmt::format("gaussian([{}, {}])", x, y), {9, 9});
      ASSERT_TRUE(planned.is_fixed_point() || sigma > 30) << x << " by " << y;
      if (!planned.is_fixed_point()) continue;
      const Numbers across = gaussian_taps(x);
      const Numbers down = gaussian_taps(y);
      EXPECT_LT(planned.worst_error(across, down), stated_error(std::max(across.size(), down.size())))
          << x << " by " << y;
    }
  }
}

TEST(WholeWeights, BoxesOfAnySizeHaveEqualWeightsAndAlmostNoError) {
  for (const int long_side : {10, 15, 16, 17, 101, 255, 256, 257, 512, 513, 1001, 4096, 4097, 65'535}) {
    for (const int other : {1, 2, 7, 257}) {
      for (const auto& [x, y] : {std::pair{long_side, other}, {other, long_side}}) {
        const PlannedFilter planned(fmt::format("box([{}, {}])", x, y), {9, 9});
        ASSERT_TRUE(planned.is_fixed_point()) << x << " by " << y;
        EXPECT_LT(planned.worst_error(Numbers(x, 1.0 / x), Numbers(y, 1.0 / y)),
                  x > 1 && x <= 256 ? 1e-4 : 0.004)
            << x << " by " << y;
      }
    }
  }
  EXPECT_TRUE(PlannedFilter("box(65535)", {9, 9}).is_fixed_point());
}

TEST(WholeWeights, AnyTapsAreWithinTheStatedErrorOrKeepF32) {
  std::mt19937 engine(1);
  Dice dice(engine);
  const auto random_taps = [&] {
    Numbers taps(dice.pick({1, 6, 7, 12, 30, 64, 65, 200, 700}));
    const int shape = dice.between(0, 4);
    for (int k = 0; k < count(taps); ++k) {
      const double size = shape == 0 ? 1 : dice.real(0.01, 1);
      taps[k] = size * (shape == 1 ? dice.pick({-1, 1}) : (shape == 2 ? k % 2 * 2 - 1 : 1));
    }
    if (shape == 3) taps[taps.size() / 2] = -dice.real(0.5, 4) * count(taps);  // As in an unsharp mask.
    const double scale = dice.pick({1.0, 1.0, 1.414, 1.99, 0.01, dice.real(0.3, 2.2)}) / magnitude_of(taps);
    for (double& tap : taps) tap *= scale;
    return taps;
  };
  int fixed = 0;
  const int rounds = static_cast<int>(trials(300));
  for (int round = 0; round < rounds; ++round) {
    const Numbers across = random_taps();
    const Numbers down = random_taps();
    const PlannedFilter planned(fmt::format("separable(x={}, y={})", across, down), {9, 9});
    if (!planned.is_fixed_point()) continue;
    ++fixed;
    EXPECT_LT(planned.worst_error(across, down), stated_error(std::max(across.size(), down.size())))
        << "round " << round;
  }
  EXPECT_GT(fixed, rounds / 5);
}

constexpr std::array resize_methods{"linear",
                                    "cubic",
                                    "cubic, a=-1",
                                    "cubic, a=0",
                                    "cubic, a=-0.75",
                                    "lanczos",
                                    "area",
                                    "cubic, antialias=false",
                                    "cubic, antialias=false, a=-1",
                                    "lanczos, antialias=false",
                                    "cubic, like=opencv",
                                    "lanczos, like=opencv",
                                    "area, like=opencv",
                                    "cubic, like=torch",
                                    "area, like=torch",
                                    "linear, like=torch, antialias=true",
                                    "cubic, like=torch, antialias=true"};

/// Calls `check` with the text of resizes by all sorts of factors, and the size of their source.
void for_each_resize(std::string_view method, const auto& check) {
  std::mt19937 engine(1);
  Dice dice(engine);
  // NOLINTNEXTLINE(bugprone-float-loop-counter): the values only have to be spread out.
  for (double step = 0.02; step < 400; step *= 1.09) {
    const auto side = [&](double its_step) {
      const int outputs = dice.one_in(4) ? dice.between(1, 3) : dice.between(4, its_step < 4 ? 90 : 9);
      return std::pair(std::max(static_cast<int>(outputs * its_step + dice.real(0, 1)), 1), outputs);
    };
    const double step_down = dice.one_in(4) ? std::exp(dice.real(-2, 4)) : step;
    const auto [width, columns] = side(step);
    const auto [height, rows] = side(step_down);
    const std::string text =
        dice.one_in(3) ? fmt::format("resize(scale=[{}, {}], filter={})", 1 / step, 1 / step_down, method)
                       : fmt::format("resize({}, {}, {})", columns, rows, method);
    SCOPED_TRACE(fmt::format("{} of {}x{}", text, width, height));
    check(PlannedFilter(text, {width, height}));
  }
}

TEST(WholeWeights, ResizesAreWithinTheStatedError) {
  for (const std::string_view method : resize_methods) {
    const bool rings = method.starts_with("cubic") || method.starts_with("lanczos");
    int fixed = 0;
    for_each_resize(method, [&](const PlannedFilter& planned) {
      if (!planned.is_fixed_point()) return;
      ++fixed;
      const double stated = rings ? 0.1 : stated_error(static_cast<std::size_t>(planned.reach()));
      EXPECT_LE(planned.reach(), 128);
      EXPECT_LT(planned.worst_error(stated), stated) << planned.reach() << " taps";
    });
    const bool rings_too_much = method.ends_with("a=-1") || method == "lanczos, like=opencv";
    EXPECT_TRUE(rings_too_much ? fixed == 0 : fixed > 25) << method << ": " << fixed;
  }
}

TEST(WholeWeights, PillowsFitTheirBits) {
  for (const char* filter : {"linear", "cubic", "cubic, a=-1", "lanczos", "area"}) {
    for_each_resize(fmt::format("{}, like=pillow", filter), [](const PlannedFilter& planned) {
      if (planned.is_fixed_point()) planned.expect_windows_fit();
    });
  }
}

TEST(Windows, KeepToTheirStrideAndReach) {
  std::vector<std::string> methods(resize_methods.begin(), resize_methods.end());
  methods.insert(methods.end(), {"lanczos, like=pillow", "area, like=pillow"});
  for (const std::string& method : methods) {
    for_each_resize(method, [](const PlannedFilter& planned) {
      if (planned.is_fixed_point()) planned.expect_strides_and_reaches_hold();
    });
  }
  // Far along a side, torch's positions are coarse.
  for (const char* method :
       {"linear", "cubic, like=torch", "linear, like=torch, antialias=true", "area, like=torch"}) {
    for (const char* size : {"resize(70001, 3", "resize(40000, 3, fit=cover", "letterbox(90000, 9"}) {
      const std::string text = fmt::format("{}, filter={})", size, method);
      SCOPED_TRACE(text);
      PlannedFilter(text, {(1 << 22) - 5, 40}).expect_strides_and_reaches_hold();
    }
  }
}

}  // namespace
}  // namespace pf::test
