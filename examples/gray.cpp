// Turns RGBA to grey at a size that is a multiple of nothing.
#include <cstdint>
#include <string>
#include <vector>

#include "example.hpp"

struct Rgba {
  std::uint8_t r, g, b, a;
};

int main() {
  constexpr int width = 557;
  constexpr int height = 313;
  std::vector<Rgba> pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      pixels.push_back({static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y), 200, 255});
    }
  }
  const pf::ConstView picture{
      .data = pixels.data(), .width = width, .height = height, .format = pf::Format::rgba};

  // Calling a pipeline allocates its result, on the device that holds the input.
  const pf::Pipeline to_gray = pf::Pipeline::parse("gray");
  const pf::Image gray = to_gray(pf::Image::copy_of(picture, best_device())).to(pf::Device::cpu());

  const auto* const luma = static_cast<const std::uint8_t*>(gray.data());
  Checks checks;
  for (const int i : {0, width - 1, width * height - 1}) {
    const auto [r, g, b, a] = pixels[i];
    checks.expect("pixel " + std::to_string(i), luma[i], 0.299 * r + 0.587 * g + 0.114 * b, rounding);
  }
  return checks.exit_status();
}
