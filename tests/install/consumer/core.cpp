// A user of the core library alone. It succeeds if pure green turns into the right grey.
#include <array>
#include <cstdint>
#include <iostream>
#include <pixfuse/pixfuse.hpp>

int main() {
  const std::array<std::uint8_t, 3> green{0, 255, 0};
  const pf::Image image = pf::gray()({.data = green.data(), .width = 1, .height = 1});
  const int gray = *static_cast<const std::uint8_t*>(image.data());
  std::cout << "grey: " << gray << '\n';
  return gray == 150 ? 0 : 1;  // 0.587 * 255 is 149.7.
}
