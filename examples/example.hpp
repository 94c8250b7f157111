// What the examples share: choosing a device, and holding results to their formulas.
#pragma once

#include <cmath>
#include <iostream>
#include <pixfuse/pixfuse.hpp>
#include <string_view>

/// The first usable GPU, or else the CPU.
inline pf::Device best_device() {
  pf::Device best = pf::Device::cpu();
  for (const pf::DeviceInfo& info : pf::devices()) {
    if (info.usable && info.device.kind == pf::Device::Kind::cuda) {
      best = info.device;
      break;
    }
  }
  std::cout << "Running on " << best.name() << '\n';
  return best;
}

/// Prints values beside their formulas, and remembers whether all agreed.
class Checks {
 public:
  void expect(std::string_view what, double actual, double formula, double tolerance = 0) {
    const bool right = std::abs(actual - formula) <= tolerance;
    std::cout.precision(8);
    std::cout << what << ": " << actual << " (formula " << formula << (right ? ")\n" : ") WRONG\n");
    all_right_ = all_right_ && right;
  }

  [[nodiscard]] int exit_status() const { return all_right_ ? 0 : 1; }

 private:
  bool all_right_ = true;
};

/// How far an 8-bit result may lie from its formula in real numbers.
inline constexpr double rounding = 0.52;
