// Runs a program that only moves bytes from ports to ports, row by row, without widening them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cpu/byte_loops.hpp"
#include "cpu/tiles.hpp"

namespace pf::cpu {

class ByteShuffle {
 public:
  /// Nothing unless all samples are bytes, and each output is a constant or a `read`: an input or a load.
  static std::optional<ByteShuffle> of(const ir::Program& program, ir::Op read,
                                       std::span<const plan::Port> inputs,
                                       std::span<const plan::Port> outputs, bool is_mirrored = false);

  /// `at` is the leftmost pixel that it reads for the first row, and the others are `row_step` apart. `to`
  /// starts at the first pixel that it writes in each output. The two may not overlap.
  void run(std::span<const device::Plane> from, Position at, int row_step, std::span<const device::Plane> to,
           Extent size) const;

 private:
  /// A byte of an input, counted from the start of some pixels. Without a port, the offset is a constant.
  struct Source {
    std::optional<int> port;
    int offset = 0;
  };
  struct Output {
    std::vector<Source> samples;
    int input_bytes = 1;  ///< Of a pixel, in each of the ports that it reads.
    bool is_copy = true;
    WindowShuffle how{};
    WindowShuffle::ForEachWindow<Source> windows{};
  };

  /// Fills in all but its samples. False if the loops cannot make it.
  [[nodiscard]] bool prepare(Output& output) const;
  [[nodiscard]] bool prepare_part(Output& output, int part) const;

  std::vector<int> input_bytes_;  // Of a pixel.
  std::vector<Output> outputs_;
  bool is_mirrored_ = false;
  ByteLoops loops_ = byte_loops();
};

}  // namespace pf::cpu
