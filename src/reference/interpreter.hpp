// Runs a pixel program by its definition, on one pixel after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/arithmetic.hpp"
#include "device/executable.hpp"

namespace pf::reference {

using Bits = std::uint32_t;

/// Visits a pixel's samples through all ports in turn, with each one's number, address and size.
void for_each_sample(const std::vector<plan::Port>& ports, const std::vector<device::Plane>& planes,
                     int image, int x, int y, const auto& visit) {
  int number = 0;
  for (int p = 0; p < count(ports); ++p) {
    std::byte* sample = planes[p].row(image, y) + std::ptrdiff_t{x} * ports[p].pixel_bytes();
    for (int s = 0; s < ports[p].samples; ++s, sample += ports[p].sample_bytes) {
      visit(number++, sample, ports[p].sample_bytes);
    }
  }
}

class Interpreter {
 public:
  Interpreter(const ir::Program& program, const plan::Kernel& kernel, const device::Job& job, int image);

  /// The outputs, which last until the next call.
  std::span<Bits> operator()(std::span<const Bits> inputs, int x, int y);

 private:
  [[nodiscard]] Bits value_of(const ir::Instruction& instruction, std::span<const Bits> inputs, int x,
                              int y) const;
  [[nodiscard]] Bits load(Bits wanted, Bits x, Bits y) const;
  /// Runs a control instruction, and returns the one after which the program goes on.
  ir::Id control(ir::Id id);
  /// Likewise, for a block at the start of that round.
  ir::Id enter(ir::Id block, Bits round);

  const ir::Program& program_;
  const plan::Kernel& kernel_;
  const device::Job& job_;
  int image_;
  std::vector<ir::Id> ends_;  // Of each block.
  std::vector<Bits> values_, outputs_;
};

}  // namespace pf::reference
