// The mean and the standard deviation, from exact sums of integers. The last steps are in double.
#include <cmath>

#include "base/arithmetic.hpp"
#include "ops/device_numbers.hpp"
#include "ops/population.hpp"

namespace pf::ops {
namespace {

/// The sums of a colour's terms, and last the number of its samples.
std::vector<std::vector<Scalar>> sums_of(const Population& population, const Population::Terms& terms) {
  ir::Graph& graph = population.graph();
  const ir::NodeId totals = population.reduce({}, [&](Value sample, int c) {
    Pixel all = terms(sample, c);
    if (population.may_leave_out()) all.emplace_back(1);
    return all;
  });
  const int rows = count(graph[graph[totals].inputs[0]].channels);
  const auto [width, height] = extent_of(population.picture());
  std::vector<std::vector<Scalar>> sums(population.colors());
  for (int row = 0; row < rows; ++row)
    sums[row * count(sums) / rows].push_back(graph.read({totals}, 0, row, SampleType::i64));
  for (std::vector<Scalar>& own : sums) {
    if (!population.may_leave_out()) own.push_back(width * height);
  }
  return sums;
}

Scalar deviation_of(const Scalar& mean, const Scalar& mean_square) {
  return sqrt(ir::max(mean_square - mean * mean, 0));
}

std::vector<Moments> of_short_keys(const Population& population, bool with_deviation) {
  const int middle = population.bits() > 8 ? 1 << (population.bits() - 1) : 0;  // So that a square fits.
  const auto terms = [&](Value sample, int) {
    const Value key = population.key_of(sample);
    const Value centered = middle != 0 ? key - middle : key;
    return with_deviation ? Pixel{key, centered * centered} : Pixel{key};
  };
  const auto [least, greatest] = integer_range(population.picture().format);
  const double unit = holds_codes(population.picture().format) ? greatest : 1;
  std::vector<Moments> all;
  for (const std::vector<Scalar>& sums : sums_of(population, terms)) {
    const Scalar mean = sums[0] / sums.back();
    all.push_back({(mean + least) / unit,
                   with_deviation ? deviation_of(mean - middle, sums[1] / sums.back()) / unit : 0});
  }
  return all;
}

/// A first pass finds the extremes. Each sample then becomes a whole number under 2^29, less that of their
/// middle, and 30 further bits.
std::vector<Moments> in_fixed_point(const Population& population, bool with_deviation) {
  ir::Graph& graph = population.graph();
  const std::vector<Scalar> bounds = numbers_of(graph, extremes(population, true, true));
  std::vector<Scalar> scales, middles, infinities;
  for (std::size_t at = 0; at < bounds.size(); at += 2) {
    const auto [least, greatest] = std::pair(bounds[at], bounds[at + 1]);
    infinities.push_back(keep(least < -0x1p128, least) + keep(greatest > 0x1p128, greatest));
    const Scalar largest = ir::max(-least, greatest);
    scales.push_back(power_of_two(28 - exponent(clamp(largest, 0x1p-98, 0x1p128))));
    middles.push_back(keep(largest < INFINITY, floor((least + greatest) / 2 * scales.back())));
  }
  const auto terms = [&](Value sample, int c) {
    const Value scaled = to_float(sample) * Value(scales[c]);
    const Value whole = round_to_int(scaled);
    const Value centered = whole - Value(middles[c], ir::Kind::i32);
    Pixel all{centered, round_to_int((scaled - to_float(whole)) * 0x1p30F)};
    const auto [high, low] = std::pair(centered >> 15, centered & 0x7FFF);
    if (with_deviation) all.insert(all.end(), {high * high, high * low, low * low});
    return all;
  };
  std::vector<Moments> all;
  for (const std::vector<Scalar>& sums : sums_of(population, terms)) {
    const std::size_t c = all.size();
    const Scalar mean = sums[0] / sums.back();
    Moments own{(middles[c] + mean + sums[1] * 0x1p-30 / sums.back()) / scales[c] + infinities[c], 0};
    if (with_deviation) {
      const Scalar squares = sums[2] * 0x1p30 + sums[3] * 0x1p16 + sums[4];
      own.deviation = deviation_of(mean, squares / sums.back()) / scales[c] + 0 * infinities[c];
    }
    all.push_back(own);
  }
  return all;
}

}  // namespace

std::vector<Moments> moments(const Population& population, bool with_deviation) {
  return (population.bits() <= 16 ? of_short_keys : in_fixed_point)(population, with_deviation);
}

}  // namespace pf::ops
