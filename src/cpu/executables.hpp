// The ways in which the CPU runs a kernel.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "cpu/code.hpp"
#include "cpu/tiles.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

class Tiled : public device::Executable {
 public:
  void run_list(std::span<const device::Job> jobs) const final;

 private:
  [[nodiscard]] virtual Tiling tiling_of(const device::Job& job) const = 0;
};

std::unique_ptr<device::Executable> load_pointwise(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_filtered(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_windowed(const plan::Kernel& kernel, const plan::Filter& filter);
std::unique_ptr<device::Executable> load_fixed_point(const plan::Kernel& kernel);

/// A filter keeps up to this many rows of its head's results. With more taps, the head runs once a tap.
inline constexpr int max_ring_rows = 256;

/// Phrases for `explain`.
std::string describe(const Code& code);
std::string describe(const Tiling& tiling);

}  // namespace pf::cpu
