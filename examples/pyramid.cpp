// Filters and halves a pitched f32 image, with five taps that are given at run time and a reflected border.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "example.hpp"

constexpr int width = 641;
constexpr int height = 479;
constexpr int row_floats = 704;

using Taps = std::array<double, 5>;

double wave(int x, int y) { return 0.5 + 0.5 * std::sin(0.3 * x + 0.2 * y); }

/// The edge sample is the mirror, and is not repeated.
int reflect(int i, int size) { return std::min(std::abs(i), 2 * size - 2 - i); }

double formula(const Taps& taps, int x, int y) {
  double sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      sum += taps[i] * taps[j] * wave(reflect(2 * x + i - 2, width), reflect(2 * y + j - 2, height));
    }
  }
  return sum;
}

int main() {
  std::vector<float> samples(std::size_t{row_floats} * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) samples[y * row_floats + x] = static_cast<float>(wave(x, y));
  }
  const pf::ConstView image{.data = samples.data(),
                            .width = width,
                            .height = height,
                            .pitch = row_floats * sizeof(float),
                            .format = pf::Format::grayf32};

  // A run may set the param to any five numbers, and compiles nothing for them.
  const pf::Pipeline halve = pf::pyrdown(pf::param("taps", {0.2, 0.2, 0.2, 0.2, 0.2}));
  const Taps taps{0.05, 0.25, 0.4, 0.25, 0.05};
  const pf::Image half = halve(image, {.device = best_device(), .params = {{"taps", taps}}});

  const auto* const result = static_cast<const float*>(half.data());
  Checks checks;
  for (const auto [x, y] : {std::array{0, 0}, {100, 50}, {width / 2, height / 2}}) {
    const std::string place = "at " + std::to_string(x) + ", " + std::to_string(y);
    checks.expect(place, result[y * half.width() + x], formula(taps, x, y), 4e-6);
  }
  return checks.exit_status();
}
