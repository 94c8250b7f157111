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

/// Picks the loop for a kernel that is only a head.
std::unique_ptr<device::Executable> load_unfiltered(const plan::Kernel& kernel);

std::unique_ptr<device::Executable> load_reduction(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_pointwise(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_filtered(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_windowed(const plan::Kernel& kernel, const plan::Filter& filter);
std::unique_ptr<device::Executable> load_fixed_point(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_running_sums(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_relayout(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_stencil(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_byte_filter(const plan::Kernel& kernel);

/// These are for kernels with no filter and no control flow. Each returns null unless the kernel is its kind.
std::unique_ptr<device::Executable> load_axis_move(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_bilinear(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_warp(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_yuv_decode(const plan::Kernel& kernel);
std::unique_ptr<device::Executable> load_scattered(const plan::Kernel& kernel);

/// For a kernel with a filter of floats: whether it has few taps, and only converts and rounds around them.
bool is_byte_filter(const plan::Kernel& kernel);

/// Whether their pixels have as many samples, of one size.
inline bool are_alike(const plan::Port& a, const plan::Port& b) {
  return a.sample_bytes == b.sample_bytes && a.samples == b.samples;
}

/// Whether all its samples are bytes, and each output has as many as the input with its index.
bool has_like_ports_of_bytes(const plan::Kernel& kernel);

/// Whether it has a gathered port for each output, and all those ports are alike and of bytes.
bool gathers_like_ports_of_bytes(const plan::Kernel& kernel);

/// Whether an output is the very pixels of an input.
bool works_in_place(const device::Job& job);

/// Pixels that load from anywhere go in squares, under which the source stays in the cache at any angle.
inline constexpr int scattered_tile = 256;

/// A filter keeps up to this many rows of its head's results. With more taps, the head runs once a tap.
inline constexpr int max_ring_rows = 256;

/// Phrases for `explain`.
std::string describe(const Code& code);
std::string describe(const Tiling& tiling);

}  // namespace pf::cpu
