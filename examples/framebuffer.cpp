// Packs float RGB into a 32-bit framebuffer that has its own pitch and channel masks.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "example.hpp"

struct Rgb {
  float r, g, b;
};

int main() {
  constexpr int width = 1920;
  constexpr int height = 1080;
  constexpr Rgb color{1.25F, 0.6F, 0.1F};
  const std::vector<Rgb> pixels(std::size_t{width} * height, color);
  const pf::ConstView render{
      .data = pixels.data(), .width = width, .height = height, .format = pf::Format::rgbf32};

  // A surface as SDL or X11 would describe it.
  constexpr int row_words = width + 64;
  std::vector<std::uint32_t> words(std::size_t{row_words} * height);
  const pf::View screen{.data = words.data(),
                        .width = width,
                        .height = height,
                        .pitch = row_words * sizeof(std::uint32_t),
                        .format = pf::Format::from_masks(0x00FF0000, 0x0000FF00, 0x000000FF)};

  // The empty pipeline converts from one view's format to the other's.
  pf::Pipeline().run(render, screen, {.device = best_device()});

  const std::uint32_t* const last_row = &words[words.size() - row_words];
  const std::uint32_t corner = last_row[width - 1];
  const auto formula = [](double value) { return 255 * std::clamp(value, 0.0, 1.0); };
  Checks checks;
  checks.expect("red", (corner >> 16U) & 0xFFU, formula(color.r), rounding);
  checks.expect("green", (corner >> 8U) & 0xFFU, formula(color.g), rounding);
  checks.expect("blue", corner & 0xFFU, formula(color.b), rounding);
  checks.expect("padding", last_row[width], 0);
  return checks.exit_status();
}
