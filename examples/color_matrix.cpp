// Applies a 3x3 colour matrix to a 1080p BGR frame, in place. Results saturate at both ends.
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "example.hpp"

struct Bgr {
  std::uint8_t b, g, r;
};

int main() {
  // By rows. The first makes R from R, G and B, whatever their order in memory.
  constexpr std::array m{1.57,  0.09,  -0.19,  //
                         -0.34, 1.58,  -1.68,  //
                         -1.01, -1.78, 2.40};
  const pf::Pipeline balance = pf::matrix(m);

  constexpr int width = 1920;
  constexpr int height = 1080;
  constexpr Bgr color{.b = 90, .g = 160, .r = 200};
  const std::vector<Bgr> pixels(std::size_t{width} * height, color);
  const pf::ConstView camera{
      .data = pixels.data(), .width = width, .height = height, .format = pf::Format::bgr24};

  pf::Image frame = pf::Image::copy_of(camera, best_device());
  balance.run(frame, frame);

  const pf::Image result = frame.to(pf::Device::cpu());
  const Bgr last = static_cast<const Bgr*>(result.data())[pixels.size() - 1];
  const auto formula = [&](std::size_t row) {
    return std::clamp(m[3 * row] * color.r + m[3 * row + 1] * color.g + m[3 * row + 2] * color.b, 0.0, 255.0);
  };
  Checks checks;
  checks.expect("red", last.r, formula(0), rounding);
  checks.expect("green", last.g, formula(1), rounding);
  checks.expect("blue", last.b, formula(2), rounding);
  return checks.exit_status();
}
