// Holds the built-in functions to the bounds in docs/built-ins.md, and to their rules at the corners.
#include "ir/elementary.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <map>
#include <set>
#include <sstream>

#include "ir/evaluate.hpp"
#include "plan/passes.hpp"
#include "support/effort.hpp"

namespace pf::ir {
namespace {

using Bits = std::uint32_t;

/// A function of one number, traced and lowered, and then run an instruction at a time.
class Traced {
 public:
  explicit Traced(Value (*function)(Value), Kind kind = Kind::f32) {
    HostProgram host;
    program_ =
        plan::lower(host, trace(host, {{kind}}, [&](const Pixel& p) { return Pixel{function(p[0])}; }), {});
  }

  [[nodiscard]] Bits on_bits(Bits x) const {
    std::vector<Bits> values;
    values.reserve(program_.code.size());
    for (const auto& [op, kind, operands, imm] : program_.code) {
      std::array<Bits, 3> bits{};
      std::ranges::transform(operands, bits.begin(), [&](Id id) { return values[id]; });
      if (is_arithmetic(op)) {
        values.push_back(evaluate(op, program_.code[operands[0]].kind, bits, imm));
      } else {
        values.push_back(op == Op::input ? x : imm);
      }
    }
    return values[program_.outputs[0]];
  }

  float operator()(float x) const { return std::bit_cast<float>(on_bits(std::bit_cast<Bits>(x))); }

