// A user of both libraries. It succeeds if a pixel comes back from a PNG file, and inverts.
#include <array>
#include <cstdint>
#include <iostream>
#include <pixfuse/io.hpp>
#include <pixfuse/pixfuse.hpp>

int main() {
  const std::array<std::uint8_t, 1> pixel{55};
  pf::write("pixel.png", {.data = pixel.data(), .width = 1, .height = 1, .format = pf::Format::gray8});
  const pf::Image image = pf::invert()(pf::read("pixel.png"));
  const int inverse = *static_cast<const std::uint8_t*>(image.data());
  std::cout << "inverse: " << inverse << '\n';
  return inverse == 255 - 55 ? 0 : 1;
}
