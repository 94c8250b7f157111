// Random choices for seeded tests, and the stages that random pipelines are made of.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/arithmetic.hpp"
#include "pixfuse/view.hpp"

namespace pf::test {

/// Standard distributions differ between libraries, and a seed should name one case everywhere.
class Dice {
 public:
  explicit Dice(std::mt19937& engine) : engine_(engine) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int n) { return between(1, n) == 1; }
  double real(double low, double high) { return low + (high - low) * between(0, 4000) / 4000; }
  std::uint32_t bits() { return engine_(); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, count(choices) - 1)];
  }

  std::string list(int size, double low, double high) {
    std::vector<double> numbers(size);
    for (double& number : numbers) number = real(low, high);
    return fmt::format("[{:.5g}]", fmt::join(numbers, ", "));
  }

 private:
  std::mt19937& engine_;
};

// Each gives text that suits an image of this shape, which is not i32, and leaves no side over 400.
std::string random_resize(Dice& dice, const Shape& shape);
std::string random_geometry(Dice& dice, const Shape& shape);
std::string random_stencil(Dice& dice, const Shape& shape);
std::string random_rank(Dice& dice, const Shape& shape, std::string_view border);
std::string random_byte_stage(Dice& dice, const Shape& shape);
std::string random_filter(Dice& dice);
std::string random_tone(Dice& dice, const Shape& shape);

}  // namespace pf::test