 private:
  Program program_;
};

struct Function {
  Value (*ours)(Value);
  double (*truth)(double);
};

const std::map<std::string, Function>& functions() {
  static const std::map<std::string, Function> all{
      {"sin(x)", {sin, std::sin}},
      {"cos(x)", {cos, std::cos}},
      {"tan(x)", {tan, std::tan}},
      {"asin(x)", {asin, std::asin}},
      {"acos(x)", {acos, std::acos}},
      {"atan(x)", {atan, std::atan}},
      {"atan(x, -3)", {[](Value x) { return atan2(x, -3.0F); }, [](double x) { return std::atan2(x, -3); }}},
      {"atan(0.7, x)",
       {[](Value x) { return atan2(0.7F, x); }, [](double x) { return std::atan2(0.7F, x); }}},
      {"exp2(x)", {exp2, std::exp2}},
      {"exp(x)", {exp, std::exp}},
      {"log2(x)", {log2, std::log2}},
      {"log(x)", {log, std::log}},
      {"pow(x, 2.2)", {[](Value x) { return power(x, 2.2F); }, [](double x) { return std::pow(x, 2.2F); }}},
      {"pow(x, 5)", {[](Value x) { return power(x, 5); }, [](double x) { return std::pow(x, 5); }}},
      {"pow(10, x)", {[](Value x) { return power(10, x); }, [](double x) { return std::pow(10, x); }}},
      {"inversesqrt(x)", {inverse_sqrt, [](double x) { return 1 / std::sqrt(x); }}},
      {"sinh(x)", {sinh, std::sinh}},
      {"cosh(x)", {cosh, std::cosh}},
      {"tanh(x)", {tanh, std::tanh}},
      {"asinh(x)", {asinh, std::asinh}},
      {"acosh(x)", {acosh, std::acosh}},
      {"atanh(x)", {atanh, std::atanh}},
      {"smoothstep(-1, 2, x)",
       {[](Value x) { return smoothstep(-1, 2, x); },
        [](double x) {
          const double t = std::clamp((x + 1) / 3, 0.0, 1.0);
          return t * t * (3 - 2 * t);
        }}}};
  return all;
}

/// Half of them evenly spaced, and half evenly spaced among the floats, which favours small numbers.
std::vector<float> samples(float low, float high) {
  const unsigned steps = test::trials(20'000);
  const auto rank = [](float x) { return std::copysign(std::bit_cast<Bits>(std::abs(x)), x); };
  std::vector<float> points;
  for (unsigned i = 0; i <= steps; ++i) {
    const double t = static_cast<double>(i) / steps;
    const double at = std::lerp(rank(low), rank(high), t);
    points.push_back(static_cast<float>(std::lerp(low, high, t)));
    points.push_back(std::bit_cast<float>(static_cast<Bits>(std::abs(at))) * (at < 0 ? -1.0F : 1.0F));
  }
  return points;
}

double worst_error(const Function& function, float low, float high, const std::string& measure) {
  const Traced ours(function.ours);
  double worst = 0;
  for (const float x : samples(low, high)) {
    const double truth = function.truth(x);
    const double unit =
        measure == "absolute" ? 1 : std::max(std::abs(truth), measure == "mixed" ? 1 : 0x1p-126);
    const double error = std::abs(ours(x) - truth) / unit;
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

TEST(Elementary, ErrorsAreWithinTheDocumentedBounds) {
  std::ifstream page("docs/built-ins.md");
  std::set<std::string> measured;
  for (std::string line; std::getline(page, line) && line != "## Corners";) {
    if (!line.starts_with("| `")) continue;
    std::erase(line, '|');
    std::string name;
    std::string measure;
    float low = 0;
    float high = 0;
    double bound = 0;
    ASSERT_TRUE(std::istringstream(line) >> std::quoted(name, '`') >> low >> high >> measure >> bound)
        << line;
    const double worst = worst_error(functions().at(name), low, high, measure);
    fmt::print("{:22} {:>10} to {:<10} {:9} {:.2e}\n", name, low, high, measure, worst);
    EXPECT_LE(worst, bound) << line;
    measured.insert(name);
  }
  EXPECT_EQ(measured.size(), functions().size());
}

TEST(Elementary, ZerosInfinitiesAndNansGiveWhatTheCLibraryGives) {
  for (const auto& [name, function] : functions()) {
    if (name.starts_with("smoothstep")) continue;
    const Traced ours(function.ours);
    for (const float x : {0.0F, -0.0F, 1.0F, -1.0F, -2.0F, 200.0F, -200.0F, INFINITY, -INFINITY, NAN}) {
      if (name == "pow(x, 2.2)" && x == -INFINITY) continue;  // C takes this one negative base.
      const auto truth = static_cast<float>(function.truth(x));
      const float result = ours(x);
      const bool near = std::isfinite(truth) && std::abs(result - truth) <= 2e-6F * std::abs(truth);
      EXPECT_TRUE(near || result == truth || (std::isnan(result) && std::isnan(truth)))
          << name << " of " << x << " is " << result;
    }
  }
}

TEST(Elementary, WavesStayInRangeAtAnyAngle) {
  for (const Traced& wave : {Traced(sin), Traced(cos)}) {
    for (const float x : samples(-3e38F, 3e38F)) ASSERT_LE(std::abs(wave(x)), 1) << x;
  }
  EXPECT_EQ(Traced(cos)(0), 1);
}

TEST(Elementary, RoundingIsExact) {
  std::vector<float> points = samples(-0x1p25F, 0x1p25F);
  points.insert(points.end(), {0.5F, -0.5F, 1.5F, 2.5F, -2.5F, 0.49999997F, 8388607.5F, 3e38F, -INFINITY});
  for (const Function& function :
       {Function{round_even, std::nearbyint}, Function{trunc, std::trunc}, Function{ceil, std::ceil},
        Function{sign, [](double x) { return x == 0 ? x : std::copysign(1, x); }}}) {
    const Traced ours(function.ours);
    for (const float x : points) {
      ASSERT_EQ(std::bit_cast<Bits>(ours(x)), std::bit_cast<Bits>(static_cast<float>(function.truth(x))))
          << x;
    }
  }
}

TEST(Elementary, CornersFollowTheirRules) {
  EXPECT_EQ(Traced([](Value x) { return atan2(x, x); })(0), 0);
  EXPECT_EQ(Traced([](Value x) { return power(x, x); })(0), 1);
  EXPECT_EQ(Traced([](Value x) { return power(x, -3); })(-2), -0.125F);
  EXPECT_EQ(Traced([](Value x) { return mod(x, 3); })(-1), 2);
  EXPECT_EQ(Traced(fract)(-1.25F), 0.75F);
  EXPECT_EQ(Traced([](Value t) { return mix(1e9F, 0.1F, t); })(1), 0.1F);
  EXPECT_EQ(Traced([](Value x) { return step(2, x); })(2), 1);
  EXPECT_EQ(Traced([](Value x) { return clamp(x, -2, 3); })(NAN), -2);
  EXPECT_EQ(Traced([](Value x) { return clamp(x, 0, 1); }, Kind::i32).on_bits(7), 1U);
  EXPECT_EQ(Traced(sign, Kind::i32).on_bits(-7U), -1U);
  for (int n = -126; n < 128; ++n) {
    EXPECT_EQ(Traced(exp2)(static_cast<float>(n)), std::ldexp(1, n));
    EXPECT_EQ(Traced(log2)(std::ldexp(1.0F, n)), n);
  }
}

TEST(Elementary, OnlyFastPlansUseTheHardware) {
  HostProgram host;
  const Program program = trace(host, {{Kind::f32}}, [](const Pixel& p) { return Pixel{power(p[0], 2.2F)}; });
  for (const Op op : {Op::approx_exp2, Op::approx_log2}) {
    EXPECT_TRUE(contains(plan::lower(host, program, {.hardware_math = true}), op));
    EXPECT_FALSE(contains(plan::lower(host, program, {}), op));
  }
}

TEST(Elementary, UnsignedNumbersUseAllTheirBits) {
  const Traced to_real(unsigned_to_float, Kind::i32);
  const Traced under([](Value a) { return unsigned_less(a, -256); }, Kind::i32);
  for (const Bits a : {0U, 1U, 0x1000001U, 0x7FFFFFFFU, 0x80000080U, 0x80000081U, 0xFFFFFF00U, 0xFFFFFFFFU}) {
    EXPECT_EQ(std::bit_cast<float>(to_real.on_bits(a)), static_cast<float>(a));
    EXPECT_EQ(under.on_bits(a) != 0, a < 0xFFFFFF00U);
  }
  const Traced to_whole(float_to_unsigned);
  for (const float x : {0.9F, 7.9F, 0x1p31F, 3e9F, 5e9F, -3.0F, NAN}) {
    EXPECT_EQ(to_whole.on_bits(std::bit_cast<Bits>(x)),
              x > 0 ? static_cast<Bits>(std::min(double{x}, 0x1p32 - 1)) : 0);
  }
}

}  // namespace
}  // namespace pf::ir
