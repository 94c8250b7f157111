// Evaluates Keys' cubic with a = -0.5, stretched by the scale and renormalised at the edges.
#include "cubic_taps.hpp"

#include <algorithm>
#include <cmath>

namespace pf::bench {
namespace {

double cubic(double distance) {
  const double d = std::abs(distance);
  if (d < 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

}  // namespace

CubicTaps cubic_taps(int inputs, int outputs, int group, int span) {
  const double scale = 1.0 * inputs / outputs;
  CubicTaps taps{{}, std::vector<float>(static_cast<std::size_t>(outputs) * span)};
  for (int i = 0; i < outputs; ++i) {
    const double centre = (i + 0.5) * scale - 0.5;
    if (i % group == 0)
      taps.first.push_back(std::clamp(static_cast<int>(std::ceil(centre - 2 * scale)), 0, inputs - span));
    const auto weight = [&](int k) { return cubic((taps.first.back() + k - centre) / scale); };
    double sum = 0;
    for (int k = 0; k < span; ++k) sum += weight(k);
    for (int k = 0; k < span; ++k)
      taps.weights[(i / group * span + k) * group + i % group] = static_cast<float>(weight(k) / sum);
  }
  return taps;
}

std::vector<float> by_tap(const CubicTaps& taps) {
  const std::size_t outputs = taps.first.size();
  const std::size_t span = taps.weights.size() / outputs;
  std::vector<float> weights(taps.weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i % span * outputs + i / span] = taps.weights[i];
  return weights;
}

}  // namespace pf::bench
