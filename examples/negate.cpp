// Computes 255 - x on 19,224,000 32-bit integers. They stay exact: none passes through a float.
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "example.hpp"

int main() {
  constexpr int count = 19'224'000;
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);

  // An array is an image of one row. Host memory is copied to the device and back as needed.
  const pf::View array{.data = numbers.data(), .width = count, .height = 1, .format = pf::Format::grayi32};
  pf::invert(255).run(array, array, {.device = best_device()});

  Checks checks;
  for (const int x : {0, 255, count - 2}) checks.expect("255 - " + std::to_string(x), numbers[x], 255 - x);
  return checks.exit_status();
}
